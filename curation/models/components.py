from django.core.exceptions import ValidationError
from django.db import models

from curation.models.records import APPROVED, Record
from curation.models.solvents import Solvent


class Component(Record):
    """One liquid's share of a mixed solvent. The mixture says whether its shares are by volume, mass or mole."""

    mixture = models.ForeignKey(Solvent, models.PROTECT, related_name="components")
    liquid = models.ForeignKey(Solvent, models.PROTECT, related_name="+")
    fraction = models.FloatField(help_text="Above 0 and below 1.")

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            models.CheckConstraint(
                name="component_fraction_proper",
                condition=models.Q(fraction__gt=0, fraction__lt=1),
                violation_error_message="The fraction must be above 0 and below 1.",
            ),
            models.UniqueConstraint(
                name="component_once",
                fields=["mixture", "liquid"],
                condition=APPROVED,
                violation_error_message="This mixture has a share of this liquid already.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.liquid} in {self.mixture}"

    def clean(self) -> None:
        if self.mixture_id and not self.mixture.composition_basis:
            raise ValidationError({"mixture": "Choose a mixture that says whether it is by volume, mass or mole."})
        if self.liquid_id and self.liquid.kind not in (Solvent.Kind.LIQUID, Solvent.Kind.IONIC_LIQUID):
            raise ValidationError({"liquid": "A component is a pure liquid or an ionic liquid."})

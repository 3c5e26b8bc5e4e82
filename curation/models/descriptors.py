from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import models

from curation.domain.abraham import DescriptorMethod
from curation.domain.ranges import DESCRIPTOR_RANGES, Range
from curation.models.records import Record, Split, finite
from curation.models.references import Reference
from curation.models.solutes import Solute


class DescriptorSet(Record):
    """One source's Abraham descriptors for a solute. Any of them may be absent."""

    class Method(models.TextChoices):
        EXPERIMENTAL = DescriptorMethod.EXPERIMENTAL.value
        FITTED = DescriptorMethod.FITTED.value, "Fitted here to measured log K"
        PREDICTED = DescriptorMethod.PREDICTED.value, "Partly predicted by its source (never trained on or served)"

    solute = models.ForeignKey(Solute, models.PROTECT, related_name="descriptor_sets")
    E = models.FloatField("E", null=True, blank=True, help_text="Excess molar refraction.")
    S = models.FloatField("S", null=True, blank=True, help_text="Dipolarity and polarisability.")
    A = models.FloatField("A", null=True, blank=True, help_text="Hydrogen-bond acidity.")
    B = models.FloatField("B", null=True, blank=True, help_text="Hydrogen-bond basicity.")
    B0 = models.FloatField("B0", null=True, blank=True, help_text="Basicity in water-rich solvents.")
    V = models.FloatField("V", null=True, blank=True, help_text="McGowan volume, in 100 cm³/mol.")
    L = models.FloatField("L", null=True, blank=True, help_text="log K(hexadecane/air).")
    method = models.CharField(max_length=12, choices=Method, default=Method.EXPERIMENTAL)
    reference = models.ForeignKey(Reference, models.PROTECT, related_name="descriptor_sets")
    split = models.CharField(max_length=8, choices=Split, blank=True)
    pinned = models.BooleanField(default=False, help_text="Prefer this set, whatever the merge rules say.")

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            finite("E", "S", "A", "B", "B0", "V", "L"),
            models.UniqueConstraint(
                name="descriptorset_one_pinned",
                fields=["solute"],
                condition=models.Q(pinned=True),
                violation_error_message="Another set of this solute is pinned. Use the action “Prefer this set”.",
            ),
            models.CheckConstraint(
                name="descriptorset_volume_positive",
                condition=models.Q(V__gt=0) | models.Q(V=None),
                violation_error_message="V must be above zero.",
            ),
        ]

    def __str__(self) -> str:
        return f"Descriptors of {self.solute}"

    def ranges(self) -> Mapping[str, Range]:
        return DESCRIPTOR_RANGES

    def clean(self) -> None:
        if all(value is None for value in (self.E, self.S, self.A, self.B, self.B0, self.V, self.L)):
            raise ValidationError("Give at least one descriptor.")
        if self.pinned and self.method == self.Method.PREDICTED:
            raise ValidationError("A predicted set is never used, so it cannot be pinned.")

from collections.abc import Mapping
from functools import cache

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from curation.domain import ranges
from curation.domain.ranges import Range
from curation.models.records import Record, Split, finite
from curation.models.references import Reference
from curation.models.solutes import Solute
from curation.models.solvents import Solvent
from curation.models.versioned import Versioned


class Property(Versioned):
    """A quantity that is measured and modelled, such as the melting point.

    One that names two phases, such as log Kow, is a name for that partition ratio: its measurements are
    stored between those phases, so that each is held once.
    """

    key = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    unit = models.CharField(max_length=50, blank=True)
    solvent = models.ForeignKey(Solvent, models.PROTECT, null=True, blank=True, related_name="+")
    against = models.ForeignKey(Solvent, models.PROTECT, null=True, blank=True, related_name="+")
    built_in = models.BooleanField(default=False, editable=False, help_text="partdb relies on it, so it stays.")

    class Meta:
        verbose_name_plural = "properties"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if (self.solvent_id or self.against_id) and len({self.solvent_id, self.against_id} - {None}) < 2:
            raise ValidationError("Give two different phases, or none.")


class Measurement(Record):
    """A solute's measured log K between two phases, or its measured property."""

    class Qualifier(models.TextChoices):
        BELOW = "<", "<"
        ABOVE = ">", ">"
        ABOUT = "~", "~"

    class State(models.TextChoices):
        SOLID = "solid"
        LIQUID = "liquid", "Liquid or subcooled liquid"

    solute = models.ForeignKey(Solute, models.PROTECT, related_name="measurements")
    solvent = models.ForeignKey(Solvent, models.PROTECT, null=True, blank=True, related_name="measurements")
    against = models.ForeignKey(Solvent, models.PROTECT, null=True, blank=True, related_name="measurements_against")
    property = models.ForeignKey(Property, models.PROTECT, null=True, blank=True, related_name="measurements")
    value = models.FloatField(help_text="log K, or the property in its standard unit.")
    qualifier = models.CharField(
        max_length=1, choices=Qualifier, blank=True, help_text="Models and answers use no qualified value."
    )
    reported_value = models.CharField(max_length=100, blank=True)
    reported_unit = models.CharField(max_length=100, blank=True)
    temperature = models.FloatField("temperature (K)", default=298.15)
    uncertainty = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0)], help_text="One standard deviation of the value."
    )
    state = models.CharField(
        max_length=6,
        choices=State,
        blank=True,
        help_text="Of the solute, for solubility and vapour pressure.",
    )
    derivation = models.TextField(blank=True, help_text="How the value was derived, if more than a unit changed.")
    outlier = models.BooleanField(default=False, help_text="Kept on record, but left out of models and answers.")
    reference = models.ForeignKey(Reference, models.PROTECT, related_name="measurements")
    split = models.CharField(max_length=8, choices=Split, blank=True)

    RANGES_READ = ("solvent", "against", "property")

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            finite("value", "temperature", "uncertainty"),
            models.CheckConstraint(
                name="measurement_phases_or_property",
                condition=models.Q(solvent__isnull=False, against__isnull=False, property=None)
                | models.Q(solvent=None, against=None, property__isnull=False),
                violation_error_message="Give either two phases or a property.",
            ),
            models.CheckConstraint(
                name="measurement_two_phases",
                condition=models.Q(solvent=None) | ~models.Q(solvent=models.F("against")),
                violation_error_message="The two phases must differ.",
            ),
            models.CheckConstraint(
                name="measurement_temperature_positive",
                condition=models.Q(temperature__gt=0),
                violation_error_message="The temperature is in kelvin, and must be above zero.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.quantity()} of {self.solute}"

    def quantity(self) -> str:
        return str(self.property or f"log K({self.solvent}/{self.against})")

    def ranges(self) -> Mapping[str, Range]:
        if self.property:
            return _with_conditions(ranges.PROPERTY_RANGES.get(self.property.key, ranges.UNBOUNDED))
        in_air = any(phase and phase.kind == Solvent.Kind.AIR for phase in (self.solvent, self.against))
        return _with_conditions(ranges.LOG_K_WITH_AIR if in_air else ranges.LOG_K_BETWEEN_CONDENSED_PHASES)

    def clean(self) -> None:
        if self.property and self.property.solvent_id and not (self.solvent_id or self.against_id):
            self.solvent, self.against, self.property = self.property.solvent, self.property.against, None


@cache
def _with_conditions(value: Range) -> Mapping[str, Range]:
    return {"value": value, "uncertainty": value.uncertainty, "temperature": ranges.TEMPERATURE}


class Citation(Record):
    """A further place where a measurement was published. The value still counts once."""

    measurement = models.ForeignKey(Measurement, models.PROTECT, related_name="citations")
    reference = models.ForeignKey(Reference, models.PROTECT, related_name="citations")
    value = models.FloatField(
        null=True, blank=True, help_text="As given there, in the measurement's unit and direction."
    )
    reported_value = models.CharField(max_length=100, blank=True)
    reported_unit = models.CharField(max_length=100, blank=True)
    split = models.CharField(max_length=8, choices=Split, blank=True)

    RANGES_READ = tuple(f"measurement__{name}" for name in Measurement.RANGES_READ)

    def __str__(self) -> str:
        return str(self.reference)

    def ranges(self) -> Mapping[str, Range]:
        return {"value": self.measurement.ranges()["value"]}

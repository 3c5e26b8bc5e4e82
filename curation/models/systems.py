from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from curation.domain.abraham import EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.ranges import ENTHALPY_EQUATION_RANGES, EQUATION_RANGES, Range
from curation.models.records import Record, Split, finite
from curation.models.references import Reference
from curation.models.solvents import Solvent

ENTHALPY_IS_FROM_AIR = "An enthalpy of solvation is of transfer from air. Give air as the second phase."


def validate_covariance(value: object) -> None:
    import numpy as np

    try:
        matrix = np.array(value)
    except ValueError:
        matrix = np.empty(0)
    if matrix.dtype.kind not in "if" or matrix.shape not in ((7,), (7, 7)) or not np.isfinite(matrix).all():
        raise ValidationError("Give seven standard errors or a 7 × 7 matrix of numbers, over e, s, a, b, v, l, c.")
    matrix = np.diag(matrix) if matrix.ndim == 1 else matrix
    if not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix).min() < -1e-6 * np.abs(matrix).max():
        raise ValidationError(
            "Standard errors cannot be negative; a covariance is symmetric and positive semidefinite."
        )


class SystemParameters(Record):
    """A published equation for log K between two phases, or for the enthalpy of solvation in one.

    Those that partdb calibrates live in snapshots.
    """

    class Form(models.TextChoices):
        GAS = EquationType.GAS.value, "eE + sS + aA + bB + lL + c"
        CONDENSED = EquationType.CONDENSED.value, "eE + sS + aA + bB + vV + c"
        GOSS = EquationType.GOSS.value, "sS + aA + bB + vV + lL + c"

    solvent = models.ForeignKey(Solvent, models.PROTECT, related_name="systems")
    against = models.ForeignKey(Solvent, models.PROTECT, related_name="systems_against")
    name = models.CharField(
        max_length=200, blank=True, help_text="Lets users ask for this equation, in place of a solvent."
    )
    is_enthalpy = models.BooleanField(
        "gives an enthalpy",
        default=False,
        help_text="The equation gives the enthalpy of solvation from air at 25 °C, in kJ/mol, and not log K.",
    )
    form = models.CharField(max_length=5, choices=Form, default=Form.GOSS)
    e = models.FloatField("e", null=True, blank=True)
    s = models.FloatField("s")
    a = models.FloatField("a")
    b = models.FloatField("b")
    v = models.FloatField("v", null=True, blank=True)
    l = models.FloatField("l", null=True, blank=True)  # noqa: E741
    c = models.FloatField("c")
    covariance = models.JSONField(
        null=True,
        blank=True,
        validators=[validate_covariance],
        help_text="7 × 7, over e, s, a, b, v, l, c; or seven standard errors.",
    )
    n = models.PositiveIntegerField("number of values", null=True, blank=True)
    rmse = models.FloatField("RMSE", null=True, blank=True, validators=[MinValueValidator(0)])
    temperature = models.FloatField(
        "temperature (K)",
        null=True,
        blank=True,
        default=STANDARD_TEMPERATURE,
        help_text="Empty if the source states none.",
    )
    reference = models.ForeignKey(Reference, models.PROTECT, related_name="systems")
    split = models.CharField(max_length=8, choices=Split, blank=True)
    pinned = models.BooleanField(default=False, help_text="Prefer this equation to the one calibrated here.")

    class Meta(Record.Meta):
        verbose_name_plural = "system parameters"
        constraints = [
            *Record.Meta.constraints,
            finite("e", "s", "a", "b", "v", "l", "c", "rmse", "temperature"),
            models.CheckConstraint(
                name="system_temperature_positive",
                condition=models.Q(temperature__gt=0),
                violation_error_message="The temperature is in kelvin, and must be above zero.",
            ),
            models.CheckConstraint(
                name="system_two_phases",
                condition=~models.Q(solvent=models.F("against")),
                violation_error_message="The two phases must differ.",
            ),
            models.CheckConstraint(
                name="system_coefficients_fit_form",
                condition=models.Q(form="ESABL", e__isnull=False, l__isnull=False, v=None)
                | models.Q(form="ESABV", e__isnull=False, v__isnull=False, l=None)
                | models.Q(form="SABVL", v__isnull=False, l__isnull=False, e=None),
                violation_error_message="Give exactly the coefficients that the form has.",
            ),
        ]

    def __str__(self) -> str:
        return self.name or "ΔH, " * self.is_enthalpy + f"{self.solvent} / {self.against}"

    def ranges(self) -> Mapping[str, Range]:
        return ENTHALPY_EQUATION_RANGES if self.is_enthalpy else EQUATION_RANGES

    def clean(self) -> None:
        if self.is_enthalpy and self.against_id and self.against.kind != Solvent.Kind.AIR:
            raise ValidationError({"against": ENTHALPY_IS_FROM_AIR})

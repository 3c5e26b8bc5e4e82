"""The pH of a question, and the user's own pKa."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curation.domain.conditions import PH_SCALE
from predictions.predictor.inputs import InputSchema, input_field
from predictions.predictor.predicted import PredictionError
from predictions.science.ions.constants import Constants

_PKA = (-20, 40)


@dataclass(frozen=True, kw_only=True)
class IonisationInputs(InputSchema):
    ph: float | None = input_field(
        "pH",
        "Of the water. It adds the value for all charge states together, such as log D.",
        default=None,
        within=PH_SCALE,
    )
    pka_acid: float | None = input_field(
        "pKa as an acid", "Your own, of the most acidic group. It overrides partdb's.", default=None, within=_PKA
    )
    pka_base: float | None = input_field(
        "pKa as a base", "Your own, of the most basic group when protonated.", default=None, within=_PKA
    )

    @property
    def has_ionisation(self) -> bool:
        return (self.ph, self.pka_acid, self.pka_base) != (None, None, None)


@dataclass(frozen=True, kw_only=True)
class Ionisation(IonisationInputs):
    """A pH, with or without pKa; or nothing."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ph is None and self.has_ionisation:
            raise PredictionError("A pKa of your own is used only at a pH. Give the pH too.")


@dataclass(frozen=True)
class Waters:
    """The conditions of n answers at a pH. A pKa is NaN where the user gives none."""

    ph: np.ndarray
    pka_acid: np.ndarray
    pka_base: np.ndarray
    kelvins: np.ndarray

    @classmethod
    def of(cls, ionisations: Sequence[IonisationInputs], kelvins: Sequence[float]) -> "Waters":
        rows = [
            (each.ph, each.pka_acid, each.pka_base, kelvin) for each, kelvin in zip(ionisations, kelvins, strict=True)
        ]
        return cls(*np.array(rows, float).reshape(-1, 4).T)

    def take(self, rows: np.ndarray) -> "Waters":
        return Waters(*(each[rows] for each in vars(self).values()))

    @property
    def has_own_pka(self) -> np.ndarray:
        return ~(np.isnan(self.pka_acid) & np.isnan(self.pka_base))

    def applied_to(self, constants: Constants) -> Constants:
        """Return the constants at these temperatures. The user's own are taken to hold there already."""
        return constants.at(self.kelvins).given(self.pka_acid, self.pka_base)

"""log D: the partition ratio of an acid or a base, ions and all, at a given pH."""

from dataclasses import dataclass, replace

import numpy as np

from curation.domain.conditions import PH_SCALE
from curation.domain.phases import WATER
from predictions.predictor.inputs import InputSchema, input_field
from predictions.predictor.predicted import BASES, PredictionError, Predictions
from predictions.predictor.routes import Route
from predictions.science.estimates import Basis
from predictions.science.lfer.ionisation import ION_PARTITIONING, log_neutral_share

PH_NEEDS_SOLVENT = "A pH gives log D, which needs a solvent against water. Properties and descriptors take none."


@dataclass(frozen=True, kw_only=True)
class IonisationInputs(InputSchema):
    ph: float | None = input_field("pH", "Of the water. With a pKa, it gives log D.", default=None, within=PH_SCALE)
    pka_acid: float | None = input_field("pKa as an acid", default=None, within=(-20, 40))
    pka_base: float | None = input_field(
        "pKa as a base", "That of the protonated base.", default=None, within=(-20, 40)
    )

    @property
    def has_ionisation(self) -> bool:
        return (self.ph, self.pka_acid, self.pka_base) != (None, None, None)


@dataclass(frozen=True, kw_only=True)
class Ionisation(IonisationInputs):
    """A pH with its pKa, or neither."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.ph is None) != (self.pka_acid is None and self.pka_base is None):
            raise PredictionError("log D needs both a pH and a pKa. Give both, or neither.")
        self.log_neutral_share  # noqa: B018 - a zwitterion is refused here, before any answer.

    @property
    def log_neutral_share(self) -> float:
        try:
            return 0.0 if self.ph is None else log_neutral_share(self.ph, self.pka_acid, self.pka_base)
        except ValueError as error:
            raise PredictionError(str(error)) from None

    @property
    def note(self) -> str:
        if self.ph is None:
            return ""
        note = f"At pH {self.ph:g}, {100 * 10**self.log_neutral_share:.3g} % is neutral. Ions stay in the water."
        if self.log_neutral_share < ION_PARTITIONING:
            note += " So few molecules are neutral that ion pairs may matter, and more may leave the water than this."
        return note

    def shift(self, route: Route) -> float:
        """log D less log K along the route."""
        if self.ph is not None and WATER not in (route.solvent.key, route.against.key):
            raise PredictionError("A pH needs water as one of the two phases.")
        return self.log_neutral_share * (1 if route.against.key == WATER else -1)

    def log_d(self, log_k: Predictions, route: Route) -> Predictions:
        """The pKa counts as exact, so the interval is as wide as that of log K. Nobody measured this value."""
        bases = np.where(log_k.bases == BASES.index(Basis.MEASURED), BASES.index(Basis.CALCULATED), log_k.bases)
        try:
            shift = self.shift(route)
        except PredictionError as error:
            return Predictions.refused(len(log_k.values), str(error))
        contested = {row: tuple(value + shift for value in values) for row, values in log_k.contested.items()}
        return replace(log_k, values=log_k.values + shift, bases=bases, notes={}, reported={}, contested=contested)

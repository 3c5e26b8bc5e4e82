"""What the predictor says about one quantity."""

from dataclasses import dataclass, field

import numpy as np

from predictions.predictor.measured import Measured
from predictions.science.estimates import Z95, Basis, Estimates

BASES = tuple(Basis)
DISAGREEMENT = 1.0
"""Log units. Where the next-best route is further off than this, both are shown."""


class PredictionError(ValueError):
    """A question that partdb will not answer. The message says why, and what to try."""


@dataclass(frozen=True)
class PredictedValue:
    value: float
    low: float
    high: float
    """`low` and `high` bound the 95 % interval."""
    error: float
    """One standard error."""
    level: int
    basis: Basis
    note: str = ""
    measurement_ids: tuple[int, ...] = ()


@dataclass(frozen=True)
class Predictions:
    """One quantity for n solutes. The dictionaries go by row, and hold only the rows that have something to say."""

    values: np.ndarray
    errors: np.ndarray
    levels: np.ndarray
    bases: np.ndarray
    """Positions in BASES."""
    floor: float = -np.inf
    """The least that the quantity can be."""
    notes: dict[int, str] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)
    """Why a row has no value."""
    measurement_ids: dict[int, tuple[int, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, estimates: Estimates, basis: Basis = Basis.ESTIMATED, column: int = 0) -> "Predictions":
        return cls(
            estimates.values[:, column].astype(float),
            np.sqrt(estimates.covariance[:, column, column], dtype=float),
            estimates.levels[:, column].copy(),
            np.full(len(estimates.values), BASES.index(basis), np.int8),
        )

    @classmethod
    def refused(cls, count: int, reason: str) -> "Predictions":
        gaps, zeros = np.full(count, np.nan), np.zeros(count, np.int8)
        return cls(gaps, gaps.copy(), zeros, zeros.copy(), refusals=dict.fromkeys(range(count), reason))

    @property
    def low(self) -> np.ndarray:
        return np.maximum(self.values - Z95 * self.errors, np.minimum(self.floor, self.values))

    @property
    def high(self) -> np.ndarray:
        return self.values + Z95 * self.errors

    def __getitem__(self, row: int) -> PredictedValue:
        if row in self.refusals:
            raise PredictionError(self.refusals[row])
        numbers = (float(column[row]) for column in (self.values, self.low, self.high, self.errors))
        value, low, high, error = numbers
        basis, sources = BASES[self.bases[row]], self.measurement_ids.get(row, ())
        return PredictedValue(value, low, high, error, int(self.levels[row]), basis, self.notes.get(row, ""), sources)

    def refuse(self, row: int, reason: str) -> None:
        self.values[row] = self.errors[row] = np.nan
        self.refusals[row] = reason
        self.notes.pop(row, None)
        self.measurement_ids.pop(row, None)

    def prefer(
        self, row: int, better: Measured, basis: Basis = Basis.MEASURED, tolerance: float = DISAGREEMENT
    ) -> None:
        """Put a value from measurements in place of the model's, and keep the model's in a note if they disagree."""
        notes = [better.note]
        if abs(better.value - self.values[row]) > tolerance:
            other = f"{self.values[row]:.3g} ± {Z95 * self.errors[row]:.2g}"
            notes.append(f"The next-best route ({BASES[self.bases[row]]}) disagrees: it gives {other}.")
        self.values[row], self.errors[row] = better.value, better.error
        self.levels[row], self.bases[row] = 0, BASES.index(basis)
        self.measurement_ids[row] = better.ids
        self.notes[row] = " ".join(filter(None, notes))
        self.refusals.pop(row, None)

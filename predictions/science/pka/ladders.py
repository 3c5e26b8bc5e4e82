"""A compound's macroscopic pKa values, laid out by the net charges that each step joins."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from predictions.science.pka.kinds import IS_ACID

MOST_CHARGE = 4
STEPS = 2 * MOST_CHARGE
"""Column j is the macroscopic step from net charge MOST_CHARGE − j to one less."""


@dataclass(frozen=True)
class Ladders:
    """The steps of n compounds. Those that a compound has are contiguous with net charge 0."""

    values: np.ndarray
    """(n, STEPS) macroscopic pKa, ascending, with NaN where there is no such step."""
    errors: np.ndarray
    """Standard errors, ±Z95 of which cover 95 %."""
    levels: np.ndarray
    """Of Level."""
    kinds: np.ndarray
    """The position in SITE_KINDS of the site that mostly makes each step, or −1 where there is no step."""
    zwitterion: np.ndarray
    """(n,) log10 of the net-neutral microstates with charges over the uncharged one, or −inf where there are none."""

    @classmethod
    def without_steps(cls, count: int) -> "Ladders":
        shape = (count, STEPS)
        return cls(
            np.full(shape, np.nan),
            np.full(shape, np.nan),
            np.zeros(shape, np.int8),
            np.full(shape, -1, np.int16),
            np.full(count, -np.inf),
        )

    @classmethod
    def joined(cls, parts: Sequence["Ladders"]) -> "Ladders":
        parts = parts or [cls.without_steps(0)]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_acid(self) -> np.ndarray:
        """(n, STEPS): whether an acidic group makes the step. It is False where there is no step."""
        return IS_ACID[self.kinds] & (self.kinds >= 0)

    def take(self, rows: np.ndarray | list[int]) -> "Ladders":
        return Ladders(*(getattr(self, each.name)[rows] for each in fields(self)))

    def most_acidic(self) -> np.ndarray:
        """Return the (n,) column of the lowest step that an acidic group makes, or −1."""
        acids = self.is_acid
        return np.where(acids.any(axis=1), acids.argmax(axis=1), -1)

    def most_basic(self) -> np.ndarray:
        """Return the (n,) column of the highest step that a basic group makes, or −1."""
        bases = (self.kinds >= 0) & ~self.is_acid
        return np.where(bases.any(axis=1), STEPS - 1 - bases[:, ::-1].argmax(axis=1), -1)


def assign_steps(
    ladders: Ladders, compounds: np.ndarray, values: np.ndarray, are_acid: np.ndarray, charges: np.ndarray
) -> np.ndarray:
    """Return the column of each of m measurements, whose `compounds` are rows of the ladders.

    A measurement with the charge of its acid side goes to that column, whether or not the ladder has a step there,
    or to −1 if the charge is beyond the columns. One whose charge is NaN goes to the nearest step that its kind of
    group makes, or to −1 if there is none.
    """
    own, charges = ladders.take(np.asarray(compounds, dtype=int)), np.asarray(charges, dtype=float)
    fits = (own.kinds >= 0) & (own.is_acid == np.asarray(are_acid, dtype=bool)[:, None])
    gaps = np.where(fits, np.abs(own.values - np.asarray(values, dtype=float)[:, None]), np.inf)
    columns = np.where(np.isnan(charges), np.where(fits.any(axis=1), gaps.argmin(axis=1), -1), MOST_CHARGE - charges)
    return np.where((columns >= 0) & (columns < STEPS), columns, -1).astype(int)

"""Compounds' macroscopic pKa as they are used: estimated, measured or given. Their columns are those of Ladders."""

from dataclasses import dataclass, fields, replace

import numpy as np

from curation.domain.conditions import STANDARD_TEMPERATURE
from predictions.science.pka.ladders import MOST_CHARGE, STEPS, Ladders

CHARGES = MOST_CHARGE - np.arange(STEPS + 1)
"""The net charge of each state. Step j leads from state j to state j + 1."""
NEUTRAL = MOST_CHARGE
"""The position of the state of net charge 0, and of the step that leaves it."""
LEAST_SPACING = 0.3
"""An estimated step is kept this far from a known one. Two like sites are 0.6 apart by statistics alone."""
PERRIN_CONSTANT = 0.9
"""Perrin 1964: for a nitrogen base, −d pKa/dT = (pKa − 0.9)/T."""
ERROR_PER_KELVIN = 0.006
"""The standard error that each kelvin from 25 °C adds to a pKa. An acid's is taken not to change."""


@dataclass(frozen=True)
class Constants:
    values: np.ndarray  # (n, STEPS), with NaN where there is no such step
    errors: np.ndarray
    levels: np.ndarray
    is_acid: np.ndarray
    kinds: np.ndarray
    """Positions in SITE_KINDS, or −1 for a step of no site that partdb finds."""
    is_known: np.ndarray
    """Whether the value is measured or given, and not estimated."""
    zwitterion: np.ndarray  # (n,), as in Ladders

    @classmethod
    def estimated(cls, ladders: Ladders) -> "Constants":
        columns = ladders.values, ladders.errors, ladders.levels, ladders.is_acid, ladders.kinds
        return cls(*columns, np.zeros(ladders.values.shape, bool), ladders.zwitterion)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def has_step(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def take(self, rows: np.ndarray) -> "Constants":
        return Constants(*(getattr(self, each.name)[rows] for each in fields(self)))

    def strongest(self, of_acids: bool) -> np.ndarray:
        """Return the (n,) column of the most acidic group's step, or of the most basic group's. It is −1 for none."""
        fitting = self.has_step & (self.is_acid == of_acids)
        columns = fitting.argmax(axis=1) if of_acids else STEPS - 1 - fitting[:, ::-1].argmax(axis=1)
        return np.where(fitting.any(axis=1), columns, -1)

    def with_known(
        self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, errors: np.ndarray, are_acid: np.ndarray
    ) -> "Constants":
        """Return these with known values put in their columns. One that no other step joins to charge 0 is dropped."""
        found = self.take(np.arange(len(self)))
        found.is_acid[rows, columns] = np.where(self.has_step[rows, columns], self.is_acid[rows, columns], are_acid)
        found.values[rows, columns], found.errors[rows, columns] = values, errors
        found.levels[rows, columns], found.is_known[rows, columns] = 0, True
        present = found.has_step
        of_cations = np.logical_and.accumulate(present[:, NEUTRAL - 1 :: -1], axis=1)[:, ::-1]
        is_joined = np.hstack([of_cations, np.logical_and.accumulate(present[:, NEUTRAL:], axis=1)])
        found.values[~is_joined], found.is_known[~is_joined] = np.nan, False
        return found.in_order()._with_zwitterions()

    def given(self, of_acid: np.ndarray, of_base: np.ndarray) -> "Constants":
        """Return these with a user's own (n,) values, or NaN, for the most acidic and the most basic group.

        Such a value is exact. It takes its place among the steps by size, and adds one if there is no such group.
        """
        if np.isnan(of_acid).all() and np.isnan(of_base).all():
            return self
        gaps = {"values": np.nan, "errors": 0, "levels": 0, "is_acid": False, "kinds": -1, "is_known": False}
        wide = {name: np.pad(getattr(self, name), ((0, 0), (0, 2)), constant_values=gap) for name, gap in gaps.items()}
        top = self.has_step[:, :NEUTRAL].sum(axis=1) + (~np.isnan(of_base) & (self.strongest(False) < 0))
        for spare, (is_acid, values) in enumerate([(True, of_acid), (False, of_base)], STEPS):
            rows = np.flatnonzero(~np.isnan(values))
            # No other group of the kind may be stronger than the one that is given as the strongest.
            limit = np.maximum if is_acid else np.minimum
            limited = limit(wide["values"][rows], values[rows, None] + LEAST_SPACING * (1 if is_acid else -1))
            wide["values"][rows] = np.where(wide["is_acid"][rows] == is_acid, limited, wide["values"][rows])
            columns = self.strongest(is_acid)[rows]
            cells = rows, np.where(columns < 0, spare, columns)
            for name, value in {
                "values": values[rows],
                "errors": 0,
                "levels": 0,
                "is_acid": is_acid,
                "is_known": True,
            }.items():
                wide[name][cells] = value
        ranks = np.arange(STEPS) - NEUTRAL + top[:, None]
        order = np.take_along_axis(np.argsort(wide["values"], axis=1), ranks.clip(0, STEPS + 1), axis=1)
        is_untouched = (np.isnan(of_acid) & np.isnan(of_base))[:, None]
        found = {
            name: np.where(
                is_untouched,
                getattr(self, name),
                np.where(ranks < 0, gaps[name], np.take_along_axis(each, order, axis=1)),
            )
            for name, each in wide.items()
        }
        return Constants(**found, zwitterion=self.zwitterion)._with_zwitterions()

    def at(self, kelvins: np.ndarray | float) -> "Constants":
        """Return these constants, which hold at 25 °C, at the (n,) temperatures."""
        column = np.reshape(kelvins, (-1, 1))
        errors = np.hypot(self.errors, ERROR_PER_KELVIN * (column - STANDARD_TEMPERATURE))
        return replace(self, values=carried(self.values, self.is_acid, STANDARD_TEMPERATURE, column), errors=errors)

    def in_order(self) -> "Constants":
        """Move each estimated step that another has overtaken."""
        known = np.where(self.is_known, self.values, np.nan) - LEAST_SPACING * np.arange(STEPS)
        least = np.fmax.accumulate(known, axis=1) + LEAST_SPACING * np.arange(STEPS)
        most = np.fmin.accumulate(known[:, ::-1], axis=1)[:, ::-1] + LEAST_SPACING * np.arange(STEPS)
        moved = np.fmin(np.fmax(np.fmax.accumulate(self.values, axis=1), least), most)
        return replace(self, values=np.where(self.has_step & ~self.is_known, moved, self.values))

    def _with_zwitterions(self) -> "Constants":
        """Where known steps show an acid giving up its proton before a base does, charge 0 is mostly a zwitterion."""
        before, after = NEUTRAL - 1, NEUTRAL
        is_one = self.has_step[:, [before, after]].all(axis=1) & self.is_acid[:, before] & ~self.is_acid[:, after]
        least = (self.values[:, after] - self.values[:, before] - 2).clip(0)
        is_shown = is_one & self.is_known[:, [before, after]].any(axis=1)
        return replace(self, zwitterion=np.where(is_shown, np.fmax(self.zwitterion, least), self.zwitterion))


def carried(values: np.ndarray, are_acid: np.ndarray, start: np.ndarray | float, end: np.ndarray | float) -> np.ndarray:
    """Return pKa at the temperature `end`, from those at `start`, by Perrin's rule."""
    return np.where(are_acid, values, values + (values - PERRIN_CONSTANT) * (start / end - 1))


def log_shares(values: np.ndarray, ph: np.ndarray) -> np.ndarray:
    """Return the (…, n, STEPS + 1) log10 share of each state in CHARGES, from (…, n, STEPS) pKa and (n,) pH."""
    rises = ph[..., None] - values
    cations = np.cumsum(np.nan_to_num(-rises[..., NEUTRAL - 1 :: -1], nan=-99), axis=-1)[..., ::-1]
    anions = np.cumsum(np.nan_to_num(rises[..., NEUTRAL:], nan=-99), axis=-1)
    weights = np.concatenate([cations, np.zeros_like(anions[..., :1]), anions], axis=-1)
    return weights - log_sum(weights)[..., None]


def log_sum(logarithms: np.ndarray) -> np.ndarray:
    """Return log10 Σ 10^x over the last axis."""
    largest = logarithms.max(axis=-1)
    return largest + np.log10(np.exp(np.log(10) * (logarithms - largest[..., None]).clip(-30)).sum(axis=-1))


def zwitterion_share(zwitterion: np.ndarray) -> np.ndarray:
    """Return the share of the net-neutral state that carries charges."""
    return 1 - 1 / (1 + 10 ** zwitterion.clip(-30, 30))

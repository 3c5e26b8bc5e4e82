"""Ladders from the estimates of the sites and the pairs."""

from dataclasses import dataclass

import numpy as np

from predictions.science.pka.ladders import MOST_CHARGE, STEPS, Ladders
from predictions.science.pka.microstates import solve_steps
from predictions.science.pka.sites import Sites
from predictions.science.uncertainty.calibration import IntervalScaler

LOWEST, HIGHEST = -4.0, 18.0
"""A proton that is gained only below the first, or lost only above the second, makes no step."""


@dataclass(frozen=True)
class SiteEstimates:
    pkas: np.ndarray
    """(s,), each in the otherwise uncharged molecule."""
    couplings: np.ndarray
    """(p,)."""
    difficulty: np.ndarray
    """(s, k) features of each site's error."""
    levels: np.ndarray
    """(s,) of Level."""


def step_difficulty(of_sites: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Join the mean difficulty of the sites that make each step to the sum of the shifts that other charges give it."""
    return np.column_stack([of_sites, np.log1p(shifts)])


def ladders_of(sites: Sites, estimates: SiteEstimates, scaler: IntervalScaler) -> Ladders:
    """Return the ladder of each form. The scaler gives a step's standard error from its `step_difficulty`."""
    ladders = Ladders.without_steps(len(sites.counts))
    for steps in solve_steps(sites, estimates.pkas, estimates.couplings):
        values, columns = np.sort(steps.values, axis=1), MOST_CHARGE - steps.charges
        kept = np.where(steps.charges > 0, values >= LOWEST, values <= HIGHEST) & (columns >= 0) & (columns < STEPS)
        shares = np.abs(steps.by_site) / np.abs(steps.by_site).sum(axis=2, keepdims=True)
        shifts = np.matvec(np.abs(steps.by_pair), estimates.couplings[steps.pairs])
        # Rounding lets the first of two equivalent sites win, whatever the last digits are.
        chief = np.take_along_axis(steps.sites, steps.by_site.round(6).argmax(axis=2), axis=1)[kept]
        rows = steps.rows[np.nonzero(kept)[0]]
        cells = rows, columns[kept]
        ladders.values[cells] = values[kept]
        ladders.errors[cells] = scaler(
            step_difficulty((shares @ estimates.difficulty[steps.sites])[kept], shifts[kept])
        )
        ladders.levels[cells] = np.maximum(estimates.levels[chief], sites.least_levels[rows])
        ladders.kinds[cells] = sites.kinds[chief]
        ladders.zwitterion[steps.rows] = steps.zwitterion
    return ladders

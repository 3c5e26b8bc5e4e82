"""Ladders from the estimates of the sites and the pairs."""

from dataclasses import dataclass

import numpy as np

from predictions.science.estimates import Level
from predictions.science.pka.ladders import MOST_CHARGE, STEPS, Ladders
from predictions.science.pka.microstates import solve_steps
from predictions.science.pka.sites import Sites

LOWEST, HIGHEST = -4.0, 18.0
"""A proton that is gained only below the first, or lost only above the second, makes no step."""
COUPLING_ERROR = 0.3
"""The standard error of a coupling, as a share of it."""


@dataclass(frozen=True)
class SiteEstimates:
    pkas: np.ndarray
    """(s,), each in the otherwise uncharged molecule."""
    errors: np.ndarray
    levels: np.ndarray
    couplings: np.ndarray
    """(p,)."""


def ladders_of(sites: Sites, estimates: SiteEstimates) -> Ladders:
    """Return the ladder of each form. The sites that share a step are taken to err together, as alike sites do."""
    ladders = Ladders.without_steps(len(sites.counts))
    for steps in solve_steps(sites, estimates.pkas, estimates.couplings):
        shares = np.abs(steps.by_site) / np.abs(steps.by_site).sum(axis=2, keepdims=True)
        from_sites = np.matvec(shares, estimates.errors[steps.sites] ** 2)
        from_pairs = np.matvec(steps.by_pair**2, (COUPLING_ERROR * estimates.couplings[steps.pairs]) ** 2)
        # Rounding lets the first of two equivalent sites win, whatever the last digits are.
        chief = np.take_along_axis(steps.sites, steps.by_site.round(6).argmax(axis=2), axis=1)
        values, columns = np.sort(steps.values, axis=1), MOST_CHARGE - steps.charges
        kept = np.where(steps.charges > 0, values >= LOWEST, values <= HIGHEST) & (columns >= 0) & (columns < STEPS)
        cells = steps.rows[np.nonzero(kept)[0]], columns[kept]
        least = np.where(sites.is_cut[steps.rows, None], Level.EXTRAPOLATED, Level.IN_DOMAIN)
        ladders.values[cells] = values[kept]
        ladders.errors[cells] = np.sqrt(from_sites + from_pairs)[kept]
        ladders.levels[cells] = np.maximum(estimates.levels[chief], least)[kept]
        ladders.kinds[cells] = sites.kinds[chief][kept]
        ladders.zwitterion[steps.rows] = steps.zwitterion
    return ladders

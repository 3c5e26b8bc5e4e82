"""The applicability domain: how far a site is from the measured sites of its centre, and how hard it is to estimate."""

from dataclasses import dataclass

import numpy as np

from predictions.science.estimates import Level
from predictions.science.gp.numerics import as_targets, distances
from predictions.science.pka.kinds import CENTRES, PARENTS, SPREADS, TYPICAL
from predictions.science.pka.member import NEW
from predictions.science.pka.sites import Sites

AXES = 24
SHARES = (0.8, 0.95, 0.995)
"""The shares of the held-out measured sites that are within levels 0, 1 and 2."""
FARTHEST = 50.0
"""The distance of a site whose centre has no measured site."""
FEWEST_OF_KIND = 5
"""A site of a kind with fewer measured values is out of the domain."""
PRIOR_VALUES, PRIOR_MISS = 5, 0.6
"""A kind's mean error starts from that of so many values that miss by this share of its spread."""
_BLOCK = 256


@dataclass(frozen=True)
class Domain:
    axes: np.ndarray
    """(inputs, AXES): the principal axes of the measured sites' inputs."""
    positions: np.ndarray
    """(m, AXES), for the site that mostly makes each training value."""
    kinds: np.ndarray
    folds: np.ndarray
    kind_errors: np.ndarray
    """The mean held-out error of each kind."""
    limits: np.ndarray
    """The distances at which the levels 1, 2 and 3 begin."""

    @classmethod
    def fit(cls, x: np.ndarray, kinds: np.ndarray, folds: np.ndarray, residuals: np.ndarray) -> "Domain":
        """Take the inputs, the kind, the fold and the held-out residual of the site of each training value."""
        axes = np.linalg.eigh(x.T @ x)[1][:, -AXES:].astype(np.float16)
        positions = (x @ axes).astype(np.float16)
        misses = np.bincount(kinds, np.abs(residuals), len(SPREADS)) + PRIOR_VALUES * PRIOR_MISS * SPREADS
        errors = misses / (np.bincount(kinds, minlength=len(SPREADS)) + PRIOR_VALUES)
        unlimited = cls(axes, positions, kinds.astype(np.int16), folds, errors, np.zeros(0))
        limits = np.quantile(unlimited.gaps(x, kinds, folds), SHARES)
        return cls(axes, positions, unlimited.kinds, folds, errors, limits)

    def gaps(self, x: np.ndarray, kinds: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Return each site's distance to the nearest measured one of its centre that is not in its fold."""
        positions, found = x @ self.axes, np.full(len(x), FARTHEST)
        for centre, fold in np.unique([CENTRES[kinds], folds], axis=1).T:
            known = (CENTRES[self.kinds] == centre) & ((self.folds != fold) | (fold == NEW))
            if not known.any():
                continue
            own = np.flatnonzero((CENTRES[kinds] == centre) & (folds == fold))
            targets = as_targets(self.positions[known].astype(float))
            for block in np.array_split(own, 1 + len(own) // _BLOCK):
                found[block] = distances(positions[block], targets).min(axis=1)
        return found.clip(max=FARTHEST)

    def levels(self, gaps: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        return np.maximum(np.searchsorted(self.limits, gaps), self._are_rare(kinds) * Level.OUT_OF_DOMAIN)

    def difficulty(self, sites: Sites, gaps: np.ndarray, pkas: np.ndarray) -> np.ndarray:
        """Return (s, k) features on which the logarithm of a site's error is about linear."""
        # A rare kind gets about its typical value, which is no worse for being far from the measured sites.
        gaps = np.where(self._are_rare(sites.kinds), self.limits[0], gaps)
        return np.column_stack(
            [
                np.log(self.kind_errors[sites.kinds]),
                np.log(gaps + 0.5),
                np.log(sites.sizes[sites.owners].clip(8, 40)),
                np.log1p(np.abs(pkas - TYPICAL[sites.kinds])),
            ]
        )

    def _are_rare(self, kinds: np.ndarray) -> np.ndarray:
        return np.bincount(PARENTS[self.kinds], minlength=len(PARENTS))[PARENTS[kinds]] < FEWEST_OF_KIND

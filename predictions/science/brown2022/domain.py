"""How far a structure lies from a model's training set, and what error to expect there (section 2.2.5)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from predictions.science.estimates import Z95, Level
from predictions.science.lfer.correlations import leverage_levels

NEIGHBOURS = 5
SIMILARITY_QUANTILES = (0.25, 0.05)
"""The shares of the training set whose own similarity score would put them at level 1 or more, and at level 2."""

FEWEST_FOR_ERROR = 5
"""Validation structures that a level needs for an error of its own."""
LEAST_ERROR = 0.01
"""Descriptors and system parameters are published to two decimals."""
_STEADYING = 0.1
"""Added to the diagonal behind the hat matrix: chosen fragments can depend on one another exactly."""
_BLOCK = 250
_CUTOFF_SAMPLE = 2000
"""The cut-offs are taken from about this many training structures, so that their cost is not quadratic."""


@dataclass(frozen=True)
class FragmentDomain:
    """What is kept of the training set: its counts of the model's fragments, with no structure and no value."""

    counts: np.ndarray  # (m, p)
    fits: np.ndarray  # (m,), how well each was fitted, from 0 to 100
    atom_types: np.ndarray
    """The keys of all atom types seen in training."""
    has_intercept: bool
    cutoffs: tuple[float, float] = (0.0, 0.0)
    """The similarity scores below which levels 1 and 2 begin."""

    @classmethod
    def of(
        cls, counts: np.ndarray, residuals: np.ndarray, atom_types: np.ndarray, has_intercept: bool
    ) -> "FragmentDomain":
        """From the training set's (m, p) counts and (m,) cross-validation errors."""
        scale = max(float(np.sqrt(np.mean(residuals**2))), LEAST_ERROR)
        fits = np.ceil(100 / (1 + (residuals / (3 * scale)) ** 2) - 1e-6).astype(np.uint8)
        order = np.lexsort((fits, *counts.T))
        order = order[counts[order].any(axis=1)]
        compact = counts[order].astype(np.min_scalar_type(int(counts.max(initial=0))))
        domain = cls(compact, fits[order], atom_types, has_intercept)
        if len(order) <= NEIGHBOURS:
            return domain
        sample = compact[:: max(1, len(order) // _CUTOFF_SAMPLE)]
        first, second = np.quantile(domain.similarity(sample, skip=1), SIMILARITY_QUANTILES)
        return replace(domain, cutoffs=(float(first), float(second)))

    def similarity(self, counts: np.ndarray, skip: int = 0) -> np.ndarray:
        """The chemical similarity score, 0–1, of (n, p) counts.

        It is the geometric mean, over the five nearest training structures, of the Tanimoto similarity in the
        model's fragments times how well that neighbour was fitted. Training rows `skip` one: themselves.
        """
        scores, nearest = np.zeros(len(counts)), min(NEIGHBOURS + skip, len(self.counts))
        known_sizes = self._present.sum(axis=1)
        for start in range(0, len(counts) if nearest else 0, _BLOCK):
            present = (counts[start : start + _BLOCK] > 0).astype(np.float32)
            shared = present @ self._present.T
            tanimoto = shared / (present.sum(axis=1)[:, None] + known_sizes - shared)
            # Among equally near neighbours the worse fitted count, so that the order of the rows decides nothing.
            ranks = np.rint(tanimoto * 10_000).astype(np.int32) * 128 + (127 - self.fits)
            near, misfit = np.divmod(np.sort(np.partition(ranks, -nearest)[:, -nearest:])[:, : nearest - skip], 128)
            scores[start : start + _BLOCK] = (near / 10_000 * (127 - misfit) / 100).prod(axis=1) ** (1 / near.shape[1])
        return scores

    def leverage(self, counts: np.ndarray) -> np.ndarray:
        factors = self._factors(counts)
        return ((factors @ self._inverse) * factors).sum(axis=1)

    def levels(self, counts: np.ndarray) -> np.ndarray:
        """The higher of the levels by leverage and by similarity, or level 4 with none of the fragments."""
        by_leverage = leverage_levels(self.leverage(counts), len(self._inverse) / max(len(self.counts), 1))
        by_similarity = (self.similarity(counts)[:, None] < np.array(self.cutoffs) - 1e-9).sum(axis=1)
        return np.where(counts.any(axis=1), np.maximum(by_leverage, by_similarity), Level.NO_FRAGMENTS).astype(np.int8)

    def _factors(self, counts: np.ndarray) -> np.ndarray:
        return np.pad(counts.astype(float), ((0, 0), (0, int(self.has_intercept))), constant_values=1)

    @cached_property
    def _inverse(self) -> np.ndarray:
        factors = self._factors(self.counts)
        return np.linalg.inv(factors.T @ factors + _STEADYING * np.eye(factors.shape[1]))

    @cached_property
    def _present(self) -> np.ndarray:
        return (self.counts > 0).astype(np.float32)


def errors_by_level(levels: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """The standard error for levels 0–5, from the levels and errors of the validation set.

    A level with too few structures is interpolated or extrapolated from the others; level 4 then takes the error
    of the whole set, and level 5 that of level 3. No level from 0 to 3 gets less than the one before.
    """
    errors = np.array([_standard_error(misses[levels == level]) for level in range(Level.AT_BOUND)])
    whole, graded = _standard_error(misses), np.arange(Level.NO_FRAGMENTS)
    known = np.flatnonzero(np.isfinite(errors[graded]))
    if len(known):
        # Each level beyond the last that is known adds half again.
        errors[graded] = np.interp(graded, known, errors[known]) * 1.5 ** (graded - known[-1]).clip(0)
    else:
        errors[graded] = whole * 1.5**graded
    errors[graded] = np.maximum.accumulate(errors[graded])
    errors[Level.UNSEEN_ATOM] = np.fmax(errors[Level.UNSEEN_ATOM], errors[Level.EXTRAPOLATED])
    return np.nan_to_num(errors, nan=whole)


def _standard_error(misses: np.ndarray) -> float:
    """The RMSE, or more where tails are so heavy that ±Z95 of it would not cover 95 %."""
    if len(misses) < FEWEST_FOR_ERROR:
        return np.nan
    return float(max(np.sqrt(np.mean(misses**2)), np.quantile(np.abs(misses), 0.95) / Z95, LEAST_ERROR))

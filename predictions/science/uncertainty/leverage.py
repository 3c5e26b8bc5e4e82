"""The leverage domain: h = x(XᵀX)⁻¹xᵀ with an intercept, and the warning leverage h* = 3(p + 1)/n."""

from dataclasses import dataclass

import numpy as np

from predictions.science.estimates import Level
from predictions.science.lfer.correlations import LEVERAGE_LIMITS, leverage_levels

COMPOUNDS_PER_TERM = 5
"""Topliss and Costello's rule, as Puzyn et al. 2011 apply it."""

FAR_OFF = 2.0
"""Times the greatest training distance from the model's plane: beyond this, a structure is extrapolated."""


@dataclass(frozen=True)
class Leverage:
    """Leverage in a model's latent variables, or else its descriptors.

    Where there are too many descriptors for h* to mean anything, their leading principal components stand in.
    Leverage is blind to whatever lies off that plane, so the distance from it is judged too.
    """

    n: int
    centre: np.ndarray  # (k,)
    scale: np.ndarray  # (k,)
    to_scores: np.ndarray  # (k, p). The training scores are orthonormal.
    from_scores: np.ndarray  # (p, k)
    farthest: float

    @classmethod
    def of(cls, x: np.ndarray, latent: np.ndarray | None = None) -> "Leverage":
        centre, scale = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        z = (x - centre) / scale
        directions = None if latent is None else latent * scale[:, None]
        scores, lengths, axes = np.linalg.svd(z if directions is None else z @ directions, full_matrices=False)
        terms = int(np.sum(lengths > 1e-7 * lengths.max(initial=0)))
        if LEVERAGE_LIMITS[1] * (terms + 1) > len(x):
            terms = min(terms, max(1, len(x) // COMPOUNDS_PER_TERM))
        scores, to_scores = scores[:, :terms], axes[:terms].T / lengths[:terms]
        off = np.linalg.norm(z - scores @ (scores.T @ z), axis=1)
        to_scores = to_scores if directions is None else directions @ to_scores
        # The floor, in standard deviations, keeps rounding from counting as a distance.
        return cls(len(x), centre, scale, to_scores, scores.T @ z, max(float(off.max()), 0.1))

    @property
    def terms(self) -> int:
        """p + 1."""
        return self.to_scores.shape[1] + 1

    @property
    def warning(self) -> float:
        return LEVERAGE_LIMITS[1] * self.terms / self.n

    def scores(self, x: np.ndarray) -> np.ndarray:
        return (x - self.centre) / self.scale @ self.to_scores

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return 1 / self.n + np.square(self.scores(x)).sum(axis=1)

    def distance(self, x: np.ndarray) -> np.ndarray:
        """From the plane, over that of the farthest training compound."""
        off = (x - self.centre) / self.scale - self.scores(x) @ self.from_scores
        return np.linalg.norm(off, axis=1) / self.farthest

    def levels(self, x: np.ndarray) -> np.ndarray:
        distance = self.distance(x)
        off = np.select([distance > FAR_OFF, distance > 1 + 1e-6], [Level.EXTRAPOLATED, Level.OUT_OF_DOMAIN])
        return np.maximum(leverage_levels(self(x), self.terms / self.n), off).astype(np.int8)

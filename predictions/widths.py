"""Scales a model's own standard errors until ±Z95 of them cover 95 % of its misses, the easy and the hard alike."""

from dataclasses import dataclass

import numpy as np

from predictions.estimates import Z95

COVERAGE = 0.95
STIFFNESS = 30.0
"""The precision of the prior on each slope. It takes some hundreds of misses to move one far."""


@dataclass(frozen=True)
class Widths:
    """The logarithm of the factor is linear in some signs of difficulty, within the range that the fit saw."""

    slopes: np.ndarray
    intercept: float
    least: float
    most: float

    @classmethod
    def fit(cls, errors: np.ndarray, signs: np.ndarray, misses: np.ndarray, weight: float = 1.0) -> "Widths":
        """Slopes by the likelihood of Laplace's distribution, whose tails are heavy; the intercept by the quantile.

        `weight` is what a miss is worth: less than 1 if they are not independent.
        """
        ratios = np.abs(misses) / errors
        ratios = ratios.clip(1e-3, max(1e-3, 2 * np.quantile(ratios, 0.99)))
        terms = np.column_stack([signs - signs.mean(axis=0), np.ones(len(errors))])
        prior = np.diag(np.append(np.full(signs.shape[1], STIFFNESS), 0))
        curvature = weight * terms.T @ terms + prior
        slopes = np.append(np.zeros(signs.shape[1]), np.log(ratios.mean()))
        for _ in range(40):
            gradient = weight * (ratios * np.exp(-terms @ slopes) - 1) @ terms - prior @ slopes
            slopes += np.linalg.solve(curvature, gradient) / 2
        trend = signs @ slopes[:-1]
        least, most = np.quantile(trend, [0.02, 1])
        scores = np.log(ratios) - trend.clip(least, most)
        limit = np.quantile(scores, COVERAGE, method="inverted_cdf")
        return cls(slopes[:-1], float(limit - np.log(Z95)), float(least), float(most))

    def __call__(self, errors: np.ndarray, signs: np.ndarray) -> np.ndarray:
        return errors * np.exp(self.intercept + np.vecdot(signs, self.slopes).clip(self.least, self.most))

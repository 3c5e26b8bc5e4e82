"""Scales a model's standard errors until ±Z95 of them cover 95 % of its residuals, the easy and the hard alike.

The logarithm of the scale is linear in some features of a prediction's difficulty, such as the molecule's size. The
slopes are the most probable under Laplace's distribution, whose heavy tails let no misprint decide them. The intercept
then follows from a quantile, so the coverage does not rest on that distribution.
"""

from dataclasses import dataclass

import numpy as np

from predictions.science.estimates import Z95

COVERAGE = 0.95
SLOPE_DEVIATION = 30.0**-0.5
"""The standard deviation of the usual prior on a slope. It takes some hundreds of residuals to move one far."""
SUREST = 0.05
"""The share of the held-out compounds whose standard error is the least that `fit_bounded` gives any estimate."""
_NEWTON_STEPS = 40


@dataclass(frozen=True)
class IntervalScaler:
    """The factor exp(intercept + difficulty·slopes), held within what the fit saw by whichever limits are given."""

    slopes: np.ndarray
    intercept: float
    least: float | None = None
    most: float | None = None
    """These two limit the sum difficulty·slopes."""
    bounds: np.ndarray | None = None
    """The (2, k) limits of each feature. The first is the logarithm of the model's own error, and past its upper
    limit the factor grows in proportion to that error."""
    floor: float = 0.0
    """The least factor. A training compound is its own nearest neighbour, but is no surer than the surest others."""

    @classmethod
    def fit(
        cls, errors: np.ndarray, difficulty: np.ndarray, residuals: np.ndarray, weight: float = 1.0
    ) -> "IntervalScaler":
        """Fit a factor for (n,) standard errors that are roughly right, from (n, k) features and held-out residuals.

        `weight` is what one residual is worth: less than 1 if they are not independent.
        """
        ratios = _tamed(residuals / errors)
        count = difficulty.shape[1]
        slopes = _slopes(ratios, difficulty, np.zeros(count), np.full(count, SLOPE_DEVIATION), weight)
        trend = difficulty @ slopes
        least, most = np.quantile(trend, [0.02, 1])
        limit = np.quantile(np.log(ratios) - trend.clip(least, most), COVERAGE, method="inverted_cdf")
        return cls(slopes, float(limit - np.log(Z95)), float(least), float(most))

    @classmethod
    def fit_bounded(cls, difficulty: np.ndarray, residuals: np.ndarray, priors: np.ndarray) -> "IntervalScaler":
        """Fit the standard error itself, from as few as ten compounds.

        `residuals` is (trials, n), for the same n compounds held out in several ways, and the intervals cover those of
        every trial. `difficulty` is (trials·n, k), and `priors` holds the (k, 2) mean and deviation of each slope.
        """
        slopes = _slopes(_tamed(residuals.ravel()), difficulty, priors[:, 0], priors[:, 1], weight=1 / len(residuals))
        shape = np.exp(difficulty @ slopes)
        scale = max(map(error_scale, residuals / shape.reshape(residuals.shape)))
        bounds = np.array([difficulty.min(axis=0), difficulty.max(axis=0)])
        return cls(slopes, float(np.log(scale)), bounds=bounds, floor=float(scale * np.quantile(shape, SUREST)))

    def __call__(self, difficulty: np.ndarray) -> np.ndarray:
        """Return the (n,) factors for (n, k) features."""
        beyond = np.zeros(len(difficulty))
        if self.bounds is not None:
            beyond, difficulty = (difficulty[:, 0] - self.bounds[1, 0]).clip(0), difficulty.clip(*self.bounds)
        trend = np.vecdot(difficulty, self.slopes).clip(self.least, self.most)
        return np.exp(self.intercept + trend + beyond).clip(self.floor)


def error_scale(residuals: np.ndarray) -> float:
    """Return the standard error whose ±Z95 covers 95 % of new residuals like these, which are of unseen compounds.

    It is the wider of the conformal interval, which holds for any distribution, and Student's, which is steadier
    with few compounds.
    """
    from scipy.special import stdtrit

    sizes = np.sort(np.abs(residuals))
    conformal = sizes[min(int(np.ceil(COVERAGE * (len(sizes) + 1))), len(sizes)) - 1]
    return float(max(conformal, stdtrit(len(sizes), 0.975) * np.sqrt(np.mean(sizes**2))) / Z95)


def _tamed(ratios: np.ndarray) -> np.ndarray:
    """Return the sizes, with none at zero and none far beyond the 99th percentile."""
    sizes = np.abs(ratios)
    return sizes.clip(1e-3, max(1e-3, 2 * np.quantile(sizes, 0.99)))


def _slopes(
    sizes: np.ndarray, difficulty: np.ndarray, means: np.ndarray, deviations: np.ndarray, weight: float
) -> np.ndarray:
    """Return the most probable slopes under normal priors, by damped steps of Fisher scoring."""
    terms = np.column_stack([difficulty - difficulty.mean(axis=0), np.ones(len(sizes))])
    precision, centre = np.diag(np.append(deviations**-2.0, 0)), np.append(means, 0)
    curvature = weight * terms.T @ terms + precision
    point = np.append(means, np.log(np.mean(sizes * np.exp(-terms @ centre))))
    for _ in range(_NEWTON_STEPS):
        gradient = weight * (sizes * np.exp(-terms @ point) - 1) @ terms - precision @ (point - centre)
        point += np.linalg.solve(curvature, gradient) / 2
    return point[:-1]

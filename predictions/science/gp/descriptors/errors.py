"""From a process's uncertainty to a standard error and a level, as calibrated on molecules that were left out."""

import msgspec
import numpy as np

from predictions.science.estimates import Z95, Level
from predictions.science.features.graph.features import Features
from predictions.science.gp.descriptors.covariance import complexity
from predictions.science.gp.descriptors.process import DescriptorPosterior
from predictions.science.gp.descriptors.zeros import NEVER_NEGATIVE, bounded, is_zero
from predictions.science.gp.numerics import LEAST_NOISE
from predictions.science.uncertainty.calibration import COVERAGE, IntervalScaler

LEVEL_LIMITS = (1.25, 2.5)
"""Where levels 1 and 2 begin: the standard error, in multiples of the descriptor's leave-one-out RMSE."""
LEAST_ERROR = LEAST_NOISE**0.5
FEWEST_NOT_ZERO = 50


class ErrorScale(msgspec.Struct, frozen=True):
    descriptor: str
    weights: np.ndarray
    """The weight of each part of a posterior's `uncertainty` in its variance."""
    scaler: IntervalScaler = msgspec.field(name="widths")
    error_of_zero: float
    rmse: float
    spread: float
    """The descriptor's standard deviation among the training molecules: all that is known for a new element."""
    most_atoms: float

    @classmethod
    def calibrated(
        cls,
        descriptor: str,
        features: Features,
        values: np.ndarray,
        left_out: DescriptorPosterior,
        variances: np.ndarray,
    ) -> "ErrorScale":
        from scipy.optimize import nnls

        misses, zero = np.abs(bounded(descriptor, left_out.values, features) - values), is_zero(descriptor, features)
        weights = nnls(left_out.uncertainty / variances[:, None], np.ones(len(values)))[0]
        weights[0] = max(weights[0], 1.0)  # No estimate is nearer to a measured value than that value's own noise.
        judged = ~zero if (~zero).sum() >= FEWEST_NOT_ZERO else np.ones(len(zero), bool)
        errors = np.sqrt(left_out.uncertainty @ weights)
        difficulty = _difficulty(left_out, features, errors)
        return cls(
            descriptor,
            weights,
            IntervalScaler.fit(errors[judged], difficulty[judged], misses[judged].clip(LEAST_ERROR / 2)),
            error_of_zero=max(LEAST_ERROR, float(np.quantile(misses[zero], COVERAGE)) / Z95 if zero.any() else 0),
            rmse=max(LEAST_ERROR, float(np.sqrt(np.mean(misses[judged] ** 2)))),
            spread=float(values.std()),
            most_atoms=float(features["atoms"].max()),
        )

    def judge(self, prediction: DescriptorPosterior, features: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Values, standard errors and levels."""
        zero = is_zero(self.descriptor, features)
        errors = np.sqrt(np.vecdot(prediction.uncertainty, self.weights))
        errors = np.where(zero, self.error_of_zero, errors * self.scaler(_difficulty(prediction, features, errors)))
        errors = np.hypot(errors.clip(LEAST_ERROR), self.spread * (prediction.novelty == Level.UNSEEN_ATOM))
        levels = np.maximum(np.digitize(errors, self.rmse * np.array(LEVEL_LIMITS)), prediction.novelty)
        levels = np.maximum(levels, Level.EXTRAPOLATED * (~zero & (features["atoms"] > self.most_atoms)))
        if self.descriptor in NEVER_NEGATIVE:
            impossible = ~zero & (prediction.values < -Z95 * errors) & (levels != Level.UNSEEN_ATOM)
            levels[impossible] = Level.AT_BOUND
        return bounded(self.descriptor, prediction.values, features), errors, levels


def _difficulty(prediction: DescriptorPosterior, features: Features, errors: np.ndarray) -> np.ndarray:
    """Return the (n, k) features that may tell a larger residual from a smaller one."""
    shares = np.log(prediction.uncertainty[:, 1:] / errors[:, None] ** 2 + 0.05)
    return np.column_stack([np.log(errors), shares, complexity(features)[:, 1:]])

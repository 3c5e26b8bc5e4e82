"""Keeps a few gross errors from bending the model of a small table."""

import numpy as np

from predictions.science.gp.numerics import Precision

LIMIT = 3.0
"""A value is tempered if it lies more than so many standard deviations from what the others predict."""
LEAST_SCALE = 0.3
"""However well most values agree, a residual's standard deviation is at least this share of the process's own."""
DEVIATIONS_PER_MEDIAN = 1.4826
"""A normal distribution's standard deviation, over its median absolute deviation."""
ROUNDS = 3


def tempered(values: np.ndarray, precision: Precision) -> np.ndarray:
    """Return the (n,) values, with each outlier drawn towards what a process of that precision predicts from the rest.

    A leave-one-out residual of z > LIMIT standard deviations shrinks to LIMIT²/z, so the wilder a value is, the less
    it counts. A compound unlike the others has a wide deviation, and keeps its value. Each round predicts from the
    last one's values, which clears the neighbours of an outlier.
    """
    kept = values
    for _ in range(ROUNDS):
        misses, variances = precision.leave_one_out(precision.weights(kept))
        residuals = misses + values - kept
        sizes = np.abs(residuals) / np.sqrt(variances)
        limit = LIMIT * max(DEVIATIONS_PER_MEDIAN * float(np.median(sizes)), LEAST_SCALE)
        kept = values - residuals * (1 - (limit / sizes.clip(limit)) ** 2)
    return kept

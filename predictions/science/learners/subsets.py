"""What the searches for a few good descriptors share. Columns and values are centred."""

from collections.abc import Sequence

import numpy as np

from predictions.science.uncertainty.leverage import COMPOUNDS_PER_TERM

WORTHWHILE = 0.2
"""Toots et al. 2022, section 4.3: another descriptor must remove this share of the squared error."""

INNER_FOLDS = 10


def sizes(most: int, z: np.ndarray, pinned: Sequence[int]) -> range:
    """The numbers of descriptors to try: at least the pins, and at most one for every five compounds."""
    least = max(1, len(pinned))
    return range(least, max(least, min(most, z.shape[1], len(z) // COMPOUNDS_PER_TERM)) + 1)


def is_worthwhile(error: float, error_with_one_more: float) -> bool:
    return error > 1e-12 and error_with_one_more <= (1 - WORTHWHILE) * error


def unexplained(target: np.ndarray, by: np.ndarray) -> np.ndarray:
    """What least squares on the columns `by` leaves of a vector, or of each column of a matrix."""
    return target - by @ np.linalg.lstsq(by, target)[0]


def errors_with_each(z: np.ndarray, y: np.ndarray, fixed: Sequence[int]) -> np.ndarray:
    """The sum of squared residuals when each column joins the fixed ones. Infinite if it adds nothing new."""
    basis = np.linalg.qr(z[:, list(fixed)])[0]
    left = y - basis @ (basis.T @ y)
    lengths = np.einsum("ij,ij->j", z, z) - np.square(basis.T @ z).sum(axis=0)
    new = lengths > 1e-8 * len(z)
    return np.where(new, left @ left - np.square(left @ z) / np.where(new, lengths, 1), np.inf)

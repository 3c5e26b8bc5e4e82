"""Fits one descriptor's Gaussian process, and leaves each molecule out in closed form."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from predictions.qspr.kernel.covariance import Kernel, as_targets, distances, linear_terms, matern
from predictions.qspr.kernel.features import Features
from predictions.qspr.kernel.fragments import family
from predictions.qspr.kernel.process import ROWS_IN_CACHE, Prediction, Process

COMMON = 0.04
"""A fragment that more than this share of the molecules have is quicker in a dense product than in a sparse one."""


def regress(kernel: Kernel, features: Features, values: np.ndarray) -> tuple[Process, Prediction, np.ndarray]:
    """The process; each molecule as the process fitted on all the others predicts it; and its exact variance."""
    scales, fragments, linear = kernel.scales(features), features.fragments, linear_terms(features)
    vocabulary, columns, frequencies = np.unique(fragments.keys, return_inverse=True, return_counts=True)
    spread = np.exp(np.array(kernel.families) / 2)[family(vocabulary)]
    entries = fragments.counts * spread[columns] * scales.fragments[fragments.molecule]
    counts = sparse.csr_array((entries, (fragments.molecule, columns)))
    common = frequencies > COMMON * len(values)
    dense = np.hstack([linear * np.exp(np.array(kernel.slopes) / 2), counts[:, common].toarray()])

    # LAPACK reads only the lower triangle of the transpose, which is the upper triangle of `matrix`.
    rare = counts[:, ~common]
    matrix = (rare @ rare.T).toarray(order="C")
    blas.dsyrk(1.0, dense.T, beta=1.0, c=matrix.T, trans=1, lower=1, overwrite_c=1)
    nearest = _add_smooth_part(matrix, kernel.positions(features.hundredths), scales.smooth)
    matrix[np.diag_indices_from(matrix)] += scales.noise
    factor, failed = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
    weights = lapack.dpotrs(factor, values, lower=1)[0]
    inverse = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0].T
    variances = 1 / np.vecdot(inverse, inverse)

    process = Process(
        kernel,
        features.hundredths,
        pulls=weights * scales.smooth,
        slopes=weights @ linear * np.exp(kernel.slopes),
        vocabulary=vocabulary,
        frequencies=frequencies,
        contributions=weights @ counts * spread,
    )
    left_out = Prediction.of(values - weights * variances, kernel, features, nearest, frequencies[columns] - 1)
    return process, left_out, variances


def _add_smooth_part(matrix: np.ndarray, positions: np.ndarray, amplitudes: np.ndarray) -> np.ndarray:
    """Adds to the upper triangle. Returns each molecule's distance from the nearest other one."""
    targets, nearest = as_targets(positions), np.empty(len(matrix))
    for start in range(0, len(matrix), ROWS_IN_CACHE):
        rows = slice(start, start + ROWS_IN_CACHE)
        distance = distances(positions[rows], targets)
        matrix[rows, start:] += matern(distance[:, start:]) * amplitudes[start:] * amplitudes[rows, None]
        np.fill_diagonal(distance[:, start:], np.inf)
        nearest[rows] = distance.min(axis=1)
    return nearest

"""Fits one quantity's Gaussian process, and leaves each molecule out in closed form."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from predictions.qspr.kernel.covariance import Kernel, Likeness, as_targets, distances, falloff, linear_terms
from predictions.qspr.kernel.features import Features
from predictions.qspr.kernel.fragments import family
from predictions.qspr.kernel.process import ROWS_IN_CACHE, Experts, Prediction, Process, functionality

COMMON = 0.04
"""A fragment that more than this share of the molecules have is quicker in a dense product than in a sparse one."""
OUTLYING = 2.5
"""Standard errors. A value further from its left-out estimate is given as much noise as it takes to explain it."""
MOST_FOR_ONE, SHARE = 7000, 5000
"""Above the first number of molecules, each process takes the second, so that time grows in step with the data."""


def regress(kernel: Kernel, features: Features, values: np.ndarray) -> tuple[Process, Prediction, np.ndarray]:
    """The process; each molecule as the others predict it, with outliers not yet tamed; and its exact variance."""
    fragments, linear = features.fragments, linear_terms(features)
    vocabulary, columns, frequencies = np.unique(fragments.keys, return_inverse=True, return_counts=True)
    spread = np.exp(np.array(kernel.families) / 2)[family(vocabulary)]
    counts = sparse.csr_array((fragments.counts * spread[columns], (fragments.molecule, columns)))
    common = frequencies > COMMON * len(values)
    dense = np.hstack([linear * np.exp(np.array(kernel.slopes) / 2), counts[:, common].toarray()])

    # LAPACK reads only the lower triangle of the transpose, which is the upper triangle of `matrix`.
    rare = counts[:, ~common]
    matrix = (rare @ rare.T).toarray(order="C")
    blas.dsyrk(1.0, dense.T, beta=1.0, c=matrix.T, trans=1, lower=1, overwrite_c=1)
    closest = _add_smooth_parts(matrix, kernel, features)
    matrix[np.diag_indices_from(matrix)] += kernel.noises(features)
    factor, failed = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
    weights = lapack.dpotrs(factor, values, lower=1)[0]
    root = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0].T
    variances = 1 / np.vecdot(root, root)
    misses = weights * variances

    # Woodbury's identity adds the outliers' noise with no second factorisation.
    excess = misses**2 - OUTLYING**2 * variances
    outliers = np.flatnonzero(excess > 0)
    block = root[outliers] @ root[outliers].T + np.diag(1 / excess[outliers])
    weights -= root @ (np.linalg.solve(block, weights[outliers]) @ root[outliers])

    process = Process(
        kernel,
        features.hundredths,
        fragments.sketches,
        weights,
        slopes=weights @ linear * np.exp(kernel.slopes),
        vocabulary=vocabulary,
        frequencies=frequencies,
        contributions=weights @ counts * spread,
    )
    return process, Prediction.of(values - misses, kernel, features, closest, frequencies[columns] - 1), variances


def regress_any_number(
    kernel: Kernel, features: Features, values: np.ndarray
) -> tuple[Experts, Prediction, np.ndarray]:
    """As `regress`. Each process answers for a stretch of `functionality`, and learns from in and around it."""
    count, position = len(values), functionality(features)
    order = np.argsort(position, kind="stable")
    width = count if count <= MOST_FOR_ONE else SHARE
    cuts = np.linspace(0, count, -(-count // width) + 1).astype(int)
    fits, own = [], np.empty(count, int)
    for number, (first, end) in enumerate(pairwise(cuts)):
        start = np.clip((first + end - width) // 2, 0, count - width)
        members = np.sort(order[start : start + width])
        fits.append(regress(kernel, features.take(members), values[members]))
        own[order[first:end]] = number * width + np.searchsorted(members, order[first:end])
    processes, predictions, variances = zip(*fits, strict=True)
    experts = Experts(processes, position[order[cuts[1:-1]]])
    return experts, Prediction.joined(predictions, own), np.concatenate(variances)[own]


def _add_smooth_parts(matrix: np.ndarray, kernel: Kernel, features: Features) -> np.ndarray:
    """Adds to the upper triangle. Returns each molecule's highest `falloff` and likeness to another."""
    hundredths, sketches = features.hundredths, features.fragments.sketches
    positions, likeness = kernel.positions(hundredths), Likeness(hundredths, sketches)
    targets, closest = as_targets(positions), np.zeros((2, len(matrix)))
    for start in range(0, len(matrix), ROWS_IN_CACHE):
        rows = slice(start, start + ROWS_IN_CACHE)
        parts = falloff(distances(positions[rows], targets[:, start:])), likeness.within(rows)
        matrix[rows, start:] += np.multiply(parts[0] + parts[1], kernel.variance, dtype=float)
        for highest, part in zip(closest, parts, strict=True):
            np.fill_diagonal(part, 0)
            highest[rows] = np.maximum(highest[rows], part.max(axis=1))
            highest[start:] = np.maximum(highest[start:], part.max(axis=0))
    return closest

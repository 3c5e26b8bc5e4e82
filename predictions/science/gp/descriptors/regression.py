"""Fits one quantity's Gaussian process, and leaves each molecule out in closed form."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from predictions.science.features.graph.features import Features
from predictions.science.features.graph.fragments import family
from predictions.science.gp.descriptors.covariance import DescriptorKernel, Likeness, falloff, linear_terms
from predictions.science.gp.descriptors.process import (
    ROWS_IN_CACHE,
    DescriptorPosterior,
    DescriptorProcess,
    Experts,
    functionality,
)
from predictions.science.gp.numerics import Precision, as_targets, cholesky, distances, solve

COMMON = 0.04
"""A fragment that more than this share of the molecules have is quicker in a dense product than in a sparse one."""
OUTLYING = 2.5
"""Standard errors. A value further from its left-out estimate is given as much noise as it takes to explain it."""
MOST_FOR_ONE = 7000
"""More molecules than this are shared among several processes, so that time grows in step with the data."""
SHARE = 5000
"""How many molecules each of several processes is fitted on."""
SCREENING_SHARE = 3600


def regress(
    kernel: DescriptorKernel, features: Features, values: np.ndarray, screening: bool = False
) -> tuple[DescriptorProcess, DescriptorPosterior, np.ndarray]:
    """Fit one process to the (n,) values.

    Returns the process, each molecule's leave-one-out prediction before outliers are given more noise, and the exact
    (n,) variances of those predictions. With `screening`, the predictions are those after it, so that a gross error
    casts no doubt on its neighbours.
    """
    fragments, linear = features.fragments, linear_terms(features)
    vocabulary, columns, frequencies = np.unique(fragments.keys, return_inverse=True, return_counts=True)
    spread = np.exp(np.array(kernel.families) / 2)[family(vocabulary)]
    counts = sparse.csr_array((fragments.counts * spread[columns], (fragments.molecule, columns)))
    common = frequencies > COMMON * len(values)
    dense = np.hstack([linear * np.exp(np.array(kernel.slopes) / 2), counts[:, common].toarray()])

    # Only the upper triangle of `matrix` is filled, which is all that `cholesky` reads.
    rare = counts[:, ~common]
    matrix = (rare @ rare.T).toarray(order="C")
    blas.dsyrk(1.0, dense.T, beta=1.0, c=matrix.T, trans=1, lower=1, overwrite_c=1)
    closest = _add_smooth_parts(matrix, kernel, features)
    matrix[np.diag_indices_from(matrix)] += kernel.noises(features)
    factor = cholesky(matrix)
    weights = solve(factor, values)
    precision = Precision.from_factor(factor)
    misses, variances = precision.leave_one_out(weights)

    # Woodbury's identity adds the outliers' noise with no second factorisation.
    excess = misses**2 - OUTLYING**2 * variances
    outliers = np.flatnonzero(excess > 0)
    block = precision.block(outliers) + np.diag(1 / excess[outliers])
    weights -= precision.root @ (np.linalg.solve(block, weights[outliers]) @ precision.root[outliers])
    if screening:
        across = precision.root[outliers] @ precision.root.T
        misses = weights / (1 / variances - (across * np.linalg.solve(block, across)).sum(axis=0))

    process = DescriptorProcess(
        kernel,
        features.profile_x100,
        fragments.sketches,
        weights,
        slopes=weights @ linear * np.exp(kernel.slopes),
        vocabulary=vocabulary,
        frequencies=frequencies,
        contributions=weights @ counts * spread,
    )
    return (
        process,
        DescriptorPosterior.of(values - misses, kernel, features, closest, frequencies[columns] - 1),
        variances,
    )


def regress_any_number(
    kernel: DescriptorKernel, features: Features, values: np.ndarray, screening: bool = False
) -> tuple[Experts, DescriptorPosterior, np.ndarray]:
    """As `regress`. Each process answers for a stretch of `functionality`, and learns from in and around it."""
    count, position = len(values), functionality(features)
    order = np.argsort(position, kind="stable")
    width = min(count, SCREENING_SHARE) if screening else count if count <= MOST_FOR_ONE else SHARE
    cuts = np.linspace(0, count, -(-count // width) + 1).astype(int)
    fits, own = [], np.empty(count, int)
    for number, (first, end) in enumerate(pairwise(cuts)):
        start = np.clip((first + end - width) // 2, 0, count - width)
        members = np.sort(order[start : start + width])
        fits.append(regress(kernel, features.take(members), values[members], screening))
        own[order[first:end]] = number * width + np.searchsorted(members, order[first:end])
    processes, predictions, variances = zip(*fits, strict=True)
    experts = Experts(processes, position[order[cuts[1:-1]]])
    return experts, DescriptorPosterior.joined(predictions, own), np.concatenate(variances)[own]


def _add_smooth_parts(matrix: np.ndarray, kernel: DescriptorKernel, features: Features) -> np.ndarray:
    """Adds to the upper triangle. Returns each molecule's highest `falloff` and likeness to another."""
    profile_x100, sketches = features.profile_x100, features.fragments.sketches
    positions, likeness = kernel.positions(profile_x100), Likeness(profile_x100, sketches)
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

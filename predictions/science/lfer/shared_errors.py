"""How the errors of several log K hang together, so that what they share cancels in a ratio."""

from collections.abc import Sequence

import numpy as np

from curation.domain.abraham import COEFFICIENTS
from predictions.science.lfer.cycles import Leg, net_coefficients
from predictions.science.lfer.equations import Equation


def incidence(paths: Sequence[Sequence[Leg]]) -> tuple[np.ndarray, list[Equation]]:
    """The m equations of k paths, and the (k, m) signs with which each path takes each."""
    equations = {_identity(leg): leg.system.equation for path in paths for leg in path}
    columns = {identity: column for column, identity in enumerate(equations)}
    signs = np.zeros((len(paths), len(equations)))
    for row, path in enumerate(paths):
        for leg in path:
            signs[row, columns[_identity(leg)]] += leg.sign
    return signs, list(equations.values())


def correlation(paths: Sequence[Sequence[Leg]], descriptors: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The (k, k) correlation of one solute's log K along k paths. An empty path is independent of the others.

    Paths share the errors of the solute's (6,) descriptors, which have this (6, 6) covariance, and those of any
    equation that they both take.
    """
    signs, equations = incidence(paths)
    own = np.array([equation.variance(descriptors[None])[0] for equation in equations])
    slopes = np.array([net_coefficients(path)[:-1] for path in paths])
    joint = slopes @ covariance @ slopes.T + (signs * own) @ signs.T
    errors = np.sqrt(np.diag(joint)).clip(1e-12)
    correlations = joint / np.outer(errors, errors)
    np.fill_diagonal(correlations, 1)
    return correlations


def _identity(leg: Leg) -> tuple[str, str, int, float | None]:
    system = leg.system
    return system.solvent, system.against, system.record_id, system.equation.temperature


def summed_covariance(legs: Sequence[Leg]) -> np.ndarray:
    """The (7, 7) covariance of the net coefficients."""
    return sum((leg.system.equation.covariance for leg in legs), np.zeros((len(COEFFICIENTS),) * 2))

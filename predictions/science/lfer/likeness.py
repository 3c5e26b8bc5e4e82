"""How far one solvent is from another, in the log K that they give the same solutes."""

from collections.abc import Sequence

import numpy as np

from curation.domain.abraham import COEFFICIENTS
from predictions.science.lfer.cycles import Leg, net_coefficients
from predictions.science.lfer.equations import design_matrix
from predictions.science.lfer.equilibrium import draws
from predictions.science.lfer.shared_errors import summed_covariance


def distances(paths: Sequence[Sequence[Leg]], solutes: np.ndarray) -> np.ndarray:
    """The root of the expected mean square of log K along each path, over (m, 6) solutes.

    The coefficients' errors add to it, so that a poorly known solvent cannot come nearest by luck.
    """
    moments, size = _moments(solutes), len(COEFFICIENTS)
    slopes = np.array([net_coefficients(path) for path in paths]).reshape(-1, size)
    covariances = np.array([summed_covariance(path) for path in paths]).reshape(-1, size, size)
    return np.sqrt(((slopes @ moments) * slopes).sum(axis=1) + (covariances * moments).sum(axis=(1, 2)))


def distance_draws(path: Sequence[Leg], solutes: np.ndarray) -> np.ndarray:
    """What the distance could be, given the coefficients' errors."""
    slopes = draws(net_coefficients(path), summed_covariance(path), count=1000)
    return np.sqrt(((slopes @ _moments(solutes)) * slopes).sum(axis=1))


def _moments(solutes: np.ndarray) -> np.ndarray:
    factors = design_matrix(solutes)
    return factors.T @ factors / len(factors)

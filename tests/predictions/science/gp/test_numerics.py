import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import Matern

from predictions.science.gp.numerics import Precision, as_targets, cholesky, distances, matern, solve

POSITIONS = np.random.default_rng(0).normal(size=(12, 3))
VALUES = POSITIONS.sum(axis=1)
COVARIANCE = Matern(np.sqrt(3), nu=1.5)(POSITIONS) + 0.1 * np.eye(12)


def residuals_by_refitting(held):
    rest = np.setdiff1d(range(12), held)
    return VALUES[held] - COVARIANCE[np.ix_(held, rest)] @ np.linalg.solve(COVARIANCE[np.ix_(rest, rest)], VALUES[rest])


def test_distances_and_correlations_are_those_of_scipy_and_scikit_learn():
    apart = distances(POSITIONS[:5], as_targets(POSITIONS))
    assert apart == pytest.approx(cdist(POSITIONS[:5], POSITIONS), abs=1e-7)
    assert matern(apart.copy()) == pytest.approx(Matern(np.sqrt(3), nu=1.5)(POSITIONS[:5], POSITIONS))
    assert matern(apart, smoothness=0) == pytest.approx(Matern(1, nu=0.5)(POSITIONS[:5], POSITIONS), abs=1e-7)


@pytest.mark.parametrize("invert", [Precision.of, lambda matrix: Precision.from_factor(cholesky(np.triu(matrix)))])
def test_leaving_out_in_closed_form_is_the_same_as_refitting(invert):
    precision = invert(COVARIANCE)
    weights = precision.weights(VALUES)
    assert precision.leave_one_out(weights)[0] == pytest.approx([residuals_by_refitting([i])[0] for i in range(12)])
    assert precision.leave_out(weights, [2, 7]) == pytest.approx(residuals_by_refitting([2, 7]))


def test_one_factor_serves_the_leading_rows_too():
    weights = solve(cholesky(COVARIANCE.copy()), VALUES, first=8)
    assert weights == pytest.approx([*np.linalg.solve(COVARIANCE[:8, :8], VALUES[:8]), 0, 0, 0, 0])


@pytest.mark.parametrize("factorise", [cholesky, Precision.of])
def test_a_matrix_that_is_no_covariance_is_refused(factorise):
    with pytest.raises(np.linalg.LinAlgError):
        factorise(np.array([[1.0, 2.0], [2.0, 1.0]]))

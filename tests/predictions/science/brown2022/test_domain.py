import numpy as np
import pytest

from predictions.science.brown2022.domain import FragmentDomain, errors_by_level

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.5, (200, 12)) + np.eye(200, 12, dtype=int)
RESIDUALS = RNG.normal(0, 0.1, 200)
DOMAIN = FragmentDomain.of(COUNTS, RESIDUALS, np.zeros(0, dtype=np.uint64), has_intercept=False)


def test_leverage_is_the_diagonal_of_the_hat_matrix():
    assert DOMAIN.leverage(COUNTS) == pytest.approx(np.diag(COUNTS @ np.linalg.pinv(COUNTS)), rel=0.005)


def test_breaking_a_relation_that_always_held_in_training_is_a_finite_extrapolation():
    domain = FragmentDomain.of(COUNTS[:, [0, 1, 1]], RESIDUALS, DOMAIN.atom_types, has_intercept=False)
    kept, broken = domain.leverage(np.array([[1, 1, 1], [1, 1, 0]]))
    assert kept < 0.1
    assert 1 < broken < 10


def test_the_similarity_score_against_brute_force():
    query = np.array([1, 0, 2, 0, 0, 1, 0, 0, 0, 0, 1, 0])
    pairs = [
        (np.sum((query > 0) & (row > 0)) / np.sum((query > 0) | (row > 0)), fit / 100)
        for row, fit in zip(DOMAIN.counts, DOMAIN.fits.tolist(), strict=True)
    ]
    nearest = sorted(pairs, key=lambda pair: (-pair[0], pair[1]))[:5]
    assert DOMAIN.similarity(query[None]) == pytest.approx(np.prod(nearest) ** (1 / 5), abs=1e-4)


def test_badly_fitted_neighbours_lower_the_score():
    worse = FragmentDomain.of(COUNTS, RESIDUALS + 2 * (np.arange(200) == 0), DOMAIN.atom_types, has_intercept=False)
    assert worse.similarity(COUNTS[:1]) < DOMAIN.similarity(COUNTS[:1])


def test_extrapolation_and_no_fragments_have_their_own_levels():
    assert DOMAIN.levels(np.array([COUNTS[0] * 30, COUNTS[0] * 0])).tolist() == [3, 4]
    assert np.mean(DOMAIN.levels(COUNTS) < 2) > 0.8


def test_a_missing_level_borrows_its_error():
    levels, misses = np.repeat([0, 2], 10), np.repeat([0.1, 0.3], 10)
    assert errors_by_level(levels, misses) == pytest.approx([0.1, 0.2, 0.3, 0.45, np.sqrt(0.05), 0.45])


def test_errors_never_fall_with_the_level_or_reach_zero():
    levels, misses = np.repeat([0, 1, 4], 10), np.repeat([0.2, 0.1, 0], 10)
    errors = errors_by_level(levels, misses)
    assert errors[1] == pytest.approx(0.2)
    assert errors[4] > 0

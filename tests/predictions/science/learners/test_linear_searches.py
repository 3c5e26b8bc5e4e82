from itertools import combinations

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, OrthogonalMatchingPursuit
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

from predictions.science.learners.base import Unsuited
from predictions.science.learners.ga_pls import CrossValidatedPLS, GeneticPLS
from predictions.science.learners.linear import LeastSquares
from predictions.science.learners.matching_pursuit import MatchingPursuit
from predictions.science.learners.optimal_descriptor import OptimalDescriptor
from predictions.science.learners.replacement import ReplacementMethod
from predictions.science.validation.splits import rank_folds
from tests.predictions.science.learners.problems import correlated, squared_error


def test_leave_one_out_equals_refitting():
    x, y = correlated(0)
    expected = cross_val_predict(LinearRegression(), scale(x), y, cv=LeaveOneOut())
    assert LeastSquares().fit(x, y).leave_one_out(x, y) == pytest.approx(expected)


def test_least_squares_refuses_more_coefficients_than_the_compounds_can_fix():
    with pytest.raises(Unsuited, match="10 compounds cannot fix 12 coefficients"):
        LeastSquares().fit(*correlated(0, rows=10))


@pytest.mark.parametrize("seed", range(6))
def test_replacement_finds_the_exhaustive_optimum_of_every_size(seed):
    x, y = correlated(seed, rows=30)
    for size, found in enumerate(ReplacementMethod(most_terms=4).fit(x, y).best_, 1):
        assert found.columns == min(combinations(range(12), size), key=lambda columns: squared_error(x, y, columns))


def test_replacement_finds_the_best_company_for_a_pin():
    x, y = correlated(1)
    best = min(combinations(range(1, 12), 2), key=lambda columns: squared_error(x, y, (0, *columns)))
    assert tuple(ReplacementMethod(terms=3).fit(x, y, pinned=[0]).columns_) == (0, *best)


def test_replacement_stops_at_the_true_size_in_a_large_pool():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 500))
    y = x[:, [3, 200, 411]] @ [1, -1, 0.8] + 0.3 * random.normal(size=80)
    assert list(ReplacementMethod().fit(x, y).columns_) == [3, 200, 411]


def test_expulsion_gets_past_a_decoy_that_traps_plain_pursuit():
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 8))
    y = x[:, 1] + x[:, 2] + 0.05 * random.normal(size=60)
    x[:, 0] = y + 0.7 * random.normal(size=60)
    assert OrthogonalMatchingPursuit(n_nonzero_coefs=2).fit(scale(x), y).coef_[0] != 0
    assert sorted(MatchingPursuit().fit(x, y).columns_) == [1, 2]


@pytest.mark.parametrize(("share", "columns"), [(0.1, [0]), (0.4, [0, 1])])
def test_another_descriptor_must_remove_a_fifth_of_the_error(share, columns):
    x = np.linalg.qr(scale(np.random.default_rng(0).normal(size=(200, 4))))[0]
    y = x @ [3, np.sqrt(share), 0, np.sqrt(1 - share)]
    assert list(MatchingPursuit().fit(x[:, :3], y).columns_) == columns


def test_the_fitness_of_a_population_equals_cross_validating_each_pls():
    x, y = correlated(2)
    sets = np.random.default_rng(0).random((4, 12)) < 0.6
    folds = PredefinedSplit(rank_folds(y, 5))
    expected = [
        [np.mean((y - cross_val_predict(PLSRegression(a), x[:, kept], y, cv=folds).ravel()) ** 2) for a in (1, 2, 3)]
        for kept in sets
    ]
    assert CrossValidatedPLS(x, y, 3)(sets) == pytest.approx(np.array(expected))


def test_evolution_finds_the_best_of_all_subsets():
    x, y = correlated(3)
    every = (np.arange(1, 2**12)[:, None] >> np.arange(12) & 1).astype(bool)
    best = every[CrossValidatedPLS(x, y, 5)(every).min(axis=1).argmin()]
    assert list(GeneticPLS().fit(x, y).columns_) == list(np.flatnonzero(best))


def counts():
    random = np.random.default_rng(0)
    x = random.poisson(2, (80, 6)).astype(float)
    x[2:, 5], x[:2, 5] = 0, 1
    return x, x @ [1, 2, -1, 0.5, 0, 3] + 0.1 * random.normal(size=80)


def test_a_long_monte_carlo_search_reaches_least_squares():
    x, y = counts()
    found = OptimalDescriptor(threshold=1, epochs=200).fit(x, y)
    assert found.formula().slopes == pytest.approx(LinearRegression().fit(x, y).coef_, abs=0.02)


def test_a_rare_attribute_weighs_nothing():
    assert 5 in OptimalDescriptor(threshold=2, epochs=5).fit(*counts()).columns_
    assert 5 not in OptimalDescriptor(threshold=3, epochs=5).fit(*counts()).columns_


def test_cross_validation_stops_the_search_early_when_size_alone_explains_the_values():
    random = np.random.default_rng(0)
    x = random.poisson(2, (40, 30)).astype(float)
    assert OptimalDescriptor().fit(x, x.sum(axis=1) + 4 * random.normal(size=40)).epochs_ <= 2
    assert OptimalDescriptor().fit(*counts()).epochs_ > 5

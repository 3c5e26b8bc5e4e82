import numpy as np
import pytest
from scipy.sparse import csr_array

from predictions.science.brown2022.regression import FoldedRegression
from predictions.science.brown2022.selection import COINCIDENT, aicc, select

FOLDS = np.arange(120) % 10


def problem(seed):
    rng = np.random.default_rng(seed)
    columns = rng.poisson(0.6, (24, 120)).astype(float)
    return columns, rng.normal(size=5) @ columns[:5] + rng.normal(0, 0.3, 120)


def refitted(columns, values, terms, ridge):
    """The PRESS and each fold's coefficients, fitted from nothing."""
    factors, press, coefficients = columns[terms].T, 0, []
    for fold in range(10):
        fitted, held = factors[fold != FOLDS], factors[fold == FOLDS]
        gram = fitted.T @ fitted + ridge * np.eye(len(terms))
        coefficients.append(np.linalg.solve(gram, fitted.T @ values[fold != FOLDS]))
        press += np.sum((held @ coefficients[-1] - values[fold == FOLDS]) ** 2)
    return press, np.array(coefficients)


@pytest.mark.parametrize(("seed", "ridge"), [(0, 0.0), (1, 0.0), (2, 3.0), (3, 3.0)])
def test_rank_one_updates_agree_with_brute_force_along_a_random_walk(seed, ridge):
    columns, values = problem(seed)
    rng, fit = np.random.default_rng(seed), FoldedRegression(csr_array(columns), values, FOLDS, ridge)

    def press(terms):
        return refitted(columns, values, terms, ridge)[0]

    for step in range(16):
        if step % 8 == 0:
            fit.offer(np.arange(step // 2, 24))
        free = [column for column in fit.candidates.tolist() if column not in fit.terms]
        if len(fit.terms) > 2 and rng.random() < 0.35:
            fit.remove(rng.choice(fit.terms))
        else:
            fit.add(free.pop(rng.integers(len(free))))
        terms = fit.terms
        assert fit.coefficients == pytest.approx(refitted(columns, values, terms, ridge)[1])
        assert fit.press == pytest.approx(press(terms))
        added = [np.inf if column in terms else press([*terms, column]) for column in fit.candidates]
        assert fit.press_if_added() == pytest.approx(added)
        assert fit.press_if_removed() == pytest.approx([press([t for t in terms if t != gone]) for gone in terms])
        assert fit.press_if_replaced(terms[0], free[0]) == pytest.approx(press([*terms[1:], free[0]]))


def test_a_column_that_some_fold_cannot_fix_is_not_offered_without_a_ridge():
    columns, values = problem(0)
    columns[1], columns[2] = FOLDS == 3, 2 * columns[0]
    fit = FoldedRegression(csr_array(columns), values, FOLDS, ridge=0)
    fit.add(0)
    fit.offer(np.arange(4))
    assert np.isinf(fit.press_if_added()).tolist() == [True, True, True, False]


def test_aicc():
    assert aicc(25.0, terms=3, n=100) == pytest.approx(100 * np.log(0.25) + 6 + 24 / 96)
    assert aicc(25.0, terms=99, n=100) == np.inf


@pytest.mark.parametrize("seed", range(3))
def test_selection_stops_where_no_single_step_helps(seed):
    columns, values = problem(seed)
    fit = FoldedRegression(csr_array(columns), values, FOLDS, ridge=1)
    select(fit, [np.arange(24)])

    def score(terms):
        return aicc(refitted(columns, values, terms, 1)[0], len(terms), 120)

    assert len(fit.terms) >= 4
    assert min(score(sorted({*fit.terms} ^ {column})) for column in range(24)) > score(fit.terms) - 1e-4


def test_a_coincident_fragment_of_a_later_pool_replaces_its_rival():
    columns, _ = problem(0)
    columns[0] *= 3
    columns[23] = columns[0]
    columns[23, :2] += 1
    assert columns[0] @ columns[23] / np.linalg.norm(columns[[0, 23]], axis=1).prod() > COINCIDENT
    fit = FoldedRegression(csr_array(columns), columns[23] + columns[1], FOLDS, ridge=0)
    select(fit, [np.arange(2), np.array([23])])
    assert sorted(fit.terms) == [1, 23]


def test_only_the_active_pool_loses_terms():
    columns, _ = problem(0)
    columns[0] = columns[1] + columns[2] + columns[3]
    values = columns[1] + columns[2] + np.random.default_rng(0).normal(0, 0.01, 120)
    kept = []
    for pools in ([np.arange(3)], [np.arange(1), np.arange(1, 3)]):
        fit = FoldedRegression(csr_array(columns), values, FOLDS, ridge=0)
        select(fit, pools)
        kept.append(sorted(fit.terms))
    assert kept == [[1, 2], [0, 1, 2]]

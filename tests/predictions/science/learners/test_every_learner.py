from functools import cache

import numpy as np
import pytest
from sklearn.base import clone, is_regressor

from predictions.science.formulas import Formula
from predictions.science.learners import learner, learners
from predictions.science.learners.base import Unsuited
from predictions.snapshots import artefacts
from predictions.snapshots.parts import MemoryStore
from tests.predictions.science.learners.problems import correlated

QUICK = {
    "svr": {"grid": 0, "shortlist": 3},
    "networks": {"epochs": 30, "networks": 5},
    "random_forest": {"trees": 10},
    "ga_pls": {"repetitions": 1},
    "optimal_descriptor": {"threshold": 1, "epochs": 30},
}
X, Y = correlated(0, rows=90)
X = X / X.std(axis=0) * np.linspace(0.5, 2, 12)
TRAIN, TEST = slice(60), slice(60, None)

pytestmark = pytest.mark.parametrize("name", learners())


def new(name):
    return learner(name)(**QUICK.get(name, {}))


@cache
def fitted(name):
    return new(name).fit(X[TRAIN], Y[TRAIN], pinned=[9])


def test_it_beats_the_mean_on_new_rows(name):
    assert np.std(Y[TEST] - fitted(name).predict(X[TEST])) < 0.7 * Y[TEST].std()


def test_its_stored_formula_predicts_what_it_does(name):
    estimator, store = fitted(name), MemoryStore()
    formula = artefacts.load(Formula, artefacts.save(estimator.formula(), store)[0], store)
    rows = np.vstack([X] * 6 + [3 * X])  # More than one batch, and beyond the training range.
    assert formula.predict(rows[:, estimator.columns_]) == pytest.approx(estimator.predict(rows), abs=1e-8)


def test_a_clone_fits_the_same_model(name):
    again = clone(fitted(name)).fit(X[TRAIN], Y[TRAIN], pinned=[9])
    assert is_regressor(again)
    assert again.predict(X) == pytest.approx(fitted(name).predict(X), abs=1e-9)


def test_a_pinned_column_stays(name):
    assert 9 in fitted(name).columns_


def test_the_unit_of_the_property_does_not_matter(name):
    scaled = new(name).fit(X[TRAIN], 64 * Y[TRAIN], pinned=[9])
    assert scaled.predict(X) / 64 == pytest.approx(fitted(name).predict(X), abs=1e-4)


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5, 6], [2, 2, 2, 2, 2, 2], [0, 1, 0, 1, 0, 1]])
@pytest.mark.parametrize("copies", [1, 3])
def test_tiny_exact_and_degenerate_problems_give_numbers(name, values, copies):
    x = np.tile(np.arange(6.0)[:, None], copies)
    assert np.isfinite(new(name).fit(x, np.array(values, dtype=float)).predict(x)).all()


def test_settings_are_checked(name):
    kind = learner(name)
    kind.check(kind.defaults())
    with pytest.raises(Unsuited, match="has no setting 'depth'"):
        kind.check({"depth": 3})
    for setting, limits in kind.settings().items():
        for bad in (limits.high + 1, limits.low - 1, "3", True, float("nan")):
            with pytest.raises(Unsuited, match=f"{setting} must be"):
                kind.check({setting: bad})

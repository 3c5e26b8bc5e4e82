from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from predictions.science.estimates import Level
from predictions.science.estimator import TooFewRows
from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.fitted.consensus import Consensus
from predictions.studies.fitting.comparison import compare_scopes
from predictions.studies.fitting.validating import fit_study
from tests.predictions.studies.series import forms, values

ONE_COLUMN = StudyDefinition((), ("a",), learner="linear", folds=4)
GUESSES = pd.DataFrame(values()[:, None] + 0.2 * np.random.default_rng(1).normal(size=(64, 2)), columns=["a", "b"])


@pytest.fixture(scope="module")
def pair():
    return tuple(fit_study(replace(ONE_COLUMN, predicted=(name,)), forms(), values(), extra=GUESSES) for name in "ab")


def test_independent_errors_average_out(pair):
    consensus = Consensus(pair)
    each, mean = [study.estimate(forms(), GUESSES) for study in pair], consensus.estimate(forms(), GUESSES)
    assert mean.values == pytest.approx((each[0].values + each[1].values) / 2)
    assert (mean.errors < 0.85 * (each[0].errors + each[1].errors) / 2).all()
    assert consensus.figures["rmse_cv"] < min(study.figures["rmse_cv"] for study in pair)
    assert (consensus.predicted, consensus.figures["n_test"]) == (("a", "b"), 16)


def test_a_study_listed_twice_narrows_nothing(pair):
    twice = Consensus((pair[0], pair[0])).estimate(forms(), GUESSES)
    assert twice.errors == pytest.approx(pair[0].estimate(forms(), GUESSES).errors)


def test_one_wild_member_takes_the_mean_out_of_the_domain(pair):
    extra = pd.DataFrame({"a": [values().mean()] * 2, "b": [100, values().mean()]})
    levels = Consensus((*[pair[0]] * 9, pair[1])).estimate(["CCO", "CCS"], extra).levels
    assert list(levels[:, 0]) == [Level.EXTRAPOLATED, Level.UNSEEN_ATOM]


@pytest.mark.parametrize(("offset", "verdict"), [(0, "no significant difference"), (1, "the local model is better")])
def test_scopes_are_compared_on_leave_one_out_residuals(offset, verdict):
    local = np.arange(64) % 5 == 0
    y, x = values() + offset * local, GUESSES[["a"]]
    found = compare_scopes(ONE_COLUMN, forms(), y, local, GUESSES)
    wide = cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut())[local]
    narrow = cross_val_predict(LinearRegression(), x[local], y[local], cv=LeaveOneOut())
    assert (found.t, found.p) == pytest.approx(tuple(ttest_rel(abs(y[local] - wide), abs(y[local] - narrow))))
    assert found.verdict == verdict


def test_a_family_too_small_for_a_model_or_with_nothing_outside_it_is_refused():
    with pytest.raises(TooFewRows):
        compare_scopes(ONE_COLUMN, forms(), values(), np.arange(64) < 5, GUESSES)
    with pytest.raises(DefinitionError, match="64 of the 64"):
        compare_scopes(ONE_COLUMN, forms(), values(), np.ones(64), GUESSES)

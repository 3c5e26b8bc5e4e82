from dataclasses import astuple

import numpy as np
import pytest

from predictions.science.uncertainty.calibration import error_scale
from predictions.science.validation.influence import cooks_distance, studentised
from predictions.science.validation.randomisation import scrambled_r2
from predictions.science.validation.statistics import agreement, coverage, golbraikh_tropsha
from tests.predictions.least_squares import by_refitting


def test_agreement_by_hand():
    found = agreement(np.array([1, 2, 3, -2]), np.array([2, 2, 4, -2]))
    assert astuple(found) == pytest.approx((4, 1 - 2 / 14, 0.5**0.5, 0.5, 0.5, 100 / 3, 8 / 8.5))
    assert {"q2_test", "rmse_test"} <= found.figures("test").keys()
    assert "r2_train" in found.figures("train")


def test_what_the_data_do_not_define_is_nan():
    found = agreement(np.zeros(3), np.ones(3))
    assert np.isnan([found.r2, found.aard]).all()


def test_the_criteria_fail_a_model_that_correlates_but_is_off_scale():
    y = np.linspace(1, 5, 20)
    assert golbraikh_tropsha(y, y + 0.1 * np.sin(9 * y), 0.9).met.all()
    assert list(golbraikh_tropsha(y, 1.5 * y, 0.9).met) == [True, True, True, False, True]
    assert list(golbraikh_tropsha(y, 2 + y / 4, 0.4).met) == [False, True, False, True, False]


@pytest.mark.parametrize("count", [8, 30, 300])
@pytest.mark.parametrize("freedom", [4, 1000])
def test_intervals_cover_new_errors_whether_few_or_heavy_tailed(count, freedom):
    random = np.random.default_rng(0)
    covered = [
        coverage(random.standard_t(freedom, 200), error_scale(random.standard_t(freedom, count))) for _ in range(300)
    ]
    assert 0.93 <= np.mean(covered) <= 0.98


def test_influence_equals_refitting():
    random = np.random.default_rng(0)
    peer = by_refitting(random.normal(size=(25, 3)), random.normal(size=25))
    assert studentised(peer.residuals, peer.leverage, 4) == pytest.approx(peer.studentised)
    assert cooks_distance(peer.residuals, peer.leverage, 4) == pytest.approx(peer.cook)


def test_scrambling_equals_refitting_and_has_the_known_mean():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(41, 4)), random.normal(size=41)
    r2 = scrambled_r2(x, y, seed=5)
    shuffles = np.random.default_rng(5).permuted(np.tile(y, (3, 1)), axis=1)
    assert r2[:3] == pytest.approx([by_refitting(x, shuffled).r2 for shuffled in shuffles])
    assert len(r2) == 10_000
    assert r2.mean() == pytest.approx(4 / 40, abs=0.003)

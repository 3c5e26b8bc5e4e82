import numpy as np
import pytest

from predictions.science.estimates import Z95
from predictions.science.uncertainty.calibration import IntervalScaler


def test_new_misses_are_covered_among_the_easy_and_the_hard_alike():
    random = np.random.default_rng(0)
    difficulty, errors = random.uniform(-1, 1, (20_000, 2)), np.ones(20_000)
    misses = random.standard_t(4, 20_000) * np.exp(difficulty[:, 0])
    scaler = IntervalScaler.fit(errors[:5000], difficulty[:5000], misses[:5000])
    covered = np.abs(misses) <= Z95 * errors * scaler(difficulty)
    for part in (difficulty[5000:, 0] < -0.6, difficulty[5000:, 0] > 0.6):
        assert covered[5000:][part].mean() == pytest.approx(0.95, abs=0.015)


def test_a_feature_beyond_those_seen_cannot_shrink_an_interval_further():
    difficulty = np.linspace(0, 1, 1000)[:, None]
    scaler = IntervalScaler.fit(np.ones(1000), difficulty, np.exp(-2 * difficulty[:, 0]))
    edge, beyond = scaler(np.array([[1.0], [50.0]]))
    assert beyond == edge


def test_a_bounded_fit_covers_its_worse_trial_and_grows_with_the_models_own_error_beyond_what_it_saw():
    random = np.random.default_rng(0)
    log_errors = random.uniform(-1, 0, (4000, 1))
    residuals = random.laplace(size=(2, 2000)) * np.exp(log_errors).reshape(2, -1) * [[1], [2]]
    scaler = IntervalScaler.fit_bounded(log_errors, residuals, priors=np.array([[0.8, 0.2]]))
    assert np.mean(np.abs(residuals[1]) <= Z95 * scaler(log_errors[2000:])) == pytest.approx(0.95, abs=0.01)
    edge, beyond = scaler(np.array([[0.0], [np.log(3)]]))
    assert (scaler.slopes[0], beyond / edge) == pytest.approx((1, 3), abs=0.15)

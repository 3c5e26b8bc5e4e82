import numpy as np
import pytest

from predictions.science.lfer import equilibrium


def test_recovery_equals_extracting_one_portion_after_another():
    rng = np.random.default_rng(0)
    for log_k, ratio, repeats in zip(
        rng.uniform(-3, 3, 50), rng.uniform(0.01, 5, 50), rng.integers(1, 6, 50), strict=True
    ):
        left = 1.0
        for _ in range(repeats):
            left -= left * 10**log_k * ratio / (1 + 10**log_k * ratio)
        assert equilibrium.recovery(log_k, ratio, repeats) == pytest.approx(1 - left)


def test_extreme_ratios_neither_overflow_nor_round_to_nothing():
    assert equilibrium.recovery(np.array([-20.0, 400.0]), 1, 1) == pytest.approx([1e-20, 1], rel=1e-9, abs=0)
    assert equilibrium.shares(np.array([0.0, 400.0]), np.ones(2)) == pytest.approx([0, 1])


def test_shares_go_by_ratio_times_amount():
    log_k, amounts = np.array([0.0, 1, -1]), np.array([2, 0.5, 30])
    assert equilibrium.shares(log_k, amounts) == pytest.approx([0.2, 0.5, 0.3])
    assert equilibrium.log_capacity(log_k, amounts) == pytest.approx(1)


def test_draws_have_the_covariance_even_if_it_is_singular():
    covariance = np.array([[4.0, 2], [2, 1]])
    samples = equilibrium.draws(np.array([1.0, -1]), covariance)
    assert samples.mean(axis=0) == pytest.approx([1, -1])
    assert np.cov(samples.T) == pytest.approx(covariance, rel=0.05)

import numpy as np
import pytest

from predictions.science.lfer.planning import UNKNOWN_COEFFICIENT, plan

RNG = np.random.default_rng(0)
SOLUTES = RNG.gamma(1.5, (0.4, 0.4, 0.15, 0.3, 0.7, 3), (60, 6))


def error_after(rows):
    factors = np.column_stack([SOLUTES[:, 1:], np.ones(len(SOLUTES))])
    covariance = np.linalg.inv(factors[rows].T @ factors[rows] / 0.15**2 + np.eye(6) / UNKNOWN_COEFFICIENT**2)
    return np.sqrt(np.mean([row @ covariance @ row for row in factors]))


def test_brute_force_finds_no_exchange_that_helps():
    found = plan(SOLUTES[:0], SOLUTES, SOLUTES, 0.15, 8)
    assert found.errors == pytest.approx([error_after(found.chosen[:end]) for end in range(9)])
    for dropped in found.chosen:
        kept = [row for row in found.chosen if row != dropped]
        assert min(set(range(60)) - set(kept), key=lambda row: error_after([*kept, row])) == dropped


def test_a_plan_beats_each_of_fifty_made_at_random():
    at_random = min(error_after(RNG.choice(60, 8, replace=False)) for _ in range(50))
    assert plan(SOLUTES[:0], SOLUTES, SOLUTES, 0.15, 8).errors[-1] < at_random

import numpy as np
import pytest

from predictions.estimates import Z95
from predictions.widths import Widths


def test_new_misses_are_covered_among_the_easy_and_the_hard_alike():
    random = np.random.default_rng(0)
    signs, errors = random.uniform(-1, 1, (20_000, 2)), np.ones(20_000)
    misses = random.standard_t(4, 20_000) * np.exp(signs[:, 0])
    widths = Widths.fit(errors[:5000], signs[:5000], misses[:5000])
    covered = np.abs(misses) <= Z95 * widths(errors, signs)
    for part in (signs[5000:, 0] < -0.6, signs[5000:, 0] > 0.6):
        assert covered[5000:][part].mean() == pytest.approx(0.95, abs=0.015)


def test_a_sign_beyond_those_seen_cannot_shrink_an_interval_further():
    signs = np.linspace(0, 1, 1000)[:, None]
    widths = Widths.fit(np.ones(1000), signs, np.exp(-2 * signs[:, 0]))
    edge, beyond = widths(np.ones(2), np.array([[1.0], [50.0]]))
    assert beyond == edge

import numpy as np
import pytest

from predictions.science.gp.numerics import Precision
from predictions.science.gp.properties.outliers import DEVIATIONS_PER_MEDIAN, LIMIT, tempered

ORDINARY = np.tile([1.0, -1.0], 5) / DEVIATIONS_PER_MEDIAN
"""Values whose robust standard deviation is 1."""


def test_only_a_value_beyond_the_limit_is_drawn_in():
    found = tempered(np.append(ORDINARY, [2.9, -9]), Precision.of(np.eye(12)))
    assert found == pytest.approx([*ORDINARY, 2.9, -(LIMIT**2) / 9])


def test_a_compound_of_which_the_others_say_little_keeps_its_value():
    values = np.append(ORDINARY, 9)
    assert tempered(values, Precision.of(np.diag([1.0] * 10 + [25]))).tolist() == values.tolist()


def test_values_that_mostly_agree_exactly_do_not_make_outliers_of_the_rest():
    values = np.append(np.zeros(10), 0.5)
    assert tempered(values, Precision.of(np.eye(11))).tolist() == values.tolist()

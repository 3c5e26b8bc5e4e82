import numpy as np
import pytest

from curation.domain.phases import AIR
from predictions.science.estimates import Estimates, Level
from predictions.science.lfer.cycles import Leg, System
from predictions.science.lfer.equations import Equation, Origin
from predictions.science.lfer.propagation import propagate


def leg(s, sign):
    equation = Equation(np.array([0, s, 0, 0, 0, 1, 0.0]), np.diag([0] * 6 + [0.01]), 0.2, Origin.CALIBRATED)
    return Leg(System(str(s), AIR, equation), sign)


def solute(level=0):
    return Estimates(np.ones((1, 6)), np.eye(6)[None] * 0.25, np.array([[0, level, 0, 0, 0, 0]], np.int8))


def test_what_two_phases_share_cancels():
    found = propagate([leg(3, 1), leg(1, -1)], solute(), np.zeros((1, 6), bool))
    assert (found.values[0], found.from_descriptors[0]) == (2, 2**2 * 0.25)
    assert found.variances[0] == pytest.approx(1 + 2 * (0.01 + 0.2**2))


def test_a_measured_descriptor_adds_no_error_of_its_own():
    assert propagate([leg(3, 1)], solute(), np.ones((1, 6), bool)).from_descriptors[0] == 0


def test_an_unseen_element_is_not_averaged_away():
    assert propagate([leg(3, 1)], solute(Level.UNSEEN_ATOM), np.zeros((1, 6), bool)).levels[0] == Level.UNSEEN_ATOM


def test_a_solute_far_from_those_that_calibrated_the_equation_is_out_of_domain():
    equation = Equation(np.ones(7), np.diag([0, 0, 1, 0, 0, 0, 0.0]), 0.1, Origin.CALIBRATED)
    solutes = Estimates(np.outer([0, 0.3, 1], np.eye(6)[2]), np.zeros((3, 6, 6)), np.zeros((3, 6), np.int8))
    found = propagate([Leg(System("x", AIR, equation))], solutes, np.ones((3, 6), bool))
    assert found.levels.tolist() == [0, 1, 3]

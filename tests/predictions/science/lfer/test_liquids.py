import numpy as np
import pytest

from curation.domain import handbooks
from curation.domain.phases import State
from predictions.science.lfer import liquids

METHANE = [0, 0, 0, 0, 0.2495, -0.323]
OCTANE = [0, 0, 0, 0, 1.2358, 3.677]
PHENOL = [0.805, 0.89, 0.60, 0.30, 0.7751, 3.766]
PYRENE = [2.808, 1.71, 0, 0.28, 1.5846, 8.833]


def test_equations_9_and_10():
    assert liquids.melting_point(np.array([OCTANE])) == pytest.approx(7.1 * 3.677 - 90.6)
    assert liquids.boiling_point(np.array([OCTANE, PHENOL])) == pytest.approx([126, 182], abs=20)


def test_an_estimate_counts_only_beyond_its_margin():
    found = liquids.states(np.array([METHANE, OCTANE, PHENOL, PYRENE]))
    assert found == [State.GAS, State.LIQUID, State.UNSURE, State.SOLID]
    assert liquids.states(np.array([PHENOL]), margins=False) == [State.SOLID]


def test_a_measured_point_outranks_the_equations():
    melting, boiling = np.array([41, 24, np.nan, 30]), np.array([np.nan, np.nan, -10, np.nan])
    found = liquids.states(np.array([PHENOL, PHENOL, PYRENE, METHANE]), melting, boiling)
    assert found == [State.SOLID, State.LIQUID, State.GAS, State.SOLID]


def test_measured_points_need_no_descriptors():
    unknown = np.full((2, 6), np.nan)
    assert liquids.states(unknown, np.array([-95, np.nan]), np.array([69, 69])) == [State.LIQUID, State.UNSURE]


def test_benzene_as_its_own_solvent():
    molar_volume, unknown = handbooks.molar_volumes(["71-43-2", ""], ["c1ccccc1", "CC"]) / 1000
    assert np.isnan(unknown)
    assert liquids.log_k_from_vapour_pressure(np.array([12_700]), molar_volume) == pytest.approx(3.34, abs=0.01)
    assert liquids.log_k_from_solubility(np.array([0.0229]), molar_volume) == pytest.approx(2.69, abs=0.01)

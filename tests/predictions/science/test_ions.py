import numpy as np
import pytest

from predictions.science.estimates import Z95
from predictions.science.ions.constants import CHARGES, NEUTRAL, Constants, log_shares, zwitterion_share
from predictions.science.ions.distribution import Distribution, Shifts, half_widths
from predictions.science.ions.relations import ALBUMIN, IN_AIR, MEMBRANE, OCTANOL, SOIL_CARBON, SOLUBILITY
from predictions.science.pka.model import typical_ladders

NONE = np.nan


def constants(form, acid=NONE, base=NONE):
    return Constants.estimated(typical_ladders([form])).given(np.array([acid], float), np.array([base], float))


def distribution(relation, own, neutral=3.0, error=0.0, log_kow=3.0):
    return Distribution.of(relation, own, np.array([neutral]), np.array([error]), np.array([log_kow], float))


def total(relation, own, ph, **more):
    return distribution(relation, own, **more).at(np.array([ph], float)).item()


@pytest.mark.parametrize(
    ("ph", "acid", "base", "share"),
    [(4, 4, NONE, 1 / 2), (7, 5, NONE, 1 / 101), (7, NONE, 8, 1 / 11), (7, 8, 6, 1 / 1.2), (7, NONE, NONE, 1)],
)
def test_where_ions_stay_in_the_water_it_is_henderson_and_hasselbalch(ph, acid, base, share):
    assert 10 ** total(IN_AIR, constants("CCCCCC", acid, base), ph, neutral=0) == pytest.approx(share)


def test_shares_sum_to_one_and_neighbours_are_equal_at_their_pka():
    rng = np.random.default_rng(0)
    values = np.sort(rng.uniform(0, 14, (200, 8)), axis=1)
    columns, rows = rng.integers(0, 8, 200), np.arange(200)
    shares = log_shares(values, values[rows, columns])
    assert (10**shares).sum(axis=1) == pytest.approx(1)
    assert shares[rows, columns] == pytest.approx(shares[rows, columns + 1])


def test_own_values_make_a_zwitterion_of_any_compound():
    own = constants("CCCCCC", acid=2.3, base=9.6)
    assert own.values[0, NEUTRAL - 1 : NEUTRAL + 1].tolist() == [2.3, 9.6]
    assert (own.strongest(True).item(), own.strongest(False).item()) == (NEUTRAL - 1, NEUTRAL)
    assert zwitterion_share(own.zwitterion).item() > 0.999
    charges = [(10 ** log_shares(own.values, np.array([ph])) @ CHARGES).item() for ph in (0, 6, 13)]
    assert charges == pytest.approx([1, 0, -1], abs=0.01)


def test_an_own_value_is_the_strongest_of_its_kind():
    own = constants("OC(=O)CCCC(=O)O", acid=8)
    assert own.values[0, own.strongest(True)].item() == 8 < own.values[0, NEUTRAL + 1]


def test_a_known_step_pushes_an_estimated_one_aside_and_a_stray_one_is_dropped():
    rows, errors, are_acid = np.zeros(2, int), np.full(2, 0.1), np.ones(2, bool)
    own = constants("OC(=O)CCCC(=O)O").with_known(rows, np.array([NEUTRAL, 0]), np.array([9.0, -5]), errors, are_acid)
    assert own.values[own.has_step].tolist() == pytest.approx([9, 9.3])


def test_a_base_weakens_in_the_warm_and_an_acid_does_not():
    """Perrin's rule gives an amine of pKa 10.6 at 25 °C the value 10.2 at 37 °C."""
    warm = constants("CCCCCC", acid=12, base=10.6).at(310.15)
    assert warm.values[warm.has_step].tolist() == pytest.approx([10.22, 12], abs=0.01)


@pytest.mark.parametrize(("relation", "anion", "cation"), [(OCTANOL, -0.5, -0.1), (MEMBRANE, 2, 2), (ALBUMIN, 3, 2)])
def test_an_ion_has_its_own_ratio(relation, anion, cation):
    acid, base = constants("CCCCCC", acid=0), constants("CCCCCC", base=14)
    assert [total(relation, acid, 8), total(relation, base, 6)] == pytest.approx([anion, cation], abs=0.001)


def test_soil_carbon_follows_franco_and_trapp():
    assert total(SOIL_CARBON, constants("CCCCCC", acid=0), 7, log_kow=5) == pytest.approx(2.09, abs=0.001)
    assert total(SOIL_CARBON, constants("CCCCCC", acid=0), 7, neutral=0.5) == pytest.approx(0.5)
    assert total(SOIL_CARBON, constants("CCCCCC", base=10), 5) == pytest.approx(10**0.65, abs=0.001)


@pytest.mark.parametrize(
    ("acid", "base", "neutral", "ph", "expected"),
    [(4, NONE, -6, 6, -4), (4, NONE, -6, 12, -2), (NONE, 9, -6, 1, -3), (4, NONE, -1, 9, 0), (4, NONE, 0.5, 9, 0.5)],
)
def test_solubility_rises_with_ionisation_up_to_the_salt_limit(acid, base, neutral, ph, expected):
    assert total(SOLUBILITY, constants("CCCCCC", acid, base), ph, neutral=neutral) == pytest.approx(expected, abs=0.01)


def test_the_error_of_a_pka_counts_only_where_the_pka_does_and_on_one_side():
    acid = constants("CCCC(=O)O")
    pka, error = acid.values[0, NEUTRAL], acid.errors[0, NEUTRAL]
    far_below, near, far_above = (
        np.ravel(half_widths(distribution(IN_AIR, acid).moves(np.array([pka + gap])))) for gap in (-7, -1, 7)
    )
    assert far_below == pytest.approx([0, 0], abs=0.001)
    assert near[0] > 10 * near[1]
    assert far_above == pytest.approx([Z95 * error] * 2, abs=0.001)


def test_an_observed_shift_moves_the_pka_and_cancels_the_neutral_forms_error():
    base, ph = constants("CCCCN"), np.array([9.0])
    true = total(OCTANOL, constants("CCCCN", base=base.values[0, NEUTRAL - 1] + 0.7), 9, neutral=0)
    found = distribution(OCTANOL, base, error=0.5).given(Shifts(*np.array([9, true, 0.03, 0.03])[:, None, None]))
    assert found.at(ph).item() == pytest.approx(3 + true, abs=0.01)
    assert found.means[0, NEUTRAL - 1] - base.values[0, NEUTRAL - 1] == pytest.approx(0.7, abs=0.05)
    assert max(half_widths(found.moves(ph))) < Z95 * 0.5 / 3
    assert np.ravel(half_widths(found.moves(ph + 7))) == pytest.approx([Z95 * 0.5] * 2, abs=0.01)

import numpy as np
import pandas as pd
import pytest

from curation.domain.abraham import DESCRIPTORS
from curation.domain.conditions import GAS_CONSTANT
from predictions.science.evidence.melting import Melting
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.temperature import series, vant_hoff
from predictions.science.temperature.enthalpies import TYPICAL_PHASE, Enthalpies, Rule
from predictions.science.temperature.fitting import Measured, fit_phase, fit_rule, fit_vaporisation
from tests import sample

SOLUTES = sample.descriptors()[list(DESCRIPTORS)].to_numpy()


@pytest.mark.parametrize("kelvin", [260, 298.15, 400])
def test_the_slope_of_log_k_is_the_internal_energy(kelvin):
    enthalpy, capacity, ends = -40, 0.3, np.array([kelvin - 0.01, kelvin + 0.01])
    ln_k = np.log(10) * vant_hoff.factors(ends) @ [enthalpy, capacity, 1]
    energy = enthalpy + capacity * (kelvin - 298.15) + GAS_CONSTANT * kelvin / 1000
    assert np.diff(ln_k) / np.diff(1 / ends) == pytest.approx(-1000 * energy / GAS_CONSTANT)


def points(solvent, kelvins, log_k, enthalpy):
    capacity = design_matrix(SOLUTES[:1]) @ vant_hoff.heat_capacity(solvent)
    values = log_k + vant_hoff.factors(kelvins) @ [enthalpy, *capacity, 1]
    return pd.DataFrame(
        {
            "solvent": solvent,
            "against": "air",
            "kelvin": kelvins,
            "value": values,
            **dict(zip(DESCRIPTORS, SOLUTES[0], strict=True)),
        }
    )


@pytest.mark.parametrize("solvent", ["O", "CCCCCC"])
def test_a_series_gives_back_its_enthalpy_and_its_value_at_25(solvent):
    line = series.lines(points(solvent, [313.15, 333.15, 353.15, 373.15], 3, -45), ["solvent"])
    assert line.enthalpy.item() == pytest.approx(-45)
    assert series.at_25(line)[0].item() == pytest.approx(3, abs=0.01)


def test_a_lone_point_is_carried_by_the_rough_rule_and_less_surely_from_further_away():
    near, far = (series.at_25(series.lines(points("CCCCCC", [each], 3, -33.9), ["solvent"])) for each in (308, 398))
    assert [near[0].item(), far[0].item()] == pytest.approx([3, 3], abs=1e-6)
    assert near[1].item() < 0.05 < 0.25 < far[1].item()


def measured(rng, coefficients, count, to_air=TYPICAL_PHASE):
    rows = SOLUTES[rng.choice(len(SOLUTES), count, replace=False)]
    return Measured(to_air, rows, design_matrix(rows) @ coefficients + rng.normal(0, 1, count), np.ones(count))


def mean_miss(equation, coefficients):
    return np.abs(equation.log_k(SOLUTES) - design_matrix(SOLUTES) @ coefficients).mean()


def test_a_phase_leaves_the_rule_as_far_as_its_own_enthalpies_say_and_ignores_strays():
    rng, prior = np.random.default_rng(0), Enthalpies().by_rule("CCO", TYPICAL_PHASE)
    true = prior.coefficients + np.array([0, 5, -15, 5, 0, -1, 0])
    few, many = measured(rng, true, 2), measured(rng, true, 120)
    many.enthalpies[:5] += 60
    assert mean_miss(fit_phase(many, prior), true) < 0.6 < mean_miss(prior, true)
    assert fit_phase(few, prior).coefficients[2] == pytest.approx(prior.coefficients[2], abs=5)


def test_a_published_equation_stands_in_for_enthalpies():
    prior = Enthalpies().by_rule("CCO", TYPICAL_PHASE)
    true = prior.coefficients + np.array([0, 5, -15, 5, 0, 0, 0])
    published = Equation(true, np.zeros((7, 7)), 2, Origin.LITERATURE, n=150)
    found = fit_phase(Measured(TYPICAL_PHASE, SOLUTES[:0], np.empty(0), np.empty(0), [published]), prior)
    assert mean_miss(found, true) < mean_miss(prior, true) / 2


def test_the_rule_is_learnt_from_the_liquids():
    rng, true = (
        np.random.default_rng(1),
        Rule(np.array([-6, -6, -17, -8, -10, -10, -10.0]), np.array([0, 0, 0, 0, 0, 0, -3.0])),
    )
    equations = TYPICAL_PHASE * rng.uniform(0.3, 1.7, (41, 7))
    phases = {
        str(at): measured(rng, true.slopes * each + true.offsets, 30, each) for at, each in enumerate(equations[1:])
    }
    found = Enthalpies(rule=fit_rule(phases)).by_rule("new", equations[0])
    assert mean_miss(found, true.slopes * equations[0] + true.offsets) < 0.5


def test_the_relation_for_vaporisation_is_learnt_from_enough_liquids():
    log_vp = np.random.default_rng(2).uniform(0, 5, len(SOLUTES))
    enthalpies = 80 - 10 * log_vp + 3 * SOLUTES[:, 4]
    assert fit_vaporisation(SOLUTES, log_vp, enthalpies).slope == pytest.approx(-10, abs=0.05)
    assert fit_vaporisation(SOLUTES[:5], log_vp[:5], enthalpies[:5]).slope == -vant_hoff.COMPENSATION


def test_the_cost_of_melting_ends_at_the_melting_point():
    """Naphthalene melts at 80.3 °C with 19.0 kJ/mol, and its fugacity ratio at 25 °C is 0.30."""
    melting = Melting(np.array([80.3]), np.array([19.0]), np.zeros(1), 0.4, 1)
    costs, errors = melting.costs(np.zeros(3, int), np.array([298.15, 353.45, 400]))
    assert 10**-costs == pytest.approx([0.30, 1, 1], abs=0.005)
    assert errors[2] == 0

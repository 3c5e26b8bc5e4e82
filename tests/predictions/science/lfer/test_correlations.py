import numpy as np
import pandas as pd
import pytest

from curation.domain.abraham import DESCRIPTORS
from predictions.science.lfer.correlations import PARAMETERS, PUBLISHED, is_always_outside, leverage_levels, refit
from predictions.science.lfer.equations import Origin

HEXANE = [0, 0, 0, 0, 0.954, 2.668]
DECADIENE = [0.191, 0.20, 0, 0.10, 1.4316, 4.38]
ETHANOL = [0.246, 0.42, 0.37, 0.48, 0.4491, 1.485]


@pytest.fixture(scope="module")
def systems(sources):
    (workbook,) = (sources / "brown2022").glob("*.xlsx")
    sheets = pd.read_excel(workbook, sheet_name=["solutes", "system"], engine="calamine")
    solutes = sheets["solutes"].drop_duplicates("chemid").set_index("chemid")
    return sheets["system"].join(solutes[list(DESCRIPTORS)], on="chemid")


def test_the_970_empirical_systems_are_reproduced(systems):
    rows = systems[systems.source == "empirical"]
    descriptors = rows[list(DESCRIPTORS)].to_numpy()
    misfit = np.abs(PUBLISHED.parameters(descriptors, small_values=False) - rows[list(PARAMETERS)].to_numpy())
    # The workbook kept the rule of 2021 (s = 0 for alkanes alone) for four rows whose E and S are negative.
    older_rule = ((rows.E < 0) & (rows.S < 0)).to_numpy()
    assert (len(rows), older_rule.sum()) == (970, 4)
    assert misfit[~older_rule].max() < 0.01
    assert misfit[older_rule, 1:].max() < 0.01
    assert not PUBLISHED.levels(descriptors).any()


def test_the_published_domain_and_scatter_are_those_of_the_training_solvents(systems):
    trained = systems.QSPRdataset.str.fullmatch("train|.*2021( only)?: train.*")
    rows = systems[(systems.source == "experimental") & trained]
    descriptors = rows[list(DESCRIPTORS)].to_numpy()
    residuals = rows[list(PARAMETERS)].to_numpy() - PUBLISHED.parameters(descriptors)
    assert len(rows) == PUBLISHED.n
    assert PUBLISHED.leverage(descriptors).sum() == pytest.approx(6, abs=0.01)
    assert PUBLISHED.scatter == pytest.approx(residuals.T @ residuals / (66 - 25 / 6), abs=1e-5)


def test_an_alkane_has_no_polar_terms_and_no_doubt_about_that():
    (equation,) = PUBLISHED.equations(np.array([HEXANE]), np.eye(6)[None] * 0.01)
    assert not equation.coefficients[:4].any()
    assert not equation.covariance[:4].any()
    assert equation.origin is Origin.ESTIMATED


def test_small_values_apply_only_when_asked():
    descriptors = np.array([DECADIENE])
    assert PUBLISHED.parameters(descriptors)[0, :3].tolist() == [0.26, 0.54, 0]
    assert PUBLISHED.parameters(descriptors, small_values=False)[0, 0] > 0.9


def test_the_descriptors_errors_reach_the_parameters_as_in_a_simulation():
    spread = np.diag(np.square([0.03, 0.04, 0.02, 0.03, 0, 0.1]))
    draws = np.random.default_rng(0).multivariate_normal(ETHANOL, spread, 40_000)
    added = PUBLISHED.covariance(np.array([ETHANOL]), spread[None])[0] - PUBLISHED.scatter
    assert added == pytest.approx(np.cov(PUBLISHED.parameters(draws).T), rel=0.05, abs=3e-4)


def test_a_solvent_at_the_edge_of_a_rule_gets_a_wide_error():
    spread = np.diag(np.square([0.02, 0.03, 0, 0, 0, 0]))[None]
    added = PUBLISHED.covariance(np.array([DECADIENE]), spread)[0] - PUBLISHED.scatter
    assert np.sqrt(added[0, 0]) > 0.3


def test_levels_follow_the_leverage():
    assert leverage_levels(np.array([0.1, 0.2, 0.4, 1.1]), mean=0.1).tolist() == [0, 1, 2, 3]


def test_perfluorinated_solvents_and_siloxanes_are_always_outside():
    forms = ["FC(F)(F)C(F)(F)C(F)(F)F", "C[Si](C)(C)O[Si](C)(C)C", "OCC(F)(F)F", "C[Si](C)(C)C"]
    assert is_always_outside(forms).tolist() == [True, True, False, False]
    assert PUBLISHED.levels(np.array([HEXANE] * 4), forms).tolist() == [2, 2, 0, 0]


def test_a_refit_recovers_the_weights_that_made_the_data():
    rng = np.random.default_rng(0)
    solvents = rng.uniform([0.2, 0.5, 0.3, 0.4, 0.5, 2], [0.8, 1.0, 0.8, 0.9, 1.0, 4], (300, 6))
    truth = PUBLISHED.__class__(PUBLISHED.weights * 1.1, PUBLISHED.scatter, PUBLISHED.moments, 66, 0.1)
    fitted = refit(solvents, truth.parameters(solvents), rng.uniform(0, 2, (50, 6)), rmse=0.1)
    assert fitted.parameters(solvents) == pytest.approx(truth.parameters(solvents), abs=0.03)
    assert fitted.leverage(solvents).sum() == pytest.approx(6)

import numpy as np
import pandas as pd
import pytest

from curation.domain.abraham import COEFFICIENTS, EquationType
from curation.domain.phases import AIR
from predictions.methods.systems import SYSTEMS, Systems
from predictions.science.lfer.calibration import CannotCalibrate, calibrate, free_terms
from predictions.science.lfer.equations import Origin, design_matrix
from predictions.snapshots.building import build

TRUE = np.array([0, 1.2, 3.0, 0.9, 0.5, 0.7, -0.2])


def solutes(count, seed=0):
    return np.random.default_rng(seed).uniform(0, (1, 1, 0.6, 1, 2, 8), (count, 6))


@pytest.mark.parametrize("form", EquationType)
def test_each_form_recovers_an_exact_equation(form):
    true = np.array([0.4, 1.2, 3.0, 0.9, 0.5, 0.7, -0.2]) * form.terms
    fit = calibrate(solutes(20), design_matrix(solutes(20)) @ true, form=form)
    assert fit.equation.coefficients == pytest.approx(true)


@pytest.mark.parametrize(
    ("solvent", "fitted"),
    [
        ((0, 0, 0, 0, 1, 3), "vlc"),
        ((-0.7, -0.5, 0, 0.1, 1, 1), "avlc"),
        ((0.6, 0.5, 0, 0.14, 1, 3), "savlc"),
        ((0.2, 0.4, 0.4, 0.5, 1, 2), "sabvlc"),
        ((np.nan,) * 6, "sabvlc"),
    ],
)
def test_zero_rules(solvent, fitted):
    assert "".join(np.array(COEFFICIENTS)[free_terms(np.array(solvent))]) == fitted


def test_the_covariance_matches_the_scatter_of_repeated_fits():
    rng, descriptors = np.random.default_rng(1), solutes(40)
    exact = design_matrix(descriptors) @ TRUE
    fits = [calibrate(descriptors, exact + rng.normal(0, 0.1, 40)).equation for _ in range(800)]
    stated = np.mean([np.diag(fit.covariance) for fit in fits], axis=0)
    assert np.var([fit.coefficients for fit in fits], axis=0) == pytest.approx(stated, rel=0.15)


def test_a_value_told_twice_does_not_narrow_the_errors():
    descriptors = solutes(30)
    log_k = design_matrix(descriptors) @ TRUE + np.random.default_rng(2).normal(0, 0.1, 30)
    once = calibrate(descriptors, log_k).equation
    twice = calibrate(np.tile(descriptors, (2, 1)), np.tile(log_k, 2), np.tile(np.arange(30), 2)).equation
    assert twice.covariance == pytest.approx(once.covariance)


def test_a_gross_error_is_left_out():
    log_k = design_matrix(solutes(40)) @ TRUE
    log_k[7] *= 10
    fit = calibrate(solutes(40), log_k)
    assert np.flatnonzero(~fit.used).tolist() == [7]
    assert fit.equation.coefficients == pytest.approx(TRUE)


def test_solutes_that_cannot_determine_an_equation_are_refused():
    with pytest.raises(CannotCalibrate, match="at least 15 solutes"):
        calibrate(solutes(10), np.zeros(10))
    with pytest.raises(CannotCalibrate, match="the same A"):
        calibrate(solutes(30) * (1, 1, 0, 1, 1, 1), np.zeros(30))


@pytest.fixture(scope="module")
def recalibrated(brown_records):
    """For each solvent of the workbook: its equation as calibrated here, and the largest gap to the published one."""
    systems = build(brown_records, [SYSTEMS]).model(SYSTEMS.name, Systems).systems
    ours = {s.solvent: s.equation for s in systems if s.equation.origin is Origin.CALIBRATED and s.against == AIR}
    published = brown_records["systems"].query("source == 'brown2022'")
    phases = brown_records.phases.loc[published.solvent_id]
    equations = [ours[key] for key in phases.key]
    gaps = np.abs([each.coefficients for each in equations] - published[list(COEFFICIENTS)].fillna(0).to_numpy())
    return pd.DataFrame({"equation": equations, "gap": gaps.max(axis=1)}, index=phases.name)


def test_recalibration_reproduces_the_workbook(recalibrated):
    organic = recalibrated.drop("water")
    assert len(organic) == 90
    assert (organic.gap <= 0.02).sum() >= 83


def test_hexadecene_comes_out_as_in_equation_7(recalibrated):
    equation = recalibrated.equation["1-hexadecene"]
    assert (equation.n, round(equation.rmse, 3)) == (204, 0.126)
    assert equation.coefficients == pytest.approx([0, 0.263, 0.364, 0, 0.450, 0.871, -0.149], abs=0.002)


def test_perfluoroheptane_comes_out_as_in_equation_18(recalibrated):
    equation = recalibrated.equation["perfluoroheptane"]
    assert equation.coefficients == pytest.approx([0, 0, 0.543, 0, 2.04, 0.212, -0.396], abs=0.006)

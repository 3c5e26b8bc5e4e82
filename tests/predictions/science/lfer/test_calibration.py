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


def ordinary_solutes(rng, count):
    """As in real tables, L follows V and S closely, and few solutes are large."""
    descriptors = rng.uniform((0, 0, 0, 0, 0.3, 0), (1, 1.2, 0.6, 0.8, 1.5, 0), (count, 6))
    descriptors[:, 5] = 3.5 * descriptors[:, 4] + 1.5 * descriptors[:, 1] - 0.7 + rng.normal(0, 0.3, count)
    return descriptors


def alkanes(carbons):
    return np.outer(carbons, (0, 0, 0, 0, 0.1409, 0.505)) + np.array([0, 0, 0, 0, 0.1086, -0.37])


def measured(rng, descriptors, error=0.15):
    return design_matrix(descriptors) @ TRUE + rng.normal(0, error, len(descriptors))


def least_squares(descriptors, log_k):
    return np.r_[0, np.linalg.lstsq(design_matrix(descriptors)[:, 1:], log_k, rcond=None)[0]]


def test_long_alkanes_that_hide_their_own_errors_are_left_out():
    rng, carbons = np.random.default_rng(3), np.arange(18, 29)
    descriptors = np.vstack([ordinary_solutes(rng, 90), alkanes(carbons)])
    log_k = measured(rng, descriptors) + np.r_[np.zeros(90), carbons / 10]
    assert np.abs(design_matrix(descriptors) @ least_squares(descriptors, log_k) - log_k).max() < 1
    fit = calibrate(descriptors, log_k)
    assert np.flatnonzero(~fit.used).tolist() == list(range(90, 101))
    assert fit.equation.coefficients == pytest.approx(least_squares(descriptors[:90], log_k[:90]))


@pytest.mark.parametrize("seed", range(40))
def test_a_planted_cluster_goes_and_the_only_acids_stay_in_any_order(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(60, 300)
    good = ordinary_solutes(rng, count)
    good[3:, 2] = 0
    size = int(count * rng.uniform(0.04, 0.2))
    centre = ordinary_solutes(rng, 1) * (1, 1, 0, 1, 1, 1) + rng.uniform(1, 2.5) * np.array([0, 0, 0, 0, 1, 3.5])
    descriptors = np.vstack([good, centre + rng.normal(0, 0.05, (size, 6)) * (1, 1, 0, 1, 1, 1)])
    is_bad = np.arange(count + size) >= count
    log_k = measured(rng, descriptors) + is_bad * rng.choice([-1, 1]) * rng.uniform(2.5, 5)
    for order in (np.arange(count + size), rng.permutation(count + size)):
        fit = calibrate(descriptors[order], log_k[order])
        assert (fit.used == ~is_bad[order]).all()
        assert fit.equation.coefficients == pytest.approx(least_squares(good, log_k[:count]))


@pytest.mark.parametrize("seed", range(40))
def test_sound_values_all_stay_however_far_out_their_solutes_lie(seed):
    rng = np.random.default_rng(seed)
    descriptors = np.vstack([ordinary_solutes(rng, rng.integers(13, 80)), alkanes(rng.integers(18, 40, 3))])
    descriptors[2:, 2] = 0
    assert calibrate(descriptors, measured(rng, descriptors, 0.2)).used.all()


def test_repeating_bad_values_does_not_win_them_a_majority():
    rng = np.random.default_rng(4)
    labels = np.r_[np.arange(60), np.repeat(np.arange(60, 66), 12)]
    descriptors = np.vstack([ordinary_solutes(rng, 60), alkanes(np.arange(20, 26))])[labels]
    fit = calibrate(descriptors, measured(rng, descriptors) + 3 * (labels >= 60), labels)
    assert (fit.used == (labels < 60)).all()


def test_solutes_that_cannot_determine_an_equation_are_refused():
    with pytest.raises(CannotCalibrate, match="at least 15 solutes"):
        calibrate(solutes(10), np.zeros(10))
    with pytest.raises(CannotCalibrate, match="the same A"):
        calibrate(solutes(30) * (1, 1, 0, 1, 1, 1), np.zeros(30))


@pytest.fixture(scope="module")
def recalibrated(brown_records):
    """For each solvent of the workbook: its equation as calibrated here, and the largest gap to the published one."""
    # The paper counts the rows that restate a descriptor, and hexadecane has no others.
    as_in_the_paper = brown_records.replace(measurements=brown_records["measurements"].assign(origin=""))
    systems = build(as_in_the_paper, [SYSTEMS]).model(SYSTEMS.name, Systems).systems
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

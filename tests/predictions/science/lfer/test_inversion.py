import numpy as np
import pytest

from benchmarks.calculators import descriptor_fits
from curation.domain.phases import AIR
from predictions.science.lfer.cycles import Leg, System, net_coefficients
from predictions.science.lfer.equations import Equation, Origin
from predictions.science.lfer.inversion import Undetermined, fit_descriptors

TRUE = np.array([0, 0.9, 0.3, 0.5, 1.1, 4.5])
FIXED = np.array([np.nan] * 4 + [1.1, 4.5])


def leg(name, sabvlc, rmse=0.1, sign=1):
    return Leg(
        System(name, AIR, Equation(np.array([0, *sabvlc], float), np.zeros((7, 7)), rmse, Origin.CALIBRATED)), sign
    )


def paths(rmse=0.1):
    slopes = [
        (0, 0, 0, 0.7, 0.8, 0.1),
        (1.3, 0.6, 0, 1.1, 0.7, -0.2),
        (1, 3.8, 1.3, 0.6, 0.7, 0),
        (2.3, 3.7, 4.8, -2, 0.4, 0),
    ]
    return [(leg(f"solvent {number}", each, rmse),) for number, each in enumerate(slopes)]


def exact(paths, descriptors=TRUE):
    return np.array([net_coefficients(path) @ [*descriptors, 1] for path in paths])


def test_exact_values_give_the_descriptors_back_and_still_an_interval():
    fit = fit_descriptors(paths(), exact(paths()), FIXED)
    assert fit.descriptors[1:] == pytest.approx(TRUE[1:])
    assert np.isnan(fit.descriptors[0]), "no equation reads E"
    assert (np.sqrt(np.diag(fit.covariance))[1:4] > 0.03).all()


def test_worse_equations_give_wider_intervals():
    good, bad = (np.diag(fit_descriptors(paths(rmse), exact(paths()), FIXED).covariance)[1:4] for rmse in (0.1, 0.4))
    assert (bad > 3 * good).all()


def test_a_value_told_twenty_times_is_hardly_surer():
    once, often = (np.diag(fit_descriptors(p, exact(p), FIXED).covariance)[1:4] for p in (paths(), paths() * 20))
    assert (often > 0.7 * once).all()


def test_acidity_is_never_negative():
    fit = fit_descriptors(paths(), exact(paths(), [0, 0.9, -0.1, 0.5, 1.1, 4.5]), FIXED)
    assert fit.descriptors[2] == pytest.approx(0, abs=1e-12)


def test_alike_solvents_are_refused():
    alike = [(leg(str(n), (1 + n / 1000, 3.8, 1.3, 0.6, 0.7, 0)),) for n in range(6)]
    with pytest.raises(Undetermined, match="too much alike"):
        fit_descriptors(alike, exact(alike), FIXED)


def test_the_most_measured_solutes_come_back_within_a_tenth(brown_records):
    figures = descriptor_fits(brown_records).loc["partdb"]
    assert figures["n"].item() == 50
    assert (figures["rmse"] < 0.1).all()
    assert (figures["covered"] >= 0.88).all()

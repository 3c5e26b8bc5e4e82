import numpy as np
import pytest

from predictions.science.estimates import Level
from predictions.science.estimator import TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.gp.descriptors import regression
from predictions.science.gp.descriptors.covariance import default_kernels
from predictions.science.gp.descriptors.fitting import fit_descriptors, fit_hydrophobicity, held_out
from predictions.science.lfer.equations import MODELLED
from tests import sample

NEW = ["CCCCCCCCCCCCCCO", "CCc1ccccc1O", "ClCCCCBr", "CCCC(C)CCCC", "CC(=O)CCCC#N"]
L = MODELLED.index("L")


@pytest.fixture(scope="module")
def forms():
    return sample.descriptors().smiles.tolist()


@pytest.fixture
def values():
    return sample.descriptors()[list(MODELLED)].to_numpy(copy=True)


@pytest.fixture(scope="module")
def model(forms):
    return fit_descriptors(forms, sample.descriptors()[list(MODELLED)].to_numpy()).model


def test_a_homologue_far_beyond_the_training_set_follows_the_trend(model):
    estimates = model.estimate(["C" * 30 + "O"])
    assert estimates.values[0] == pytest.approx([0.23, 0.42, 0.37, 0.48, 15.65], rel=0.03, abs=0.1)
    assert (estimates.levels == Level.EXTRAPOLATED).all()


def test_an_estimate_does_not_depend_on_its_batch(model, forms):
    together = model.estimate([*forms * 5, *NEW]).take(range(-len(NEW), 0))
    for row, form in enumerate(NEW):
        alone = model.estimate([form])
        assert alone.values[0] == pytest.approx(together.values[row], abs=1e-9)
        assert alone.covariance[0] == pytest.approx(together.covariance[row], abs=1e-9)
    assert model.estimate([]).covariance.shape == (0, 5, 5)


def test_the_order_of_the_rows_does_not_change_the_fit(model, forms, values):
    again = fit_descriptors(forms[::-1], values[::-1]).model
    assert again.probe() == pytest.approx(model.probe(), abs=1e-6)


def test_zeros_are_exact(model):
    alkane, ether = model.estimate(["CCCC(C)(C)CC(C)CC", "CCOCCOCC"]).values
    assert (alkane[:4].tolist(), ether[2]) == ([0, 0, 0, 0], 0)


@pytest.mark.parametrize("form", ["CC[Ge](C)(C)C", "CCCI", "[Xe]", "CCSCC"])
def test_an_element_that_training_lacks_is_never_in_domain(model, form):
    estimates = model.estimate([form])
    assert (estimates.levels == Level.UNSEEN_ATOM).all()
    assert estimates.errors[0, L] > 1


def test_an_element_is_unseen_for_a_descriptor_that_none_of_its_compounds_has(forms, values):
    values[["Br" in form for form in forms], L] = np.nan
    levels = fit_descriptors(forms, values).model.estimate(["CCCCCCCCCCCCBr"]).levels[0]
    assert (levels == Level.UNSEEN_ATOM).tolist() == [False, False, False, False, True]


def test_the_covariance_is_positive_definite(model):
    assert (np.linalg.eigvalsh(model.estimate(NEW).covariance) > 0).all()


def test_neighbours_come_nearest_first(model):
    (first, second), _ = model.neighbours(["CCCCO", "CCCCCl"], 2)
    assert (first.form, first.similarity, second.form) == ("CCCCO", 1.0, "CCCCCO")


def test_leaving_out_in_closed_form_equals_a_refit(forms, values, monkeypatch):
    monkeypatch.setattr(regression, "OUTLYING", 1e6)
    features, kernel = featurise(forms), default_kernels()["L"]
    _, left_out, _ = regression.regress(kernel, features, values[:, L])
    for row in (3, 200):
        others = np.delete(np.arange(len(forms)), row)
        process, *_ = regression.regress(kernel, features.take(others), values[others, L])
        refit = process.predict(features.take(np.array([row])), {})
        # The scale of likeness is taken from the training set, so it moves a little with it.
        assert refit.values[0] == pytest.approx(left_out.values[row], abs=0.005)
        assert refit.uncertainty[0] == pytest.approx(left_out.uncertainty[row], rel=0.1)


def test_a_gross_error_stands_out_and_hardly_moves_the_model(model, forms, values):
    row = forms.index("CCCCCCO")
    values[row, L] *= 10
    estimates = held_out(forms, values, np.ones(len(forms), bool))
    assert np.argmax(np.abs(values - estimates.values)[:, L] / estimates.errors[:, L]) == row
    far = ["CCCCCCBr", "Cc1ccccc1"]
    assert fit_descriptors(forms, values).model.estimate(far).values == pytest.approx(
        model.estimate(far).values, abs=0.5
    )


def test_a_row_is_held_out_with_every_other_of_its_form(forms, values):
    rows = np.vstack([values, values[50] + 1, values[60] + 1])
    rows[50] += 1
    estimates = held_out([*forms, forms[50], forms[60]], rows, np.arange(len(rows)) < len(rows) - 1)
    assert estimates.values[[50, -2, -1]] == pytest.approx(values[[50, 50, 60]], abs=0.3)


def test_many_molecules_are_shared_between_processes(forms, values, model, monkeypatch):
    monkeypatch.setattr(regression, "MOST_FOR_ONE", 150)
    monkeypatch.setattr(regression, "SHARE", 120)
    fit = fit_descriptors(forms, values)
    assert len(fit.model.experts[L].processes) == 3
    assert np.median(np.abs(fit.left_out.values - fit.measured)[:, L]) < 0.1
    assert fit.model.estimate(forms).values == pytest.approx(values, abs=0.3)


def test_no_log_kow_is_estimated_from_its_own_measurement(forms, values):
    log_kow, row = values[:, L] - 3 * values[:, 3], np.array([100])
    before = fit_hydrophobicity(forms, log_kow).estimate(featurise(forms).take(row))
    assert before == pytest.approx(log_kow[row], abs=0.4)
    log_kow[row] += 5
    assert fit_hydrophobicity(forms, log_kow).estimate(featurise(forms).take(row)) == pytest.approx(before, abs=1e-6)


def test_too_few_sets_or_too_few_values_of_one_descriptor_give_no_model(forms, values):
    with pytest.raises(TooFewRows):
        fit_descriptors(forms[:199] * 2, np.tile(values[:199], (2, 1)))
    values[50:, 0] = np.nan
    with pytest.raises(TooFewRows):
        fit_descriptors(forms, values)

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from curation.chemistry.structures import standardise
from predictions.science.estimates import Estimates
from predictions.science.estimator import TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.gp.properties import fitting
from predictions.science.gp.properties.covariance import Block, ColumnScaling, Weights, prior
from predictions.science.gp.properties.inputs import ADDITIVE, Inputs, Overlaps, one_by_one
from predictions.science.gp.properties.process import factorise
from tests import sample


@pytest.fixture(scope="module")
def molecules():
    table = sample.descriptors().sample(frac=1, random_state=0)
    features, values = featurise([standardise(each).form for each in table.smiles]), table[list("ESABL")].to_numpy()
    estimates = Estimates(values, np.tile(0.01 * np.eye(5), (len(table), 1, 1)), np.zeros(values.shape, np.int8))
    y = (table.L - 3 * table.B).to_numpy() + np.random.default_rng(0).normal(0, 0.2, len(table))
    return Inputs(features, estimates, np.empty((len(table), 0))), y


@pytest.fixture(scope="module")
def few(molecules):
    inputs, y = molecules[0].take(np.arange(30)), molecules[1][:30]
    vector = prior(inputs.columns.shape[1], len(inputs.features.names))[0]
    return inputs, (y - y.mean()) / y.std(), ColumnScaling.of(inputs.columns, inputs.features["atoms"]), vector


def test_the_gradient_is_that_of_the_loss(few):
    inputs, y, scaling, vector = few
    block = Block(inputs, y, scaling)
    numerical = approx_fprime(vector, lambda point: block.loss(Weights.of(point))[0], 1e-6)
    assert block.loss(Weights.of(vector))[1] == pytest.approx(numerical, abs=2e-3)


def test_tuning_and_fitting_use_one_covariance(few):
    inputs, y, scaling, vector = few
    factor = factorise(inputs, scaling, Weights.of(vector))
    loss = np.log(np.diag(factor)).sum() + y @ np.linalg.solve(factor @ factor.T, y) / 2
    assert Block(inputs, y, scaling).loss(Weights.of(vector))[0] == pytest.approx(loss, abs=1e-3)


def test_predictions_equal_the_textbook_formula(few):
    inputs, y, scaling, vector = few
    factor = factorise(inputs, scaling, Weights.of(vector))
    matrix = factor @ factor.T
    without, _, misses = fitting._processes(inputs, y, scaling, vector, 20, leave_out=True)
    expected = matrix[20:, :20] @ np.linalg.solve(matrix[:20, :20], y[:20])
    assert without.predict(inputs.take(np.arange(20, 30))).values == pytest.approx(expected, abs=1e-4)
    assert misses[0] == pytest.approx(y[0] - matrix[0, 1:] @ np.linalg.solve(matrix[1:, 1:], y[1:]))


def test_similarity_is_one_for_a_molecule_itself_and_falls_with_difference():
    fragments = one_by_one(featurise(["CCCCCCO", "CCCCCO", "c1ccccc1", "O"]).fragments)
    similarity = Overlaps(fragments).tanimoto(fragments)
    assert np.diag(similarity).tolist() == [1] * 4
    assert 1 > similarity[0, 1] > 0.7 > similarity[0, 2] == 0


def test_a_set_too_large_for_one_matrix_is_dealt_among_several(molecules, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_IN_A_MATRIX", 70)
    monkeypatch.setattr(fitting, "ENOUGH_HELD_OUT", 30)
    (inputs, y), train, test = molecules, np.arange(180), np.arange(180, len(molecules[1]))
    fit = fitting.fit_property(inputs.take(train), y[train], inputs.take(train))
    assert np.std(fit.regressor.estimate(inputs.take(test)).values[:, 0] - y[test]) < 0.3


def test_noise_is_not_mistaken_for_a_model(molecules):
    inputs, noise = molecules[0].take(np.arange(60)), np.random.default_rng(1).normal(size=60)
    fit = fitting.fit_property(inputs, noise, inputs)
    assert fit.figures["q2_cv"] < 0.1
    assert np.median(fit.regressor.estimate(molecules[0].take(np.arange(60, 160))).errors) > 0.8


def test_equal_values_give_no_model(few):
    with pytest.raises(TooFewRows):
        fitting.fit_property(few[0], np.ones(30), few[0])


def test_a_covariance_that_cannot_be_factorised_is_an_error_and_not_a_likelihood(few):
    inputs, y, scaling, vector = few
    swamped = replace(Weights.of(vector), fragments=np.full(len(ADDITIVE), -50.0), smooth=80.0, noise=-50.0)
    twice = np.tile(np.arange(len(y)), 2)
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        Block(inputs.take(twice), y[twice], scaling).loss(swamped)

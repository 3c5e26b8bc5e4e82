import numpy as np
import pytest

from predictions.science.evidence.disputes import find_disputes, noise_factors
from predictions.science.evidence.posterior import Posterior
from predictions.science.evidence.readings import Observations, Readings

SHARED, RESIDUAL_IDS = 3, 6


def random_readings(rng, compounds):
    count = len(compounds)
    ids = np.array([rng.choice(np.arange(-1, RESIDUAL_IDS), 2, replace=False) for _ in compounds])
    residuals = rng.normal(size=(count, 2)) * (ids >= 0)
    return Readings(compounds, rng.normal(size=count), rng.normal(size=(count, SHARED)), ids, residuals)


def dense(readings):
    """The loadings on every factor that any compound could have."""
    own = np.zeros((len(readings), RESIDUAL_IDS + 1))
    np.put_along_axis(own, readings.residual_ids, readings.residuals, axis=1)
    return np.hstack([readings.shared, own])


def replicates(values, prior=0.0, spread=0.5, noise=0.1, compounds=None):
    """Values of one quantity, by default all of one compound."""
    count = len(values)
    compounds = np.zeros(count, int) if compounds is None else compounds
    nothing = np.zeros((count, 0), int)
    readings = Readings(compounds, np.full(count, prior, float), np.full((count, 1), spread), nothing, nothing * 1.0)
    return Observations(readings, np.array(values, float), np.broadcast_to(noise, count), np.zeros(count, bool))


def disputed(observations, limits=3.0):
    return find_disputes(observations, 1, np.broadcast_to(limits, len(observations)), np.full(len(observations), 0.7))


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_agrees_with_conditioning_each_compound_by_the_textbook(seed):
    rng = np.random.default_rng(seed)
    readings = random_readings(rng, rng.permutation(np.repeat(np.arange(7), [0, 1, 2, 3, 3, 9, 20])))
    values, noises = rng.normal(size=len(readings)), rng.uniform(0.1, 1, len(readings))
    posterior = Posterior(Observations(readings, values, noises, noises < 0), 7, heavy_tails=False)
    asked = random_readings(rng, rng.permutation(np.repeat(np.arange(7), 2)))
    means, variances = posterior.of(asked)
    weights = np.zeros((len(asked), len(readings)))
    at, of, found = posterior.weights(asked)
    weights[at, of] = found
    for row, (compound, wanted) in enumerate(zip(asked.compounds, dense(asked), strict=True)):
        own = readings.compounds == compound
        seen = dense(readings)[own]
        gains = np.linalg.solve(seen @ seen.T + np.diag(noises[own] ** 2), seen @ wanted)
        assert means[row] == pytest.approx(asked.means[row] + gains @ (values - readings.means)[own])
        assert variances[row] == pytest.approx(wanted @ wanted - gains @ seen @ wanted)
        assert weights[row, own] == pytest.approx(gains)


def test_a_prior_that_is_grossly_off_gives_way_to_a_measurement():
    observations = replicates([5.0], spread=0.3)
    gaussian, heavy = (Posterior(observations, 1, each).of(observations.readings)[0][0] for each in (False, True))
    assert gaussian == pytest.approx(4.5)
    assert heavy > 4.98


def test_of_two_values_the_one_that_the_prior_speaks_against_is_disputed_and_never_their_midpoint():
    found = disputed(replicates([5.2, 8.1], prior=8))
    assert (found.rows.tolist(), found.is_contested.tolist()) == ([0], [False])
    assert found.expected[0] == pytest.approx(8.1, abs=0.01)


def test_a_dispute_that_the_prior_cannot_settle_is_contested():
    assert disputed(replicates([-1.0, 1.1], spread=2)).is_contested.tolist() == [True]


def test_two_values_that_agree_against_the_prior_leave_the_third_contested():
    found = disputed(replicates([5.2, 5.25, 8.1], prior=8))
    assert (found.rows.tolist(), found.is_contested.tolist()) == ([2], [True])


def test_a_value_that_cannot_be_disputed_puts_the_blame_on_its_rival():
    assert disputed(replicates([5.2, 8.1], prior=8), limits=[np.inf, 3]).rows.tolist() == [1]


def test_a_small_gap_is_no_dispute_however_many_errors_it_is():
    assert len(disputed(replicates([0, 0.01, 0.6], noise=0.01)).rows) == 0


def test_each_sources_noise_is_learnt():
    rng, groups = np.random.default_rng(0), np.tile([0, 0, 1, 1], 1000)
    values = np.repeat(rng.normal(0, 0.5, 1000), 4) + rng.normal(0, np.array([0.08, 0.2])[groups])
    observations = replicates(values, compounds=np.repeat(np.arange(1000), 4))
    assert noise_factors(observations, 1000, groups) == pytest.approx([0.8, 2.0], rel=0.15)

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale
from sklearn.svm import SVR

from predictions.science.learners import svr
from predictions.science.learners.base import Unsuited
from predictions.science.learners.gaussian_process import GaussianProcess
from predictions.science.learners.model_tree import ModelTree, best_split
from predictions.science.learners.networks import Backpropagation, NetworkEnsemble
from predictions.science.validation.splits import rank_folds


def curved(rows=50):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (rows, 6))
    return scale(x), scale(x[:, 2] ** 2 + x[:, 4] + 0.1 * random.normal(size=rows))


@pytest.mark.parametrize("learner", [svr.SupportVectors(grid=0, shortlist=0), GaussianProcess(shortlist=0)])
def test_stepwise_selection_finds_a_descriptor_with_no_linear_trend(learner):
    assert sorted(learner.fit(*curved()).columns_) == [2, 4]


def test_substitution_drops_a_decoy_that_was_chosen_first():
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 4))
    y = x[:, 1] + x[:, 2]
    x[:, 0] = y + 0.7 * random.normal(size=60)
    assert list(GaussianProcess(most_terms=1).fit(x, y).columns_) == [0]
    assert sorted(GaussianProcess(most_terms=2).fit(x, y).columns_) == [1, 2]


def test_the_grid_picks_what_plain_cross_validation_would(monkeypatch):
    for name, values in {"COSTS": (0.1, 50), "EPSILONS": (0.01, 0.5), "GAMMAS": (0.05,)}.items():
        monkeypatch.setattr(svr, name, values)
    x, y = curved()
    x, folds = x[:, [2, 4]], PredefinedSplit(rank_folds(y, 10))
    machines = [SVR(C=c, epsilon=e, gamma=g) for c in (0.1, 50) for e in (0.01, 0.5) for g in (0.05, 0.5)]
    best = min(machines, key=lambda machine: np.square(y - cross_val_predict(machine, x, y, cv=folds)).sum())
    assert svr.SupportVectors().fit(x, y, pinned=[0, 1]).machine_.get_params() == best.get_params()


def test_the_process_leaves_rows_out_as_refitting_would():
    x, y = curved(30)
    learner = GaussianProcess().fit(x, y)
    fixed, kept = GaussianProcessRegressor(learner.kernel_, optimizer=None), x[:, learner.columns_]
    by_fold = cross_val_predict(fixed, kept, y, cv=PredefinedSplit(rank_folds(y, 10)))
    assert learner._out_of_fold(kept, y) == pytest.approx(by_fold, abs=1e-6)
    assert learner.leave_one_out(x, y) == pytest.approx(cross_val_predict(fixed, kept, y, cv=LeaveOneOut()), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_split_is_the_best_by_brute_force(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 8, (30, 3)).astype(float), random.normal(size=30)

    def spread(split):
        sides = (y[x[:, split[0]] <= split[1]], y[x[:, split[0]] > split[1]])
        return sum(len(side) * side.std() if len(side) >= 4 else np.inf for side in sides)

    assert spread(best_split(x, y, 4)) == pytest.approx(min(spread((j, t)) for j in range(3) for t in range(8)))


def test_pruning_turns_a_noisy_plane_into_one_leaf():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 2))
    trees = ModelTree().fit(x, x @ [2, -1] + 0.1 * random.normal(size=200)).trees_
    assert len(trees.size) == 1
    assert trees.slopes[0] == pytest.approx([2, -1], abs=0.03)


def broken_line():
    x = np.arange(40.0)[:, None]
    return x, np.where(x[:, 0] < 20, x[:, 0], 200 - 2 * x[:, 0])


def test_without_smoothing_two_lines_are_found_exactly():
    x, y = broken_line()
    learner = ModelTree(smoothing=0).fit(x, y)
    assert (list(learner.trees_.size), learner.trees_.threshold[0]) == ([40, 20, 20], 19.5)
    assert learner.predict(x) == pytest.approx(y)


def test_smoothing_blends_a_leaf_with_its_parent():
    x, y = broken_line()
    parent = np.polyval(np.polyfit(x[:, 0], y, 1), x[:, 0])
    assert ModelTree().fit(x, y).predict(x) == pytest.approx((20 * y + 15 * parent) / (20 + 15))


def test_each_network_takes_the_steps_of_scikit_learn():
    x, y = curved(20)
    options = {"learning_rate_init": 0.3, "momentum": 0.2, "nesterovs_momentum": False, "alpha": 0, "shuffle": False}
    # The first step only sets up the weights, so its momentum is cleared.
    peers = [
        MLPRegressor(
            hidden_layer_sizes=(3,), activation="logistic", solver="sgd", batch_size=1, random_state=seed, **options
        )
        for seed in (0, 1)
    ]
    for peer in peers:
        peer.partial_fit(x[:1], y[:1])
        peer._optimizer.velocities = [np.zeros_like(velocity) for velocity in peer._optimizer.velocities]

    def layer(index):
        return np.stack([np.vstack([peer.coefs_[index], peer.intercepts_[index]]) for peer in peers], axis=-1)

    batch = Backpropagation(layer(0), layer(1)[:, 0], rate=0.3, momentum=0.2)
    batch.train(np.dstack([np.column_stack([x, np.ones(20)])] * 2), np.column_stack([y, y]))
    for peer in peers:
        peer.partial_fit(x, y)
    assert batch.inner == pytest.approx(layer(0))
    assert batch.outer == pytest.approx(layer(1)[:, 0])


def test_networks_learn_a_curve():
    x, y = curved()
    assert np.std(y - NetworkEnsemble(networks=5).fit(x[:, [2, 4]], y).predict(x[:, [2, 4]])) < 0.2


def test_a_pool_too_wide_for_a_learner_is_refused():
    with pytest.raises(Unsuited, match="up to 100 descriptors, not 101"):
        NetworkEnsemble().fit(np.eye(101), np.arange(101.0))

"""Fits a property's model, and learns its errors from compounds that neither the weights nor the learners saw."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from predictions.science.estimator import TooFewRows
from predictions.science.formulas import Formula
from predictions.science.gp.numerics import Precision, solve
from predictions.science.gp.properties.covariance import ColumnScaling, Weights, tune
from predictions.science.gp.properties.inputs import Inputs, only
from predictions.science.gp.properties.model import (
    DIFFICULTY_FEATURES,
    ComponentPredictions,
    Ensemble,
    PropertyDomain,
    Regressor,
)
from predictions.science.gp.properties.process import PropertyProcess, factorise
from predictions.science.learners.random_forest import as_trees
from predictions.science.uncertainty.calibration import IntervalScaler
from predictions.science.validation.statistics import agreement, coverage

FEWEST = 10
FOLDS = 5
ENOUGH_HELD_OUT = 600
"""Folds are held out in turn until so many compounds have been."""
LARGEST_FOLD = 1500
MOST_IN_A_MATRIX = 9000
"""More molecules are dealt among several processes, whose mean is taken. Such a matrix takes 650 MB."""
TREES = 60
MOST_LEAVES = 200
USUAL_TREE_SHARE = 0.35
"""The prior share of the trees in an estimate."""
TREE_SHARE_WEIGHT = 30
"""How many held-out compounds it takes to move that share half way to their own best."""
SLOPE_PRIORS = {"variance": (0.8, 0.2), "value": (0.0, 0.1), "descriptor error": (0.15, 0.15)}
OTHER_SLOPE_PRIOR = (0.1, 0.15)
"""The mean and standard deviation of the prior on the slope of a feature of difficulty."""


@dataclass(frozen=True)
class PropertyFit:
    regressor: Regressor
    order: np.ndarray
    """The rows given, in the order in which the process holds them."""
    left_out: np.ndarray
    """In that order, each as the process of all the others estimates it. Empty unless it was asked for."""
    figures: dict[str, float]


def fit_property(inputs: Inputs, values: np.ndarray, as_new: Inputs, leave_out: bool = False) -> PropertyFit:
    """One row for each structure. `as_new` has each one's inputs as if it had never been measured.

    The figures are for such new compounds. The error model also learns from them as they are.
    """
    if len(values) < FEWEST or np.sum(values != np.median(values)) < 2:
        raise TooFewRows(f"A property's model needs {FEWEST} compounds whose values differ.")
    order = np.random.default_rng(0).permutation(len(values))
    inputs, as_new, values = inputs.take(order), as_new.take(order), values[order]
    centre, spread = float(values.mean()), float(values.std())
    y, scaling = (values - centre) / spread, ColumnScaling.of(inputs.columns, inputs.features["atoms"])

    folds, vectors, known, new = list(_folds(len(y))), [], [], []
    for held in folds:
        rest = np.setdiff1d(np.arange(len(y)), held)
        vectors.append(tune(inputs.take(rest), y[rest], scaling))
        rows = np.append(rest, held)
        without, whole, misses = _processes(inputs.take(rows), y[rows], scaling, vectors[-1], len(rest), leave_out)
        learners = Ensemble(without, _trees(inputs.take(rest), y[rest]))
        known.append(learners.predict(inputs.take(held)))
        new.append(learners.predict(as_new.take(held)))
    if len(folds) > 1:  # A single fold is the last rows, so its second process is already the final one.
        _, whole, misses = _processes(inputs, y, scaling, np.mean(vectors, axis=0), len(y), leave_out)

    held, unseen, both = np.concatenate(folds), _joined(new), _joined(known + new)
    share = _tree_share(unseen, y[held])
    priors = np.array([SLOPE_PRIORS.get(name, OTHER_SLOPE_PRIOR) for name in DIFFICULTY_FEATURES])
    errors = IntervalScaler.fit_bounded(both.difficulty, y[held] - both.blend(share).reshape(2, -1), priors)
    out_of_fold = centre + spread * unseen.blend(share)
    result = agreement(values[held], out_of_fold)
    domain = PropertyDomain(
        np.unique(only(inputs.features.fragments, ("element",)).keys),
        float(inputs.features["atoms"].max()),
        tuple(np.quantile(unseen.nearest, [0.05, 0.01]).tolist()),
        result.rmse,
    )
    covered = coverage(values[held] - out_of_fold, spread * errors(unseen.difficulty))
    figures = result.figures("cv") | {"n_train": len(y), "coverage_cv": covered}
    regressor = Regressor(Ensemble(whole, _trees(inputs, y)), share, centre, spread, errors, domain)
    return PropertyFit(regressor, order, values - spread * misses if leave_out else np.empty(0), figures)


def _folds(count: int) -> Iterator[np.ndarray]:
    held = 0
    for fold in np.array_split(np.arange(count), max(FOLDS, -(-count // LARGEST_FOLD)))[::-1]:
        if held < ENOUGH_HELD_OUT:
            held += len(fold)
            yield fold


def _processes(
    inputs: Inputs, y: np.ndarray, scaling: ColumnScaling, vector: np.ndarray, first: int, leave_out: bool
) -> tuple[PropertyProcess, PropertyProcess, np.ndarray]:
    """Fit a process to the `first` so many molecules, and another to all of them, with one factorisation.

    `y` are the (n,) standardised values, and `vector` the hyperparameters. Returns both processes and, with
    `leave_out`, the (n,) leave-one-out residuals of the second.
    """
    weights, parts = Weights.of(vector), -(-len(y) // MOST_IN_A_MATRIX)
    of_first, of_all, misses = np.zeros((3, len(y)))
    for rows in (np.arange(part, len(y), parts) for part in range(parts)):
        factor = factorise(inputs.take(rows), scaling, weights)
        of_first[rows], of_all[rows] = solve(factor, y[rows], int((rows < first).sum())), solve(factor, y[rows])
        if leave_out:
            misses[rows], _ = Precision.from_factor(factor).leave_one_out(of_all[rows])
        del factor
    without = PropertyProcess.of(inputs.take(np.arange(first)), scaling, weights, of_first[:first] / parts)
    return without, PropertyProcess.of(inputs, scaling, weights, of_all / parts), misses


def _trees(inputs: Inputs, y: np.ndarray) -> Formula:
    columns = inputs.columns
    forest = ExtraTreesRegressor(
        TREES, min_samples_leaf=2, max_features=0.5, max_leaf_nodes=MOST_LEAVES, random_state=0
    )
    trees = as_trees(forest.fit(columns, y).estimators_)
    small = replace(trees, threshold=trees.threshold.astype(np.float32), value=trees.value.astype(np.float32))
    return Formula(0.0, np.zeros(columns.shape[1]), trees=small)


def _joined(parts: list[ComponentPredictions]) -> ComponentPredictions:
    return ComponentPredictions(
        *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(ComponentPredictions))
    )


def _tree_share(components: ComponentPredictions, y: np.ndarray) -> float:
    apart = components.trees - components.process
    best = np.clip(apart @ (y - components.process) / (apart @ apart), 0, 1)
    # The further the two learners stand apart, beside their error, the more each compound says.
    evidence = apart @ apart / np.mean((y - components.blend(best)) ** 2)
    return float((evidence * best + TREE_SHARE_WEIGHT * USUAL_TREE_SHARE) / (evidence + TREE_SHARE_WEIGHT))

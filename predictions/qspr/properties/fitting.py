"""Fits a property's model, and learns its errors from compounds that neither the weights nor the learners saw."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesRegressor

from predictions.qspr.formulas import Formula
from predictions.qspr.learners.random_forest import as_trees
from predictions.qspr.properties.covariance import Scaling, Weights, tune
from predictions.qspr.properties.inputs import Inputs, only
from predictions.qspr.properties.model import SIGNS, Domain, ErrorModel, Learners, Opinions, Regressor
from predictions.qspr.properties.process import Process, factorise
from predictions.qspr.validation.statistics import agreement, coverage, error_scale
from predictions.snapshots.recipes import TooFewRows

FEWEST = 10
FOLDS = 5
ENOUGH_HELD_OUT = 600
"""Folds are held out in turn until so many compounds have been."""
LARGEST_FOLD = 1500
MOST_IN_A_MATRIX = 9000
"""More molecules are dealt among several processes, whose mean is taken. Such a matrix takes 650 MB."""
TREES, MOST_LEAVES = 60, 200
USUAL_TREE_SHARE, TREE_SHARE_WEIGHT = 0.35, 30
"""The share of the trees in an estimate, and how many held-out compounds it takes to move it half way."""
SLOPE_PRIORS = {"variance": (0.8, 0.2), "value": (0.0, 0.1), "descriptor error": (0.15, 0.15)}
OTHER_SLOPE_PRIOR = (0.1, 0.15)
SUREST = 0.05
"""The share of the held-out compounds whose standard error is the least that any estimate gets."""
DEGREES_OF_FREEDOM = 5
"""Of the Student's distribution that the error model is fitted under, so that no misprint decides it."""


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
    y, scaling = (values - centre) / spread, Scaling.of(inputs.columns, inputs.features["atoms"])

    folds, vectors, known, new = list(_folds(len(y))), [], [], []
    for held in folds:
        rest = np.setdiff1d(np.arange(len(y)), held)
        vectors.append(tune(inputs.take(rest), y[rest], scaling))
        rows = np.append(rest, held)
        without, whole, misses = _processes(inputs.take(rows), y[rows], scaling, vectors[-1], len(rest), leave_out)
        learners = Learners(without, _trees(inputs.take(rest), y[rest]))
        known.append(learners.consult(inputs.take(held)))
        new.append(learners.consult(as_new.take(held)))
    if len(folds) > 1:  # A single fold is the last rows, so its second process is already the final one.
        _, whole, misses = _processes(inputs, y, scaling, np.mean(vectors, axis=0), len(y), leave_out)

    held, unseen, both = np.concatenate(folds), _joined(new), _joined(known + new)
    share = _tree_share(unseen, y[held])
    errors = _error_model(both.signs, np.tile(y[held], 2) - both.blend(share))
    out_of_fold = centre + spread * unseen.blend(share)
    result = agreement(values[held], out_of_fold)
    domain = Domain(
        np.unique(only(inputs.features.fragments, ("element",)).keys),
        float(inputs.features["atoms"].max()),
        tuple(np.quantile(unseen.nearest, [0.05, 0.01]).tolist()),
        result.rmse,
    )
    covered = coverage(values[held] - out_of_fold, spread * errors(unseen.signs))
    figures = result.figures("cv") | {"n_train": len(y), "coverage_cv": covered}
    regressor = Regressor(Learners(whole, _trees(inputs, y)), share, centre, spread, errors, domain)
    return PropertyFit(regressor, order, values - spread * misses if leave_out else np.empty(0), figures)


def _folds(count: int) -> Iterator[np.ndarray]:
    held = 0
    for fold in np.array_split(np.arange(count), max(FOLDS, -(-count // LARGEST_FOLD)))[::-1]:
        if held < ENOUGH_HELD_OUT:
            held += len(fold)
            yield fold


def _processes(
    inputs: Inputs, y: np.ndarray, scaling: Scaling, vector: np.ndarray, first: int, leave_out: bool
) -> tuple[Process, Process, np.ndarray]:
    """The process of the `first` so many molecules, that of them all, and its leave-one-out residuals if asked.

    One factor serves both processes, since that of the first molecules is its leading block.
    """
    weights, hands = Weights.of(vector), -(-len(y) // MOST_IN_A_MATRIX)
    of_first, of_all, misses = np.zeros((3, len(y)))
    for rows in (np.arange(hand, len(y), hands) for hand in range(hands)):
        factor = factorise(inputs.take(rows), scaling, weights)
        whitened = lapack.dtrtrs(factor, y[rows], trans=1)[0]
        of_first[rows], of_all[rows] = (lapack.dtrtrs(factor, whitened * kept)[0] for kept in (rows < first, True))
        if leave_out:
            factor = lapack.dtrtri(factor, overwrite_c=1)[0]
            misses[rows] = of_all[rows] / np.einsum("ij,ij->i", factor, factor)
        del factor
    without = Process.of(inputs.take(np.arange(first)), scaling, weights, of_first[:first] / hands)
    return without, Process.of(inputs, scaling, weights, of_all / hands), misses


def _trees(inputs: Inputs, y: np.ndarray) -> Formula:
    columns = inputs.columns
    forest = ExtraTreesRegressor(
        TREES, min_samples_leaf=2, max_features=0.5, max_leaf_nodes=MOST_LEAVES, random_state=0
    )
    trees = as_trees(forest.fit(columns, y).estimators_)
    small = replace(trees, threshold=trees.threshold.astype(np.float32), value=trees.value.astype(np.float32))
    return Formula(0.0, np.zeros(columns.shape[1]), trees=small)


def _joined(parts: list[Opinions]) -> Opinions:
    return Opinions(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Opinions)))


def _tree_share(opinions: Opinions, y: np.ndarray) -> float:
    apart = opinions.trees - opinions.process
    best = np.clip(apart @ (y - opinions.process) / (apart @ apart), 0, 1)
    # The further the two learners stand apart, beside their error, the more each compound says.
    evidence = apart @ apart / np.mean((y - opinions.blend(best)) ** 2)
    return float((evidence * best + TREE_SHARE_WEIGHT * USUAL_TREE_SHARE) / (evidence + TREE_SHARE_WEIGHT))


def _error_model(signs: np.ndarray, misses: np.ndarray) -> ErrorModel:
    """Each compound stands in the first half as it is, and in the second as if new."""
    means, deviations = np.array([SLOPE_PRIORS.get(name, OTHER_SLOPE_PRIOR) for name in SIGNS]).T
    centred, typical = signs - signs.mean(axis=0), np.log(misses.std())

    def loss(point: np.ndarray) -> float:
        logs = typical + point[0] + centred @ (means + deviations * point[1:])
        tails = (DEGREES_OF_FREEDOM + 1) / 2 * np.log1p((misses / np.exp(logs)) ** 2 / DEGREES_OF_FREEDOM)
        return float(np.sum(logs + tails) + point[1:] @ point[1:]) / 2

    slopes = means + deviations * minimize(loss, np.zeros(len(SIGNS) + 1), method="L-BFGS-B").x[1:]
    shape = np.exp(signs @ slopes)
    scale = max(map(error_scale, np.split(misses / shape, 2)))
    bounds, floor = np.array([signs.min(axis=0), signs.max(axis=0)]), scale * np.quantile(shape, SUREST)
    return ErrorModel(float(np.log(scale)), slopes, bounds, float(floor))

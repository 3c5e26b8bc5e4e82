"""Fits the descriptor model, and calibrates its errors on the training molecules, each left out in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from predictions.estimates import Z95, Estimates
from predictions.lfer.equations import MODELLED
from predictions.qspr.kernel.covariance import LEAST_NOISE, Kernel, default_kernels
from predictions.qspr.kernel.features import Features, featurise
from predictions.qspr.kernel.model import DescriptorModel, ErrorScale, Experts, bounded, correlated, functionality
from predictions.qspr.kernel.process import Prediction
from predictions.qspr.kernel.regression import regress
from predictions.qspr.kernel.zeros import is_zero
from predictions.snapshots.recipes import TooFewRows

MIN_SETS = 200
MIN_VALUES = 100
"""Of each descriptor, since a set may lack some."""
MOST_FOR_ONE, SHARE = 7000, 5000
"""Above the first number of molecules, each process takes the second, so that time grows in step with the data."""
POWERS = np.linspace(0.8, 1.2, 9)
COVERAGE = 0.95


@dataclass(frozen=True)
class Fit:
    model: DescriptorModel
    measured: np.ndarray
    """(forms, 5): the mean of each training molecule's sets, with NaN for a gap."""
    left_out: Estimates
    """Each training molecule as the others predict it. A gap is NaN here too."""


def fit_descriptors(forms: Sequence[str], values: np.ndarray, kernels: Mapping[str, Kernel] | None = None) -> Fit:
    """Fits (n, 5) E, S, A, B and L, with NaN for a gap."""
    table = pd.DataFrame(values, index=list(forms)).groupby(level=0).mean()
    if len(table.dropna(how="all")) < MIN_SETS or table.count().min() < MIN_VALUES:
        raise TooFewRows(f"The model needs {MIN_SETS} solutes with descriptors, and {MIN_VALUES} values of each.")
    distinct, measured = tuple(table.index), table.to_numpy()
    features, kernels = featurise(distinct), kernels or default_kernels()

    experts, judged, ruled = [], np.full((3, *measured.shape), np.nan), np.zeros(measured.shape, bool)
    for column, name in enumerate(MODELLED):
        rows = np.flatnonzero(~np.isnan(measured[:, column]))
        known = features.take(rows)
        fitted, left_out = _fit_experts(name, kernels[name], known, measured[rows, column])
        experts.append(fitted)
        judged[:, rows, column] = fitted.scale.judge(left_out, known)
        ruled[:, column] = is_zero(name, features)

    estimates, errors, levels = judged
    scores = np.nan_to_num((measured - estimates) / errors).clip(-3, 3) * ~ruled
    products = scores.T @ scores + np.eye(len(MODELLED))
    correlation = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    model = DescriptorModel(distinct, tuple(experts), correlation)
    return Fit(model, measured, correlated(estimates, errors, np.nan_to_num(levels), correlation))


def held_out(forms: Sequence[str], values: np.ndarray, trusted: np.ndarray) -> Estimates:
    """Each row's descriptors, by a model fitted on the trusted rows of all the other forms."""
    every = np.array(forms, dtype=object)
    fit = fit_descriptors(every[trusted].tolist(), values[trusted])
    at = pd.Index(fit.model.forms).get_indexer(every)
    left_out = fit.left_out.take(at)
    estimates, errors, levels = left_out.values, left_out.errors, left_out.levels
    unseen = np.isnan(estimates) | (at < 0)[:, None]
    rows = np.flatnonzero(unseen.any(axis=1))
    fresh = fit.model.estimate(every[rows].tolist())
    for mine, theirs in ((estimates, fresh.values), (errors, fresh.errors), (levels, fresh.levels)):
        mine[unseen] = theirs[unseen[rows]]
    return correlated(estimates, errors, levels, fit.model.correlation)


def _fit_experts(name: str, kernel: Kernel, features: Features, values: np.ndarray) -> tuple[Experts, Prediction]:
    """Each process answers for a stretch of `functionality`, and learns from the molecules in and around it."""
    count, position = len(values), functionality(features)
    order = np.argsort(position, kind="stable")
    width = count if count <= MOST_FOR_ONE else SHARE
    cuts = np.linspace(0, count, -(-count // width) + 1).astype(int)
    processes, predictions, variances, own = [], [], [], np.empty(count, int)
    for number, (first, end) in enumerate(pairwise(cuts)):
        start = np.clip((first + end - width) // 2, 0, count - width)
        members = np.sort(order[start : start + width])
        process, prediction, variance = regress(kernel, features.take(members), values[members])
        processes.append(process)
        predictions.append(prediction)
        variances.append(variance)
        own[order[first:end]] = number * width + np.searchsorted(members, order[first:end])
    left_out = Prediction.joined(predictions, own)
    scale = _calibrate(name, features, values, left_out, np.concatenate(variances)[own])
    return Experts(tuple(processes), position[order[cuts[1:-1]]], scale), left_out


def _calibrate(
    name: str, features: Features, values: np.ndarray, left_out: Prediction, variances: np.ndarray
) -> ErrorScale:
    misses, zero = np.abs(bounded(name, left_out.values, features) - values), is_zero(name, features)
    weights = nnls(left_out.uncertainty / variances[:, None], np.ones(len(values)))[0]
    weights[0] = max(weights[0], 1.0)  # No estimate is nearer to a measured value than that value's own noise.
    judged = ~zero if (~zero).sum() >= MIN_VALUES // 2 else np.ones(len(zero), bool)
    least = np.sqrt(LEAST_NOISE)
    sizes, logs = np.log(left_out.uncertainty[judged] @ weights) / 2, np.log(misses[judged].clip(least))

    # Quantile regression of the misses on the process's own errors, both as logarithms.
    excess = logs - POWERS[:, None] * sizes
    limits = np.quantile(excess, COVERAGE, axis=1, method="higher")
    beyond = excess - limits[:, None]
    best = np.argmin((beyond * (COVERAGE - (beyond < 0))).sum(axis=1))
    return ErrorScale(
        name,
        weights,
        factor=float(np.exp(limits[best]) / Z95),
        power=float(POWERS[best]),
        error_of_zero=max(least, float(np.quantile(misses[zero], COVERAGE)) / Z95 if zero.any() else 0),
        rmse=max(least, float(np.sqrt(np.mean(misses[judged] ** 2)))),
        spread=float(values.std()),
        most_atoms=float(features["atoms"].max()),
    )

"""Fits the descriptor model, and calibrates its errors on the training molecules, each left out in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from predictions.science.estimates import Estimates
from predictions.science.estimator import TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.features.graph.profile import LOG_KOW
from predictions.science.gp.descriptors.covariance import DescriptorKernel, default_kernels
from predictions.science.gp.descriptors.errors import ErrorScale
from predictions.science.gp.descriptors.hydrophobicity import Hydrophobicity, informed
from predictions.science.gp.descriptors.model import DescriptorModel, correlated
from predictions.science.gp.descriptors.regression import regress_any_number
from predictions.science.gp.descriptors.zeros import is_zero
from predictions.science.lfer.equations import MODELLED

MIN_SETS = 200
MIN_VALUES = 100
"""The fewest values of each descriptor, since a set may lack some."""


@dataclass(frozen=True)
class DescriptorModelFit:
    model: DescriptorModel
    measured: np.ndarray
    """(forms, 5): the mean of each training molecule's sets, with NaN for a gap."""
    left_out: Estimates
    """Each training molecule as the others predict it. A gap is NaN here too."""


def fit_descriptors(
    forms: Sequence[str],
    values: np.ndarray,
    hydrophobicity: Hydrophobicity | None = None,
    kernels: Mapping[str, DescriptorKernel] | None = None,
) -> DescriptorModelFit:
    """Fits (n, 5) E, S, A, B and L, with NaN for a gap."""
    table = pd.DataFrame(values, index=list(forms)).groupby(level=0).mean()
    if len(table.dropna(how="all")) < MIN_SETS or table.count().min() < MIN_VALUES:
        raise TooFewRows(f"The model needs {MIN_SETS} solutes with descriptors, and {MIN_VALUES} values of each.")
    distinct, measured = tuple(table.index), table.to_numpy()
    features, kernels = informed(featurise(distinct), hydrophobicity), kernels or default_kernels()

    experts, scales = [], []
    judged, ruled = np.full((3, *measured.shape), np.nan), np.zeros(measured.shape, bool)
    for column, name in enumerate(MODELLED):
        rows = np.flatnonzero(~np.isnan(measured[:, column]))
        known = features.take(rows)
        fitted, left_out, variances = regress_any_number(kernels[name], known, measured[rows, column])
        experts.append(fitted)
        scales.append(ErrorScale.calibrated(name, known, measured[rows, column], left_out, variances))
        judged[:, rows, column] = scales[-1].judge(left_out, known)
        ruled[:, column] = is_zero(name, features)

    estimates, errors, levels = judged
    scores = np.nan_to_num((measured - estimates) / errors).clip(-3, 3) * ~ruled
    products = scores.T @ scores + np.eye(len(MODELLED))
    correlation = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    model = DescriptorModel(distinct, features.names, tuple(experts), tuple(scales), correlation, hydrophobicity)
    return DescriptorModelFit(model, measured, correlated(estimates, errors, np.nan_to_num(levels), correlation))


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


def fit_hydrophobicity(
    forms: Sequence[str], log_kow: np.ndarray, kernel: DescriptorKernel | None = None
) -> Hydrophobicity:
    if len(set(forms)) < MIN_SETS:
        raise TooFewRows(f"The model needs {MIN_SETS} solutes with a log Kow.")
    features = featurise(forms)
    identities, firsts = np.unique(features.fragments.identities, return_index=True)
    values = pd.Series(log_kow).groupby(features.fragments.identities).median().to_numpy()
    experts, left_out, _ = regress_any_number(kernel or default_kernels()[LOG_KOW], features.take(firsts), values)
    return Hydrophobicity(experts, identities, left_out.values)

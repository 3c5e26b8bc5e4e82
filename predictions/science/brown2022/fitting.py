"""From structures and values to a validated model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from predictions.science.brown2022.counts import FragmentCounts
from predictions.science.brown2022.domain import FragmentDomain, errors_by_level
from predictions.science.brown2022.fragments import find
from predictions.science.brown2022.model import ZERO_WITHOUT_FRAGMENTS, Fragment, FragmentModel, VolumeScaling
from predictions.science.brown2022.pools import candidate_pools
from predictions.science.brown2022.regression import FoldedRegression
from predictions.science.brown2022.selection import select
from predictions.science.brown2022.splits import folds_by_rank_sum
from predictions.science.estimates import Level
from predictions.science.estimator import FitResult, TooFewRows

FEWEST_TRAINING, FEWEST_VALIDATION = 60, 20


def fit_fragments(
    quantity: str, rows: pd.DataFrame, table: FragmentCounts, ridge: float, scaling: VolumeScaling = VolumeScaling.NONE
) -> FitResult[FragmentModel]:
    """Takes the columns form, value and held_out. Rows of one form, such as stereoisomers, are averaged.

    The held-out rows give the error of each level, and have no other effect on the model.
    """
    training, validation = (rows[rows.held_out == side].groupby("form")[["value"]].mean() for side in (False, True))
    validation = validation[~validation.index.isin(training.index)]
    if len(training) < FEWEST_TRAINING or len(validation) < FEWEST_VALIDATION:
        raise TooFewRows(f"{quantity} has {len(training)} structures to train on and {len(validation)} to validate.")

    forms, counts = training.index.tolist(), table.of(training.index.tolist())
    training["volume"] = table.volumes[table.positions(forms)]
    has_intercept = quantity not in ZERO_WITHOUT_FRAGMENTS
    fit = _regression(counts, table.families, training, has_intercept, scaling, ridge)
    chosen = np.array(fit.terms[has_intercept:], dtype=np.intp)
    coefficients = fit.coefficients.mean(axis=0)
    seen = table.is_atom_type & (np.diff(counts.indptr) > 0)
    misses = fit.errors / (training.volume.to_numpy() if scaling is VolumeScaling.VALUES else 1)
    examples = [forms[row] for row in np.unique(counts.indices[counts.indptr[chosen]])]
    model = FragmentModel(
        quantity,
        _fragments(table.keys[chosen], table.families[chosen], coefficients[has_intercept:], examples),
        float(coefficients[0]) if has_intercept else 0.0,
        FragmentDomain.of(counts[chosen].T.toarray(), misses, table.keys[seen], has_intercept),
        np.zeros(Level.AT_BOUND),
        scaling,
    )

    forms, counts = validation.index.tolist(), table.of(validation.index.tolist())
    held, unseen = counts[chosen].T.toarray(), counts[table.is_atom_type & ~seen].sum(axis=0) > 0
    missed = model.assess(forms, held, unseen).values[:, 0] - validation.value.to_numpy()
    levels = np.where(unseen, Level.UNSEEN_ATOM, model.domain.levels(held))
    figures = {
        "fragments": len(chosen),
        "n_train": len(training),
        "n_validation": len(validation),
        "rmse_cv": np.sqrt(np.mean(misses**2)),
        "rmse_validation": np.sqrt(np.mean(missed**2)),
    }
    return FitResult(replace(model, errors=errors_by_level(levels, missed)), figures)


def _regression(
    counts: csr_array,
    families: np.ndarray,
    training: pd.DataFrame,
    has_intercept: bool,
    scaling: VolumeScaling,
    ridge: float,
) -> FoldedRegression:
    """The regression after selection. An intercept is its first term."""
    values, volumes = training.value.to_numpy(), training.volume.to_numpy()
    folds = folds_by_rank_sum(np.column_stack([values, volumes]))
    if scaling is VolumeScaling.VALUES:
        values = values * volumes
    pools = candidate_pools(counts, families, values, keep_zeros=not has_intercept)
    if scaling is VolumeScaling.COUNTS:
        counts = csr_array(counts / volumes)
    fit = FoldedRegression(vstack([counts, np.ones((1, len(values)))], format="csr"), values, folds, ridge)
    if has_intercept:
        fit.add(counts.shape[0])
    select(fit, pools)
    return fit


def _fragments(
    keys: np.ndarray, families: np.ndarray, coefficients: np.ndarray, examples: Sequence[str]
) -> tuple[Fragment, ...]:
    """Only the chosen fragments are ever written out as SMARTS, each from a structure that holds it."""
    smarts = {
        int(found.keys[match]): found.smarts(match)
        for found in find(examples, np.unique(families).tolist())
        for key, match in zip(*np.unique(found.keys, return_index=True), strict=True)
        if key in keys
    }
    return tuple(
        Fragment(smarts[key], f"{key:016x}", family, coefficient)
        for key, family, coefficient in zip(keys.tolist(), families.tolist(), coefficients.tolist(), strict=True)
    )

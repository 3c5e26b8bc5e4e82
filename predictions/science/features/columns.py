"""Which columns a learner gets to see. Each function reads training rows only."""

import warnings
from collections.abc import Sequence

import numpy as np

from predictions.science.validation.splits import rank_folds

LARGEST = 1e30
"""A descriptor beyond this has overflowed, and counts as missing."""

VOTING_FOLDS = 5
"""Palomba et al. 2012, section 3.1."""


def usable(x: np.ndarray) -> np.ndarray:
    return np.abs(x) < LARGEST


def informative(x: np.ndarray, pinned: Sequence[int] = (), collinear: float = 0.99) -> np.ndarray:
    """The columns, pins first, that have no gaps, are not nearly constant, and repeat no earlier column.

    Nearly constant means that one value covers all but a twentieth of the rows, or all but four if that is fewer.
    Of columns with |r| ≥ `collinear`, the first stays. A pin goes only if it is constant or has gaps.
    """
    order = np.array([*pinned, *np.setdiff1d(np.arange(x.shape[1]), pinned)], dtype=int)
    order = order[usable(x[:, order]).all(axis=0)]
    is_pin = np.isin(order, pinned)
    x = x[:, order]
    differing = np.sum(~np.isclose(x, np.median(x, axis=0), rtol=1e-9, atol=1e-12), axis=0)
    varies = differing >= np.where(is_pin, 1, np.clip(np.ceil(len(x) / 20), 2, 5))
    order, is_pin, x = order[varies], is_pin[varies], x[:, varies]

    unit = x - x.mean(axis=0)
    unit /= np.linalg.norm(unit, axis=0)
    kept = np.ones(len(order), dtype=bool)
    for start in range(0, len(order), 256):
        alike = np.abs(unit[:, start : start + 256].T @ unit[:, start:]) >= collinear - 1e-9
        for column, row in enumerate(alike, start):
            if kept[column]:
                kept[column + 1 :] &= is_pin[column + 1 :] | ~row[column + 1 - start :]
    return order[kept]


def votes(x: np.ndarray, y: np.ndarray, pinned: Sequence[int], nominations: int) -> np.ndarray:
    """For each column, the number of folds whose training rows chose it (Palomba et al. 2012, section 3.1).

    A fold nominates the first columns to enter the lasso path, after the pins have explained what they can.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path
    from sklearn.preprocessing import scale

    counts = np.zeros(x.shape[1], dtype=int)
    folds = rank_folds(y, VOTING_FOLDS)
    for fold in np.unique(folds):
        both = np.column_stack([x, y])[folds != fold]
        both = scale(both - both.mean(axis=0))
        pins = both[:, list(pinned)]
        both -= pins @ np.linalg.lstsq(pins, both)[0]
        steps = min(nominations, len(both) // 2)
        # The path warns as it skips a column that the chosen ones already span.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            counts[lars_path(both[:, :-1], both[:, -1], method="lasso", max_iter=steps, return_path=False)[1]] += 1
    return counts


def elected(counts: np.ndarray, pinned: Sequence[int]) -> np.ndarray:
    """The pins, and what most folds chose. With neither, the one column with the most votes."""
    winners = np.setdiff1d(np.flatnonzero(counts > VOTING_FOLDS / 2), pinned)
    return np.array([*pinned, *winners] or [counts.argmax()], dtype=int)

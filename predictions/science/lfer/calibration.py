"""Fits an equation to measured log K (Brown 2022, sections 2.1.2 and 3.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curation.domain.abraham import COEFFICIENTS, EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.lfer.trimming import leverages, trimmed_core

MIN_SOLUTES = 15
OUTLIER_RESIDUAL = 1.0
"""Log units. The paper's workbook flags residuals above this as outliers."""
OUTLIER_DEVIATIONS = 3.0
MAD_TO_SD = 1.4826
LEAST_SCATTER = 0.1
"""Log units. Measurements are no better than this, however closely some of them happen to fit."""
DECISIVE_GAIN = 1.0
"""How much better the robust fit must be to replace the plain one, in units of what one outlying solute costs."""


class CannotCalibrate(ValueError):
    """The measurements do not determine an equation."""


@dataclass(frozen=True)
class Calibration:
    equation: Equation
    used: np.ndarray
    """Which of the rows were fitted. The others lie too far from the equation to be believed."""


@dataclass(frozen=True)
class _Rows:
    factors: np.ndarray  # (n, p), of the p free terms
    log_k: np.ndarray
    labels: np.ndarray
    """Each row's solute, numbered from 0."""
    terms: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        """The rows of one solute add up to 1, so that repeating a value does not win it a majority."""
        return 1 / np.bincount(self.labels)[self.labels]

    def misses(self, used: np.ndarray) -> np.ndarray:
        """Return the absolute residual of every row, from least squares on the `used` ones."""
        fitted = np.linalg.lstsq(self.factors[used], self.log_k[used], rcond=None)[0]
        return np.abs(self.log_k - self.factors @ fitted)


def free_terms(solvent: np.ndarray | None, form: EquationType = EquationType.GOSS) -> np.ndarray:
    """Which of COEFFICIENTS to fit for a solvent/air equation, given the solvent's own E, S, A, B, V, L.

    The zero rules: s is 0 if E and S are at most 0, a is 0 if B is 0, and b is 0 if A is 0. An unknown descriptor
    (NaN) fixes nothing.
    """
    terms = form.terms
    if solvent is not None:
        e, s, a, b = solvent[:4]
        terms[1:4] &= ~np.array([e <= 0 and s <= 0, b == 0, a == 0])
    return terms


def calibrate(
    descriptors: np.ndarray,
    log_k: np.ndarray,
    solutes: np.ndarray | None = None,
    form: EquationType = EquationType.GOSS,
    solvent: np.ndarray | None = None,
    temperature: float = STANDARD_TEMPERATURE,
) -> Calibration:
    """Least squares of (n,) log K on (n, 6) descriptors, under the zero rules if the `solvent`'s are given.

    Rows with the same label in `solutes` are one value told twice (against air and against water, say), so
    they count once for the covariance. A row that misses by more than OUTLIER_RESIDUAL, and by more than three
    robust standard deviations, is left out, the worst solute first. A cluster of bad rows can bend the fit until none
    of them misses by that much, so the rule is also applied from a start by least trimmed squares. That result is
    taken where it fits the solutes clearly better.
    """
    terms = free_terms(solvent, form)
    factors = design_matrix(descriptors)[:, terms]
    labels = np.arange(len(log_k)) if solutes is None else np.unique(solutes, return_inverse=True)[1]
    rows = _Rows(factors, log_k, labels, terms)
    used = _unmasked(rows, _without_outliers(rows, np.ones(len(log_k), bool)))
    inverse = np.linalg.pinv(factors[used])
    fitted = inverse @ log_k[used]
    misses = log_k - factors @ fitted

    # The pull of each solute on the coefficients, with all its rows erring together.
    pulls = np.zeros((labels.max() + 1, terms.sum()))
    np.add.at(pulls, labels[used], inverse.T)
    mean_square = np.mean(misses[used] ** 2)
    independent = len(np.unique(labels[used]))
    coefficients, covariance = np.zeros(len(terms)), np.zeros((len(terms), len(terms)))
    coefficients[terms] = fitted
    covariance[np.ix_(terms, terms)] = pulls.T @ pulls * mean_square * independent / (independent - terms.sum())
    rmse = float(np.sqrt(mean_square))
    return Calibration(
        Equation(coefficients, covariance, rmse, Origin.CALIBRATED, form, int(used.sum()), temperature), used
    )


def _without_outliers(rows: _Rows, used: np.ndarray) -> np.ndarray:
    """Return the `used` rows that are left once the worst has been dropped in turn, until none is an outlier."""
    while True:
        _require_determined(rows.factors[used], rows.labels[used], rows.terms)
        misses = rows.misses(used) * used
        if misses.max() <= max(OUTLIER_RESIDUAL, OUTLIER_DEVIATIONS * _scatter(misses[used])):
            return used
        used = used & (misses < misses.max() - 1e-9)


def _unmasked(rows: _Rows, plain: np.ndarray) -> np.ndarray:
    """Return the rows that a robust start leads to, if they fit decisively better than the `plain` ones.

    Both fits are scored on all solutes, by squared residuals that are capped at three robust standard deviations.
    Each solute left out costs the cap, so it goes only if it has bent the equation for the others.
    """
    start = _grown(rows, trimmed_core(rows.factors, rows.log_k, rows.weights))
    if start[plain].all():
        return plain
    try:
        robust = _without_outliers(rows, start)
    except CannotCalibrate:
        return plain
    before, after = rows.misses(plain), rows.misses(robust)
    cap = OUTLIER_DEVIATIONS * max(_scatter(after[robust]), LEAST_SCATTER)
    gain = rows.weights @ (np.minimum(before / cap, 1) ** 2 - np.minimum(after / cap, 1) ** 2)
    return robust if gain > DECISIVE_GAIN else plain


def _grown(rows: _Rows, used: np.ndarray) -> np.ndarray:
    """Return the `used` rows with every other that their fit does not contradict.

    The outliers' threshold is widened by the fit's own error at each row, which is large where it extrapolates.
    """
    while True:
        misses = rows.misses(used)
        allowed = OUTLIER_DEVIATIONS * _scatter(misses[used])
        extrapolation = allowed * np.sqrt(leverages(rows.factors, rows.weights * used))
        joining = ~used & (misses <= max(OUTLIER_RESIDUAL, allowed) + extrapolation)
        if not joining.any():
            return used
        used = used | joining


def _scatter(misses: np.ndarray) -> float:
    """Return the robust standard deviation that these absolute residuals stand for."""
    return MAD_TO_SD * float(np.median(misses))


def _require_determined(factors: np.ndarray, labels: np.ndarray, terms: np.ndarray) -> None:
    if (count := len(np.unique(labels))) < MIN_SOLUTES:
        raise CannotCalibrate(f"An equation needs at least {MIN_SOLUTES} solutes with descriptors; there are {count}.")
    if np.linalg.matrix_rank(factors, tol=1e-6) < factors.shape[1]:
        constant = np.array(COEFFICIENTS)[terms][:-1][np.ptp(factors[:, :-1], axis=0) == 0]
        cause = f"all have the same {' and '.join(constant).upper()}" if len(constant) else "are too much alike"
        raise CannotCalibrate(f"The solutes {cause}, so they do not determine the equation. Add more varied ones.")

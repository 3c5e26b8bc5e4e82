"""Fits an equation to measured log K (Brown 2022, sections 2.1.2 and 3.1)."""

from dataclasses import dataclass

import numpy as np

from curation.domain.abraham import COEFFICIENTS, EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE
from predictions.science.lfer.equations import Equation, Origin, design_matrix

MIN_SOLUTES = 15
OUTLIER_RESIDUAL = 1.0
"""Log units. The paper's workbook flags residuals above this as outliers."""
MAD_TO_SD = 1.4826


class CannotCalibrate(ValueError):
    """The measurements do not determine an equation."""


@dataclass(frozen=True)
class Calibration:
    equation: Equation
    used: np.ndarray
    """Which of the rows were fitted. The others lie too far from the equation to be believed."""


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
    robust standard deviations, is left out, the worst solute first.
    """
    terms = free_terms(solvent, form)
    factors = design_matrix(descriptors)[:, terms]
    labels = np.arange(len(log_k)) if solutes is None else np.unique(solutes, return_inverse=True)[1]
    used = np.ones(len(log_k), bool)
    while True:
        _require_determined(factors[used], labels[used], terms)
        inverse = np.linalg.pinv(factors[used])
        fitted = inverse @ log_k[used]
        misses = np.abs(log_k - factors @ fitted) * used
        if misses.max() <= max(OUTLIER_RESIDUAL, 3 * MAD_TO_SD * np.median(misses[used])):
            break
        used &= misses < misses.max() - 1e-9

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


def _require_determined(factors: np.ndarray, labels: np.ndarray, terms: np.ndarray) -> None:
    if (count := len(np.unique(labels))) < MIN_SOLUTES:
        raise CannotCalibrate(f"An equation needs at least {MIN_SOLUTES} solutes with descriptors; there are {count}.")
    if np.linalg.matrix_rank(factors, tol=1e-6) < factors.shape[1]:
        constant = np.array(COEFFICIENTS)[terms][:-1][np.ptp(factors[:, :-1], axis=0) == 0]
        cause = f"all have the same {' and '.join(constant).upper()}" if len(constant) else "are too much alike"
        raise CannotCalibrate(f"The solutes {cause}, so they do not determine the equation. Add more varied ones.")

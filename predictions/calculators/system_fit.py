"""Fits a system's parameters to log K measured for a set of solutes."""

from dataclasses import dataclass

import numpy as np

from curation.domain.abraham import COEFFICIENTS, EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE
from predictions.calculators.descriptor_fit import LOG_K, Residual
from predictions.calculators.pairs import describe_all
from predictions.calculators.results import Interval, Result, distinct
from predictions.predictor.inputs import InputSchema, input_field
from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.science.lfer.calibration import CannotCalibrate, calibrate


@dataclass(frozen=True, kw_only=True)
class OfSolute(InputSchema):
    solute: str = input_field("solute")
    log_k: float = input_field("log K", within=LOG_K)


@dataclass(frozen=True, kw_only=True)
class SystemQuestion(InputSchema):
    values: tuple[OfSolute, ...] = input_field(
        "Measured log K",
        "Each as in “toluene; 3.21”, for 15 solutes or more.",
        within=(1, 2000),
    )
    form: EquationType = input_field("Descriptors of the equation", default=EquationType.GOSS)
    solvent: str = input_field("Solvent", "Needed only to submit the equation.", default="")
    against: str = input_field("Against", default="air")
    temperature: float = input_field("Temperature (K)", default=STANDARD_TEMPERATURE, within=(100, 1000))


@dataclass(frozen=True)
class FittedCoefficient:
    name: str
    estimate: Interval


@dataclass(frozen=True)
class SystemFit(Result):
    form: EquationType
    coefficients: list[FittedCoefficient]
    covariance: list[list[float]]
    """7 × 7, over e, s, a, b, v, l and c."""
    n: int
    rmse: float
    values: list[Residual]


def fit_system(predictor: Predictor, question: SystemQuestion) -> SystemFit:
    """Only measured descriptors count, as in the site's own calibration."""
    from scipy.special import stdtrit

    solutes = describe_all(predictor, [row.solute for row in question.values])
    usable = np.all(solutes.described.measured[:, question.form.terms[:-1]], axis=1)
    descriptors = np.nan_to_num(solutes.described.estimates.values[usable])
    rows = [row for row, is_usable in zip(question.values, usable, strict=True) if is_usable]
    lacking = [row.solute for row, is_usable in zip(question.values, usable, strict=True) if not is_usable]
    left_out = f"Left out for want of measured descriptors: {'; '.join(lacking)}." if lacking else ""
    forms = np.array(solutes.described.forms)[usable]
    try:
        fit = calibrate(descriptors, np.array([row.log_k for row in rows]), forms, question.form)
    except CannotCalibrate as error:
        raise PredictionError(f"{error} {left_out}".strip()) from None

    equation = fit.equation
    halves = stdtrit(len(set(forms[fit.used])) - question.form.terms.sum(), 0.975) * np.sqrt(
        np.diag(equation.covariance)
    )
    coefficients = [
        FittedCoefficient(name, Interval(value, value - half, value + half))
        for name, value, half, is_term in zip(
            COEFFICIENTS, equation.coefficients.tolist(), halves.tolist(), question.form.terms, strict=True
        )
        if is_term
    ]
    values = [
        Residual(row.solute, row.log_k, fitted, used)
        for row, fitted, used in zip(rows, equation.log_k(descriptors).tolist(), fit.used.tolist(), strict=True)
    ]
    outliers = "; ".join(row.name for row in values if not row.used)
    notes = distinct([left_out, outliers and f"Left out as too far from the equation: {outliers}."])
    covariance, count = equation.covariance.tolist(), int(fit.used.sum())
    return SystemFit(
        predictor.snapshot.number, notes, question.form, coefficients, covariance, count, equation.rmse, values
    )

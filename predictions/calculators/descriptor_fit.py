"""Fits a solute's descriptors to its measured log K."""

from dataclasses import dataclass

import numpy as np

from curation.chemistry.mcgowan import mcgowan_volume
from curation.domain.abraham import DESCRIPTORS
from predictions.calculators.pairs import find_all
from predictions.calculators.results import Interval, Result, distinct
from predictions.predictor.inputs import InputSchema, input_field, temperature_field
from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.science.lfer.calibration import OUTLIER_RESIDUAL
from predictions.science.lfer.inversion import Undetermined, fit_descriptors

LOG_K = (-50, 50)


@dataclass(frozen=True, kw_only=True)
class InPhase(InputSchema):
    solvent: str = input_field("solvent")
    log_k: float = input_field("log K", within=LOG_K)
    against: str = input_field("against", default="air")
    temperature: float | None = temperature_field("temperature")


@dataclass(frozen=True, kw_only=True)
class DescriptorQuestion(InputSchema):
    solute: str = input_field("Solute", "A name, CAS number, SMILES or InChI.")
    values: tuple[InPhase, ...] = input_field(
        "Measured log K",
        "Each as in “hexane; 3.12” (against air) or “wet octanol; 1.46; water; 10 °C”. The default is 25 °C, or 37 °C "
        "for tissues against water.",
        within=(2, 500),
    )
    E: float | None = input_field("Fix E", "Few equations read it.", default=None, within=(-5, 20))
    S: float | None = input_field("Fix S", default=None, within=(-5, 20))
    A: float | None = input_field("Fix A", default=None, within=(0, 20))
    B: float | None = input_field("Fix B", default=None, within=(0, 20))
    V: float | None = input_field("Fix V", "McGowan's volume by default.", default=None, within=(0.01, 50))
    L: float | None = input_field("Fix L", default=None, within=(-5, 100))


@dataclass(frozen=True)
class FittedDescriptor:
    name: str
    estimate: Interval
    fixed: bool


@dataclass(frozen=True)
class Residual:
    """How far the fit misses one value, which is named by its pair of phases or its solute."""

    name: str
    measured: float
    fitted: float
    used: bool = True


@dataclass(frozen=True)
class DescriptorFit(Result):
    smiles: str
    descriptors: list[FittedDescriptor]
    rmse: float
    values: list[Residual]
    uses_estimates: bool
    """Whether any of the equations is estimated. Such a fit cannot be submitted."""


def fit_solute(predictor: Predictor, question: DescriptorQuestion) -> DescriptorFit:
    compound = predictor.compound(question.solute)
    fixed = np.array([getattr(question, name) for name in DESCRIPTORS], dtype=float)
    if question.V is None:
        fixed[DESCRIPTORS.index("V")] = mcgowan_volume([compound.form])[0]
    routes = _routes(predictor, question.values)
    log_k = np.array([row.log_k for row in question.values])
    try:
        fit = fit_descriptors([route.all_legs for route in routes], log_k, fixed)
    except Undetermined as error:
        raise PredictionError(str(error)) from None

    descriptors = [
        FittedDescriptor(name, Interval.about(value, error, 0 if name in "AB" else -np.inf), not is_fitted)
        for name, value, error, is_fitted in zip(
            DESCRIPTORS, fit.descriptors, np.sqrt(np.diag(fit.covariance)), fit.fitted, strict=True
        )
        if np.isfinite(value)
    ]
    values = [
        Residual(f"{route.solvent.label} / {route.against.label}", measured, fitted)
        for route, measured, fitted in zip(routes, log_k.tolist(), fit.log_k.tolist(), strict=True)
    ]
    estimated = [route.solvent.label for route in routes if route.is_estimated]
    far = [row.name for row in values if abs(row.measured - row.fitted) > OUTLIER_RESIDUAL]
    notes = distinct(
        predictor.notes if estimated else (),
        compound.structure.notes,
        (f"The equation for {name} is estimated, so it counts less." for name in estimated),
        (f"Check {name}: it lies far from the fit." for name in far),
    )
    rmse = float(np.sqrt(np.mean((log_k - fit.log_k) ** 2)))
    smiles = compound.structure.smiles
    return DescriptorFit(predictor.snapshot.number, notes, smiles, descriptors, rmse, values, bool(estimated))


def _routes(predictor: Predictor, values: tuple[InPhase, ...]) -> list[Route]:
    solvents = find_all(predictor, [row.solvent for row in values])
    others = find_all(predictor, [row.against or "air" for row in values])
    routes = [
        predictor.routes([solvent], other, temperature=row.temperature)[0]
        for solvent, other, row in zip(solvents, others, values, strict=True)
    ]
    for number, route in enumerate(routes, 1):
        if route.problem:
            raise PredictionError(f"Value {number}: {route.problem}")
    return routes

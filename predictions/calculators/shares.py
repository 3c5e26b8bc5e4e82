"""How a solute divides among any phases at equilibrium: a vial's headspace, a tissue by its composition, a soil."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from curation.domain.phases import AIR, WATER
from predictions.calculators.extraction import AMOUNTS
from predictions.calculators.miscibility import require_two_phases
from predictions.calculators.pairs import find_all, log_k_of_pairs
from predictions.calculators.results import Interval, Result, distinct, solute_notes
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.inputs import InputSchema, input_field
from predictions.predictor.log_d import Ionisation
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictedValue, PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.science.lfer import equilibrium


@dataclass(frozen=True, kw_only=True)
class Amount(InputSchema):
    phase: str = input_field("phase")
    amount: float = input_field("amount", "Litres, or kilograms for soil carbon and albumin.", within=AMOUNTS)


@dataclass(frozen=True, kw_only=True)
class SharesQuestion(Ionisation):
    solute: str = input_field("Solute", "A name, CAS number, SMILES or InChI.")
    phases: tuple[Amount, ...] = input_field(
        "Phases",
        "Each with its amount in litres, or in kilograms for soil carbon and albumin, as in “water; 0.8”.",
        within=(2, 12),
    )
    two_phases: bool = input_field("I know that the liquids stay apart", "For a pair that may mix.", default=False)


@dataclass(frozen=True)
class Share:
    phase: str
    amount: float
    unit: str
    log_k: PredictedValue | None
    """Against the reference phase, which itself has none."""
    share: Interval
    """From 0 to 1."""


@dataclass(frozen=True)
class Shares(Result):
    reference: str
    temperature_k: float | None
    phases: list[Share]
    log_capacity: Interval
    """log of the litres of the reference phase that would hold as much solute as all phases do. For the amounts in
    a litre of tissue or a kilogram of soil, that is log K(tissue/water) or log Kd."""


def divide(predictor: Predictor, question: SharesQuestion) -> Shares:
    phases = find_all(predictor, [row.phase for row in question.phases])
    keys = [phase.key for phase in phases]
    if len(set(keys)) < len(keys):
        raise PredictionError("A phase is given twice. Add its amounts together.")
    for one, other in combinations(phases, 2):
        require_two_phases(predictor, one, other, question.two_phases)
    at = next((keys.index(key) for key in (WATER, AIR) if key in keys), 0)
    if question.ph is not None and keys[at] != WATER:
        raise PredictionError("A pH needs water as one of the phases.")
    routes = _at_one_temperature(predictor, phases[:at] + phases[at + 1 :], phases[at])

    solutes = predictor.describe([predictor.compound(question.solute)])
    answers = log_k_of_pairs(predictor, solutes, [0] * len(routes), routes)
    ratios: list[PredictedValue | None] = [answers[row] for row in range(len(routes))]
    ratios.insert(at, None)
    samples = equilibrium.draws(answers.values, _covariance(predictor, solutes, routes, answers))
    # The first row is the answer itself. The reference has log K = 0, and ions stay in it.
    log_k = np.insert(np.vstack([answers.values, samples]) + question.log_neutral_share, at, 0, axis=1)
    amounts = np.array([row.amount for row in question.phases])
    shares, capacity = equilibrium.shares(log_k, amounts), equilibrium.log_capacity(log_k, amounts)

    used = [route.solvent for route in routes]
    used.insert(at, phases[at])
    rows = [
        Share(phase.label, amount, "kg" if phase.per_kilogram else "L", ratio, Interval.of_draws(share[0], share[1:]))
        for phase, amount, ratio, share in zip(used, amounts.tolist(), ratios, shares.T, strict=True)
    ]
    notes = distinct(
        predictor.notes,
        solute_notes(solutes, neutral=question.ph is None),
        *(route.notes for route in routes),
        [question.note],
    )
    temperature = next((route.temperature for route in routes if route.temperature), None)
    whole = Interval.of_draws(capacity[0], capacity[1:])
    return Shares(predictor.snapshot.number, notes, phases[at].label, temperature, rows, whole)


def _at_one_temperature(predictor: Predictor, phases: list[Phase], reference: Phase) -> list[Route]:
    routes = predictor.routes(phases, reference)
    stated = {route.temperature: route.solvent.label for route in routes if route.temperature and route.legs}
    if len(stated) > 1:
        held = " and ".join(f"{label} at {temperature:g} K" for temperature, label in stated.items())
        raise PredictionError(f"The equations hold for {held}, so these phases cannot be at one equilibrium.")
    return routes


def _covariance(
    predictor: Predictor, solutes: DescribedSolutes, routes: list[Route], answers: Predictions
) -> np.ndarray:
    """The covariance of the answers under which log K between any two of the phases has the predictor's own error."""
    correlations, errors = np.eye(len(routes)), answers.errors
    for at, route in enumerate(routes[:-1]):
        between = predictor.exact_routes([each.solvent for each in routes[at + 1 :]], route.solvent)
        apart, others = log_k_of_pairs(predictor, solutes, [0] * len(between), between).errors, errors[at + 1 :]
        found = np.nan_to_num((errors[at] ** 2 + others**2 - apart**2) / (2 * errors[at] * others))
        correlations[at, at + 1 :] = correlations[at + 1 :, at] = found.clip(-1, 1)
    # Each interval is scaled on its own, so together they can be slightly more than any one distribution allows.
    sizes, axes = np.linalg.eigh(correlations)
    correlations = (axes * sizes.clip(1e-6)) @ axes.T
    spreads = errors / np.sqrt(correlations.diagonal())
    return correlations * np.outer(spreads, spreads)

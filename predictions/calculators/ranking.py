"""Ranks solvents for dissolving one solute, or for separating two."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from predictions.calculators.candidates import Filters, Liquid, candidates_of, is_liquid_there, temperature_note
from predictions.calculators.pairs import log_k_of_pairs
from predictions.calculators.results import Interval, Result, distinct, solute_notes
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.inputs import input_field
from predictions.predictor.predicted import BASES, MEASURED, PredictedValue, PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.science.estimates import Z95
from predictions.science.lfer.equations import design_matrix
from predictions.science.lfer.shared_errors import summed_covariance

DILUTE_NOTE = "log K holds at infinite dilution. It orders solubilities well where they are low."
ORDER_NOTE = "The order is by the low end of each interval, so that a poorly known solvent cannot lead by luck."


@dataclass(frozen=True, kw_only=True)
class RankingQuestion(Filters):
    solute: str = input_field("Solute", "A name, CAS number, SMILES or InChI.")
    second_solute: str = input_field("Separate it from", "Leave empty to rank for dissolving the solute.", default="")
    against: str = input_field(
        "Against", "The phase that solutes come from, or a solvent to compare the others with.", default="air"
    )
    by_value: bool = input_field("Rank by the value alone", "Otherwise by the low end of its interval.", default=False)


@dataclass(frozen=True)
class Ranked:
    solvent: Liquid
    wet: bool
    log_k: PredictedValue
    second_log_k: PredictedValue | None
    log_selectivity: Interval | None
    """log K of the solute less that of the second."""


@dataclass(frozen=True)
class Ranking(Result):
    against: str
    considered: int
    matched: int
    solvents: list[Ranked]


def rank(predictor: Predictor, question: RankingQuestion) -> Ranking:
    """The highest log K first; for two solutes, the widest gap between theirs, whichever way it goes."""
    solutes = predictor.describe(
        [predictor.compound(text) for text in (question.solute, question.second_solute) if text]
    )
    if not len(solutes) or len({compound.form for compound in solutes.compounds}) < len(solutes):
        raise PredictionError("Give one solute, or two that differ in more than stereochemistry.")
    against, candidates = predictor.phase(question.against or "air"), candidates_of(predictor)
    every = candidates.routes(predictor, against, question.temperature)
    admitted = [
        row for row, liquid in enumerate(candidates.liquids) if question.admits(liquid) and is_liquid_there(every[row])
    ]
    routes = [every[row] for row in admitted]
    answers = [log_k_of_pairs(predictor, solutes, [row] * len(routes), routes) for row in range(len(solutes))]
    for each in answers:
        if routes and len(each.refusals) == len(routes):
            raise PredictionError(each.refusals[0])

    values, errors = answers[0].values, answers[0].errors
    if is_separation := len(answers) == 2:
        values, errors = values - answers[1].values, _selectivity_errors(solutes, routes, *answers)
    scores = (np.abs(values) if is_separation else values) - (0 if question.by_value else Z95 * errors)
    wanted = np.array([question.basis.admits(basis) for basis in BASES])
    matches = np.all([wanted[each.bases] & (each.levels <= question.max_level) for each in answers], axis=0)
    order = [row for row in np.argsort(-scores, kind="stable").tolist() if matches[row] and np.isfinite(scores[row])]
    ranked = [
        Ranked(
            candidates.liquids[admitted[row]],
            routes[row].wet,
            answers[0][row],
            answers[1][row] if is_separation else None,
            Interval.about(values[row], errors[row]) if is_separation else None,
        )
        for row in order[: question.limit]
    ]
    notes = distinct(
        predictor.notes,
        solute_notes(solutes),
        [temperature_note(question.temperature), DILUTE_NOTE, "" if question.by_value else ORDER_NOTE],
    )
    return Ranking(predictor.snapshot.number, notes, against.label, len(every), len(order), ranked)


def _selectivity_errors(
    solutes: DescribedSolutes, routes: Sequence[Route], one: Predictions, two: Predictions
) -> np.ndarray:
    """An error in a solvent's coefficients moves both solutes, so only the part by which they differ is left."""
    first, second = design_matrix(solutes.described.estimates.values)
    covariances = np.array([summed_covariance(route.all_legs) for route in routes]).reshape(-1, len(first), len(first))
    from_equations = (one.bases != MEASURED) & (two.bases != MEASURED)
    shared = (covariances @ second) @ first * from_equations
    return np.sqrt(one.errors**2 + two.errors**2 - 2 * np.minimum(shared, one.errors * two.errors))

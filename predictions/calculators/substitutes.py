"""The solvents that treat solutes most nearly as a given one does."""

from dataclasses import dataclass

import numpy as np

from curation.chemistry.structures import standardise
from predictions.calculators.candidates import Filters, Liquid, candidates_of, is_liquid_there, temperature_note
from predictions.calculators.results import Interval, Result, distinct
from predictions.predictor.inputs import input_field
from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.science.estimates import Basis
from predictions.science.lfer.cycles import join, reverse
from predictions.science.lfer.likeness import distance_draws, distances

# fmt: off
PANEL = (
    "CCCCCCCC", "C1CCCCC1", "Cc1ccccc1", "c1ccc2ccccc2c1", "Clc1ccccc1", "ClC(Cl)Cl", "CCOCC", "C1COCCO1", "CCC(C)=O",
    "CCOC(C)=O", "CC#N", "C[N+](=O)[O-]", "CCO", "CCCCCCO", "Oc1ccccc1", "O=C(O)c1ccccc1", "Nc1ccccc1", "c1ccncc1",
    "CCN(CC)CC", "CC(=O)Nc1ccccc1",
)
"""The solutes by which solvents are compared: one or two of each common class."""
# fmt: on
DISTANCE_NOTE = (
    f"The distance is the root mean square difference in log K over {len(PANEL)} solutes of the common classes. "
    "It says nothing of reactivity or safety."
)


@dataclass(frozen=True, kw_only=True)
class SubstitutesQuestion(Filters):
    solvent: str = input_field("Solvent to replace", "A name, CAS number or SMILES.")


@dataclass(frozen=True)
class Substitute:
    solvent: Liquid
    distance: Interval
    level: int
    basis: Basis


@dataclass(frozen=True)
class Substitutes(Result):
    replaced: str
    considered: int
    matched: int
    solvents: list[Substitute]


def find_substitutes(predictor: Predictor, question: SubstitutesQuestion) -> Substitutes:
    air, candidates = predictor.phases.air, candidates_of(predictor)
    own = predictor.routes([predictor.phase(question.solvent)], air, temperature=question.temperature)[0]
    if own.problem:
        raise PredictionError(own.problem)
    matches = []
    for liquid, route in zip(candidates.liquids, candidates.routes(predictor, air, question.temperature), strict=True):
        if route.legs and route.solvent.key != own.solvent.key and question.admits(liquid) and is_liquid_there(route):
            basis = Basis.ESTIMATED if route.is_estimated else Basis.CALCULATED
            if question.basis.admits(basis) and route.level <= question.max_level:
                matches.append((liquid, join(route.all_legs, reverse(own.all_legs)), route.level, basis))

    panel = predictor.describe(
        [predictor.solutes.match(standardise(smiles)) for smiles in PANEL]
    ).described.estimates.values
    apart = distances([path for _, path, _, _ in matches], panel)
    nearest = []
    for row in np.argsort(apart, kind="stable")[: question.limit]:
        liquid, path, level, basis = matches[row]
        nearest.append(Substitute(liquid, Interval.of_draws(apart[row], distance_draws(path, panel)), level, basis))
    notes = distinct(predictor.notes, own.notes, [temperature_note(question.temperature), DISTANCE_NOTE])
    return Substitutes(
        predictor.snapshot.number, notes, own.solvent.label, len(candidates.liquids), len(matches), nearest
    )

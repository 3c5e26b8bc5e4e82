"""The one way from a question to its answer. Every door comes here, and then only renders."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curation.chemistry.structures import StructureError
from curation.domain.abraham import DESCRIPTORS
from curation.tables import Table
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.honouring import check_question, why_not_for_descriptors, why_not_for_property
from predictions.predictor.output_columns import CategoricalText, OutputColumns
from predictions.predictor.phases import Phase, Spellings
from predictions.predictor.predicted import PredictedValue, PredictionError
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import keys_asked, quantity
from predictions.predictor.question import Question
from predictions.predictor.routes import Route
from predictions.predictor.rows import QuestionRows, RowConditions, read_rows
from predictions.predictor.solutes import Compound

LOG_K, LOG_D = "log_k", "log_d"


@dataclass(frozen=True)
class Answer:
    """What the predictor says to each row of a question, with the solutes and routes that it went by."""

    predictor: Predictor
    rows: QuestionRows
    subjects: Sequence[Compound | StructureError]
    """What each of `rows.structures` was understood as."""
    solutes: DescribedSolutes
    routes: Sequence[Route | PredictionError]
    """For each of `rows.conditions`, if log K was asked for."""
    columns: OutputColumns

    @property
    def keys(self) -> list[str]:
        """The quantities, in the order of their columns."""
        return self.columns.quantity_names

    def table(self) -> pd.DataFrame:
        """The documented output columns, with one row for each row of the question."""
        errors, conditions_of = self.columns.errors(), self.rows.conditions_of
        failed, forms = errors.codes > 0, [compound.form for compound in self.solutes.compounds]
        columns = {
            **self.columns.quantities(failed, self.predictor.citations.of),
            "smiles_used": CategoricalText.picked(forms, self.columns.solute_of).column(),
            "snapshot": np.full(len(self.rows), self.predictor.snapshot.number),
            "note": self.columns.notes(" ".join(self.predictor.notes)).without(failed).column(),
            "error": errors.column(),
        }
        if self.rows.asks_log_k:
            routes = [route if isinstance(route, Route) else None for route in self.routes]
            wet = [("yes" if route.wet else "no") if route else "" for route in routes]
            kelvin = np.array([route and route.temperature for route in routes], dtype=float)
            columns["wet_used"] = CategoricalText.picked(wet, conditions_of).without(failed).column()
            columns["temperature_k"] = np.where(failed, np.nan, kelvin[conditions_of])
        understood = [compound.understood for compound in self.solutes.compounds]
        columns["solute_used"] = CategoricalText.picked(understood, self.columns.solute_of).column()
        for end in ("solvent", "against") if self.rows.asks_log_k else ():
            phases = [getattr(route, end).understood if route else "" for route in routes]
            columns[f"{end}_used"] = CategoricalText.picked(phases, conditions_of).column()
        return pd.DataFrame(columns, copy=False)

    def require(self, row: int = 0) -> None:
        """Raises PredictionError if the row has no numbers. For an unreadable solute, its cause is a StructureError."""
        if isinstance(subject := self.subjects[self.rows.structure_of[row]], StructureError):
            raise PredictionError(f"Solute: {subject}") from subject
        if error := self.columns.errors()[row]:
            raise PredictionError(error)

    def prediction(self, key: str, row: int = 0) -> PredictedValue:
        """One quantity of one row. Raises PredictionError if it has none."""
        self.require(row)
        return self.columns.prediction(key, row)


def answer_one(
    predictor: Predictor, structure: str, question: Question, own_phases: Mapping[str, Phase] | None = None
) -> Answer:
    """The answer about one structure, in its one row. `own_phases` are those that the user has defined, by name."""
    if len(question.solvents) > 1:
        raise PredictionError("Name one solvent here. For several, ask with a list or a table.")
    _, rows = read_rows(Table(pd.DataFrame({"smiles": [structure]}, dtype=object)), question)
    return answer(predictor, rows, own_phases)


def answer(predictor: Predictor, rows: QuestionRows, own_phases: Mapping[str, Phase] | None = None) -> Answer:
    """A bad row gets an error. What spoils every row raises PredictionError or SnapshotError."""
    question, own_phases = rows.question, own_phases or {}
    check_question(predictor, question, own_phases)
    keys = keys_asked(predictor, question)
    finder = quantity(predictor, keys[0]).find_all if keys else lambda _, texts: predictor.solutes.find_all(texts)
    subjects = finder(predictor, rows.structures)
    is_compound = np.array([isinstance(each, Compound) for each in subjects], dtype=bool)
    solutes = predictor.describe([each for each in subjects if isinstance(each, Compound)], question.estimate)

    columns = OutputColumns(np.where(is_compound, is_compound.cumsum() - 1, -1)[rows.structure_of], len(keys) > 1)
    columns.fail(_errors(rows.conditions, rows.conditions_of))
    columns.fail(_errors(subjects, rows.structure_of))
    columns.note_solutes([" ".join(compound.notes) for compound in solutes.compounds])
    routes = _routes(predictor, rows.conditions, question.estimate, own_phases) if rows.asks_log_k else []
    result = Answer(predictor, rows, subjects, solutes, routes, columns)
    if rows.asks_log_k:
        _enter_log_k(result)
    elif keys:
        _enter_properties(result, keys)
    else:
        _enter_descriptors(result)
    return result


def _errors(results: Sequence[object], codes: np.ndarray) -> CategoricalText:
    return CategoricalText.picked([str(each) if isinstance(each, Exception) else "" for each in results], codes)


def _enter_descriptors(result: Answer) -> None:
    reasons = [
        why_not_for_descriptors(each) if isinstance(each, RowConditions) else "" for each in result.rows.conditions
    ]
    result.columns.fail(CategoricalText.picked(reasons, result.rows.conditions_of))
    for name in DESCRIPTORS:
        result.columns.enter(name, result.predictor.descriptor(result.solutes, name))


def _enter_properties(result: Answer, keys: Sequence[str]) -> None:
    predictor, rows, columns = result.predictor, result.rows, result.columns
    for key in keys:
        asked = quantity(predictor, key)
        reasons = [
            why_not_for_property(predictor, asked, each) if isinstance(each, RowConditions) else ""
            for each in rows.conditions
        ]
        columns.refuse(key, CategoricalText.picked(reasons, rows.conditions_of))
        if asked.is_log_k:
            columns.in_decimals.add(key)
        columns.enter(key, asked.answer(predictor, result.solutes))
    columns.note_solutes(result.solutes.ionisation_notes)


def _enter_log_k(result: Answer) -> None:
    rows, columns, codes = result.rows, result.columns, result.rows.conditions_of
    for name in (LOG_K, LOG_D) if rows.asks_log_d else (LOG_K,):
        columns.add_quantity(name)
    columns.fail(_errors(result.routes, codes))
    notes = [""] * len(rows.conditions)
    for code, members in enumerate(_rows_by_code(codes, len(rows.conditions))):
        route, conditions = result.routes[code], rows.conditions[code]
        members = members[columns.solute_of[members] >= 0]
        if isinstance(route, Route) and isinstance(conditions, RowConditions) and len(members):
            asked, positions = np.unique(columns.solute_of[members], return_inverse=True)
            log_k = result.predictor.log_k(result.solutes.take(asked), route)
            columns.enter(LOG_K, log_k, members, positions)
            if conditions.ionisation.ph is not None:
                columns.enter(LOG_D, conditions.ionisation.log_d(log_k, route), members, positions)
                notes[code] = conditions.ionisation.note
    columns.note_solutes(result.solutes.ionisation_notes)
    columns.note_conditions(CategoricalText.picked(notes, codes))
    of_equations = [" ".join(route.notes) if isinstance(route, Route) else "" for route in result.routes]
    columns.note_equations(CategoricalText.picked(of_equations, codes))


def _routes(
    predictor: Predictor,
    conditions: Sequence[RowConditions | PredictionError],
    estimate: bool,
    own_phases: Mapping[str, Phase],
) -> list[Route | PredictionError]:
    """Solvents asked about under the same conditions are routed together, so that their equations are one batch."""
    readable = [each for each in conditions if isinstance(each, RowConditions)]
    names = list({name: None for each in readable for name in (each.solvent, each.against) if name})
    names = [name for name in names if name[0] not in own_phases]
    phases = dict(zip(names, predictor.phases.find_agreed(names), strict=True))
    phases |= {(name,): phase for name, phase in own_phases.items()}
    found: dict[RowConditions | PredictionError, Route | PredictionError] = {}
    batches: dict[tuple[Spellings, bool | None, float | None], dict[RowConditions, Phase]] = defaultdict(dict)
    for each in readable:
        solvent = phases.get(each.solvent) or PredictionError("No solvent is given.")
        if isinstance(solvent, PredictionError):
            found[each] = solvent
        else:
            batches[each.against, each.wet, each.temperature][each] = solvent
    for (other, wet, temperature), solvents in batches.items():
        against = phases.get(other, predictor.phases.air)
        if isinstance(against, PredictionError):
            found |= dict.fromkeys(solvents, against)
        else:
            routes = predictor.routes(list(solvents.values()), against, wet, temperature, estimate)
            found |= zip(solvents, routes, strict=True)
    return [each if isinstance(each, PredictionError) else found[each] for each in conditions]


def _rows_by_code(codes: np.ndarray, count: int) -> Iterator[np.ndarray]:
    yield from np.split(np.argsort(codes, kind="stable"), np.bincount(codes, minlength=count).cumsum())[:count]

"""A table of questions in, and the same table with its answers out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from curation.chemistry.structures import StructureError
from curation.readers import Table
from predictions.lfer.equations import DESCRIPTORS
from predictions.predictor.answers import PredictionError
from predictions.predictor.descriptors import Solutes
from predictions.predictor.phases import Phase
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import find_subjects, quantity
from predictions.predictor.questions import Conditions, Question, Rows, read_rows
from predictions.predictor.routes import Route
from predictions.predictor.sheet import Sheet, Texts
from predictions.predictor.solutes import Compound
from predictions.snapshots.records import SAME_TEMPERATURE


def predict_table(predictor: Predictor, table: Table | pd.DataFrame, question: Question) -> pd.DataFrame:
    """One row for each row of the table, in order: its own columns, and then the answers.

    A bad row gets an `error` and no numbers. What spoils every row raises PredictionError or SnapshotError.
    """
    frame, rows = read_rows(table, question)
    return side_by_side(frame, answer_rows(predictor, rows))


def side_by_side(frame: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """An input column whose name an answer has gets the suffix `_input`."""
    return pd.concat([frame.set_axis(_free_names(frame.columns, answers.columns), axis=1), answers], axis=1)


def answer_rows(predictor: Predictor, rows: Rows) -> pd.DataFrame:
    question = rows.question
    found = _find(predictor, rows)
    solutes = predictor.describe([each for each in found if isinstance(each, Compound)], question.estimate)
    is_compound = np.array([isinstance(each, Compound) for each in found], dtype=bool)
    sheet = Sheet(np.where(is_compound, is_compound.cumsum() - 1, -1)[rows.structure_of])
    sheet.fail(Texts.picked(_errors(rows.conditions), rows.conditions_of))
    sheet.fail(Texts.picked(_errors(found), rows.structure_of))
    sheet.note_solutes([" ".join(compound.notes) for compound in solutes.compounds])

    routes: Sequence[Route | PredictionError] = ()
    if rows.asks_log_k:
        routes = _routes(predictor, rows.conditions, question.estimate)
        _answer_log_k(predictor, routes, rows.conditions_of, solutes, sheet)
    elif question.property:
        _answer_property(predictor, rows, solutes, sheet)
    else:
        for name in DESCRIPTORS:
            sheet.enter(name, solutes.descriptor(name))

    errors = sheet.errors()
    failed = errors.codes > 0
    columns = {
        **sheet.quantities(failed),
        "smiles_used": Texts.picked([compound.form for compound in solutes.compounds], sheet.solute_of).column(),
        "snapshot": np.full(len(rows), predictor.snapshot.number),
        "note": sheet.notes(" ".join(predictor.notes)).without(failed).column(),
        "error": errors.column(),
    }
    if rows.asks_log_k:
        wet = [("yes" if route.wet else "no") if isinstance(route, Route) else "" for route in routes]
        kelvin = np.array([route.temperature if isinstance(route, Route) else None for route in routes], dtype=float)
        columns["wet_used"] = Texts.picked(wet, rows.conditions_of).without(failed).column()
        columns["temperature_k"] = np.where(failed, np.nan, kelvin[rows.conditions_of])
    return pd.DataFrame(columns, copy=False)


def _find(predictor: Predictor, rows: Rows) -> Sequence[Compound | StructureError]:
    if rows.question.property:
        return find_subjects(predictor, rows.question.property, rows.structures)
    return predictor.solutes.find_all(rows.structures)


def _errors(results: Sequence[object]) -> list[str]:
    return [str(each) if isinstance(each, Exception) else "" for each in results]


def _answer_log_k(
    predictor: Predictor, routes: Sequence[Route | PredictionError], codes: np.ndarray, solutes: Solutes, sheet: Sheet
) -> None:
    sheet.add_quantity("log_k")
    sheet.fail(Texts.picked(_errors(routes), codes))
    for members, route in zip(_rows_by_code(codes, len(routes)), routes, strict=True):
        if isinstance(route, Route) and len(members := members[sheet.solute_of[members] >= 0]):
            asked, positions = np.unique(sheet.solute_of[members], return_inverse=True)
            sheet.enter("log_k", predictor.log_k(solutes.take(asked), route), members, positions)
    sheet.note_solutes(solutes.ionisation_notes)
    sheet.note_equations(
        Texts.picked([" ".join(route.notes) if isinstance(route, Route) else "" for route in routes], codes)
    )


def _answer_property(predictor: Predictor, rows: Rows, solutes: Solutes, sheet: Sheet) -> None:
    modelled = quantity(predictor, rows.question.property)

    def problem(asked: Conditions | PredictionError) -> str:
        kelvin = isinstance(asked, Conditions) and asked.temperature
        if kelvin and abs(kelvin - modelled.temperature) >= SAME_TEMPERATURE:
            return f"This property is modelled at {modelled.temperature:g} K, not at {kelvin:g} K."
        return ""

    sheet.fail(Texts.picked(list(map(problem, rows.conditions)), rows.conditions_of))
    sheet.enter(rows.question.property, modelled.answer(predictor, solutes))
    sheet.note_solutes(solutes.ionisation_notes)


def _routes(
    predictor: Predictor, conditions: Sequence[Conditions | PredictionError], estimate: bool
) -> list[Route | PredictionError]:
    """Solvents asked about under the same conditions are routed together, so that their equations are one batch."""
    readable = [each for each in conditions if isinstance(each, Conditions)]
    names = list({name: None for each in readable for name in (each.solvent, each.against) if name})
    phases = dict(zip(names, predictor.phases.find_all(names), strict=True))
    found: dict[Conditions | PredictionError, Route | PredictionError] = {}
    batches: dict[Conditions, dict[Conditions, Phase]] = defaultdict(dict)
    for each in readable:
        solvent = phases.get(each.solvent) or PredictionError("No solvent is given.")
        if isinstance(solvent, PredictionError):
            found[each] = solvent
        else:
            batches[replace(each, solvent="")][each] = solvent
    for shared, solvents in batches.items():
        against = phases.get(shared.against, predictor.phases.air)
        if isinstance(against, PredictionError):
            found |= dict.fromkeys(solvents, against)
        else:
            routes = predictor.routes(list(solvents.values()), against, shared.wet, shared.temperature, estimate)
            found |= zip(solvents, routes, strict=True)
    return [each if isinstance(each, PredictionError) else found[each] for each in conditions]


def _rows_by_code(codes: np.ndarray, count: int) -> Iterator[np.ndarray]:
    yield from np.split(np.argsort(codes, kind="stable"), np.bincount(codes, minlength=count).cumsum())[:count]


def _free_names(own: pd.Index, taken: pd.Index) -> list[str]:
    names = []
    for name in own:
        collides = name in taken
        while collides:
            name = f"{name}_input"
            collides = name in taken or name in own
        names.append(name)
    return names

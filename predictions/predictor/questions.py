"""What is asked of a table's rows: by its own columns, or by options that hold for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from curation.readers import Column, ReadError, Table, parse_temperature, parse_yes_no
from predictions.predictor.answers import PredictionError

T = TypeVar("T")

_CONDITIONS = (Column.SOLVENT, Column.AGAINST, Column.WET, Column.TEMPERATURE)


@dataclass(frozen=True)
class Question:
    """With a solvent, log K is asked for; with a property's key, that property; with neither, the descriptors."""

    solvents: tuple[str, ...] = ()
    """With several, each row is answered once for each."""
    against: str = ""
    wet: bool | None = None
    temperature: float | None = None
    """In kelvin."""
    property: str = ""
    estimate: bool = False


@dataclass(frozen=True)
class Conditions:
    """The part of a question that can differ from row to row."""

    solvent: str
    against: str
    wet: bool | None
    temperature: float | None


@dataclass(frozen=True)
class Rows:
    """Each row's question. What several rows share is held once, and each row points to it."""

    question: Question
    asks_log_k: bool
    structures: Sequence[str]
    structure_of: np.ndarray
    conditions: Sequence[Conditions | PredictionError]
    conditions_of: np.ndarray

    def __len__(self) -> int:
        return len(self.structure_of)

    def take(self, rows: np.ndarray) -> "Rows":
        structures, structure_of = _compacted(self.structures, self.structure_of[rows])
        conditions, conditions_of = _compacted(self.conditions, self.conditions_of[rows])
        return Rows(self.question, self.asks_log_k, structures, structure_of, conditions, conditions_of)


def read_rows(table: Table | pd.DataFrame, question: Question) -> tuple[pd.DataFrame, Rows]:
    """The input's columns, to stand beside the answers, and the question of each of their rows."""
    if isinstance(table, pd.DataFrame):
        frame, table = table, Table(table.astype(object).where(table.notna(), "").map(str).rename(columns=str))
    else:
        frame = table.frame.astype("str")
    asks_log_k = _asks_log_k(table, question)
    try:
        structure_of, structures = pd.factorize(np.array(table.structures(), dtype=object))
        conditions_of, conditions = _conditions(table, question, asks_log_k)
    except ReadError as error:
        raise PredictionError(str(error)) from error
    rows = Rows(question, asks_log_k, structures.tolist(), structure_of, conditions, conditions_of)
    frame = frame.reset_index(drop=True)
    return _for_each_solvent(frame, rows) if len(question.solvents) > 1 else (frame, rows)


def _asks_log_k(table: Table, question: Question) -> bool:
    if question.property and (question.solvents or question.against):
        raise PredictionError("Ask for a property or for log K in a solvent, not both.")
    if len(question.solvents) > 1 and table.has(Column.SOLVENT):
        raise PredictionError("The table has a solvent column, so name no solvents beside it.")
    asks = bool(question.solvents) or (table.has(Column.SOLVENT) and not question.property)
    if not asks and (question.against or question.wet is not None):
        raise PredictionError("`against` and `wet` go with a solvent. Name one.")
    return asks


def _conditions(
    table: Table, question: Question, asks_log_k: bool
) -> tuple[np.ndarray, list[Conditions | PredictionError]]:
    read = _CONDITIONS if asks_log_k else (Column.TEMPERATURE,) if question.property else ()
    cells = [table.texts(column) if column in read else [""] * len(table) for column in _CONDITIONS]
    problems = [table.problems.get(label, "") for label in table.labels] if table.problems else [""] * len(table)
    distinct: dict[tuple[str, ...], int] = {}
    codes = [distinct.setdefault(row, len(distinct)) for row in zip(problems, *cells, strict=True)]

    def settle(problem: str, solvent: str, against: str, wet: str, temperature: str) -> Conditions | PredictionError:
        try:
            if problem:
                raise ReadError(problem)
            unit = table.heading(Column.TEMPERATURE).unit
            kelvin = parse_temperature(temperature, unit, table.decimal_mark) if temperature else None
            return Conditions(
                _either("solvent", solvent or None, next(iter(question.solvents), None)) or "",
                _either("against", against or None, question.against or None) or "",
                _either("wet", parse_yes_no(wet), question.wet),
                _either("temperature", kelvin, question.temperature),
            )
        except ReadError as error:
            return PredictionError(str(error))

    return np.array(codes, dtype=int), [settle(*row) for row in distinct]


def _either(name: str, cell: T | None, option: T | None) -> T | None:
    """An option fills empty cells. It never overrules a cell, and a cell never overrules it."""
    if cell is not None and option is not None and str(cell).casefold() != str(option).casefold():
        raise ReadError(f"This row's `{name}` is {cell}, but {option} was asked for. Give only one of them.")
    return option if cell is None else cell


def _for_each_solvent(frame: pd.DataFrame, rows: Rows) -> tuple[pd.DataFrame, Rows]:
    solvents = rows.question.solvents
    row_of, solvent_of = np.divmod(np.arange(len(rows) * len(solvents)), len(solvents))
    conditions = [
        replace(each, solvent=solvent) if isinstance(each, Conditions) else each
        for each in rows.conditions
        for solvent in solvents
    ]
    crossed = replace(
        rows,
        structure_of=rows.structure_of[row_of],
        conditions=conditions,
        conditions_of=rows.conditions_of[row_of] * len(solvents) + solvent_of,
    )
    named = pd.array(list(solvents), dtype="str").take(solvent_of)
    return frame.take(row_of).reset_index(drop=True).assign(solvent=named), crossed


def _compacted(choices: Sequence[T], codes: np.ndarray) -> tuple[list[T], np.ndarray]:
    renumbered, used = pd.factorize(codes)
    return [choices[code] for code in used], renumbered

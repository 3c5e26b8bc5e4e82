"""What is asked of a table's rows: by its own columns, or by options that hold for all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature
from curation.tables import Column, ReadError, Table, parse_number, parse_temperature, parse_yes_no
from predictions.predictor.log_d import PH_NEEDS_SOLVENT, Ionisation
from predictions.predictor.predicted import PredictionError
from predictions.predictor.question import Question

T = TypeVar("T")

_CONDITIONS = (
    *(Column.SOLVENT, Column.AGAINST, Column.WET, Column.TEMPERATURE),
    *(Column.PH, Column.PKA_ACID, Column.PKA_BASE),
)


@dataclass(frozen=True)
class RowConditions:
    """The part of a question that can differ from row to row."""

    solvent: str = ""
    against: str = ""
    wet: bool | None = None
    temperature: float | None = None
    ionisation: Ionisation = field(default_factory=Ionisation)


@dataclass(frozen=True)
class QuestionRows:
    """Each row's question. What several rows share is held once, and each row points to it."""

    question: Question
    asks_log_k: bool
    asks_log_d: bool
    structures: Sequence[str]
    structure_of: np.ndarray
    conditions: Sequence[RowConditions | PredictionError]
    conditions_of: np.ndarray

    def __len__(self) -> int:
        return len(self.structure_of)

    def take(self, rows: np.ndarray) -> "QuestionRows":
        structures, structure_of = _compacted(self.structures, self.structure_of[rows])
        conditions, conditions_of = _compacted(self.conditions, self.conditions_of[rows])
        return replace(
            self, structures=structures, structure_of=structure_of, conditions=conditions, conditions_of=conditions_of
        )


def read_rows(table: Table | pd.DataFrame, question: Question) -> tuple[pd.DataFrame, QuestionRows]:
    """The input's columns, to stand beside the answers, and the question of each of their rows."""
    if isinstance(table, pd.DataFrame):
        frame, table = table, Table(table.astype(object).where(table.notna(), "").map(str).rename(columns=str))
    else:
        frame = table.frame.astype("str")
    asks_log_k = _asks_log_k(table, question)
    try:
        structure_of, structures = pd.factorize(np.array(table.structures(), dtype=object))
        conditions_of, conditions = _conditions(table, question)
    except ReadError as error:
        raise PredictionError(str(error)) from error
    asks_log_d = asks_log_k and (question.ph is not None or table.has(Column.PH))
    rows = QuestionRows(question, asks_log_k, asks_log_d, structures.tolist(), structure_of, conditions, conditions_of)
    frame = frame.reset_index(drop=True)
    return _for_each_solvent(frame, rows) if len(question.solvents) > 1 else (frame, rows)


def _asks_log_k(table: Table, question: Question) -> bool:
    """Raises PredictionError for options that this table leaves without a meaning."""
    if len(question.solvents) > 1 and table.has(Column.SOLVENT):
        raise PredictionError("The table has a solvent column, so name no solvents beside it.")
    if question.properties:
        return False
    asks = bool(question.solvents) or table.has(Column.SOLVENT)
    at_another = not is_same_temperature(question.temperature or STANDARD_TEMPERATURE, STANDARD_TEMPERATURE)
    if not asks and (question.against or question.wet is not None or question.has_ionisation or at_another):
        raise PredictionError("`against`, `wet`, a temperature and a pH go with a solvent. Name one, or clear them.")
    if not any(map(table.has, (Column.PH, Column.PKA_ACID, Column.PKA_BASE))):
        Ionisation(ph=question.ph, pka_acid=question.pka_acid, pka_base=question.pka_base)
    return asks


def _conditions(table: Table, question: Question) -> tuple[np.ndarray, list[RowConditions | PredictionError]]:
    """Each row's position among the distinct conditions, and those."""
    read = [column for column in _CONDITIONS if table.has(column)]
    if question.ph is None and Column.PH not in read:
        # A pKa describes the compound. It becomes an input only beside a pH.
        read = [column for column in read if column not in (Column.PKA_ACID, Column.PKA_BASE)]
    problems = [table.problems.get(label, "") for label in table.labels] if table.problems else [""] * len(table)
    distinct: dict[tuple[str, ...], int] = {}
    codes = [distinct.setdefault(row, len(distinct)) for row in zip(problems, *map(table.texts, read), strict=True)]
    settled: list[RowConditions | PredictionError] = []
    for problem, *cells in distinct:
        try:
            if problem:
                raise ReadError(problem)
            settled.append(_settle(table, question, dict(zip(read, cells, strict=True))))
        except (ReadError, PredictionError) as error:
            settled.append(PredictionError(str(error)))
    return np.array(codes, dtype=int), settled


def _settle(table: Table, question: Question, cells: Mapping[Column, str]) -> RowConditions:
    def number(column: Column, option: float | None) -> float | None:
        return _either(column, parse_number(cells.get(column, ""), table.decimal_mark), option)

    written, unit = cells.get(Column.TEMPERATURE), table.heading(Column.TEMPERATURE).unit
    kelvin, ph = (
        parse_temperature(written, unit, table.decimal_mark) if written else None,
        number(Column.PH, question.ph),
    )
    pka = {
        "pka_acid": number(Column.PKA_ACID, question.pka_acid),
        "pka_base": number(Column.PKA_BASE, question.pka_base),
    }
    if ph is not None and (question.properties or not (question.solvents or Column.SOLVENT in cells)):
        raise PredictionError(PH_NEEDS_SOLVENT)
    return RowConditions(
        _either("solvent", cells.get(Column.SOLVENT) or None, next(iter(question.solvents), None)) or "",
        _either("against", cells.get(Column.AGAINST) or None, question.against or None) or "",
        _either("wet", parse_yes_no(cells.get(Column.WET, "")), question.wet),
        _either("temperature", kelvin, question.temperature),
        Ionisation() if ph is None else Ionisation(ph=ph, **pka),
    )


def _either(name: str, cell: T | None, option: T | None) -> T | None:
    """An option fills empty cells. It never overrules a cell, and a cell never overrules it."""
    if cell is not None and option not in (None, cell) and str(cell).casefold() != str(option).casefold():
        raise ReadError(f"This row's `{name}` is {cell}, but {option} was asked for. Give only one of them.")
    return option if cell is None else cell


def _for_each_solvent(frame: pd.DataFrame, rows: QuestionRows) -> tuple[pd.DataFrame, QuestionRows]:
    solvents = rows.question.solvents
    row_of, solvent_of = np.divmod(np.arange(len(rows) * len(solvents)), len(solvents))
    conditions = [
        replace(each, solvent=solvent) if isinstance(each, RowConditions) else each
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

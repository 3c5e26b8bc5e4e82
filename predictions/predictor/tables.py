"""A table of questions in, and the same table with its answers out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from predictions.estimates import Basis, Level
from predictions.lfer.equations import DESCRIPTORS, STANDARD_TEMPERATURE
from predictions.predictor.answers import BASES, Answers, PredictionError
from predictions.predictor.descriptors import Solutes
from predictions.predictor.phases import Phase
from predictions.predictor.predictor import Predictor
from predictions.predictor.questions import AskedTable, Conditions, Question
from predictions.predictor.routes import Route
from predictions.predictor.solutes import Compound
from predictions.snapshots.records import SAME_TEMPERATURE

DECIMALS, SIGNIFICANT_DIGITS = 4, 6
OUTSIDE_LEVELS = (Level.OUT_OF_DOMAIN, Level.EXTRAPOLATED, Level.UNSEEN_ATOM)
OUTSIDE_NOTE = "Outside the domain of the models."


def predict_table(predictor: Predictor, frame: pd.DataFrame, question: Question) -> pd.DataFrame:
    """One row for each row of `frame`, in order: its own columns, and then the answers.

    A bad row gets an `error` and no numbers. What spoils every row raises PredictionError or SnapshotError.
    """
    table = AskedTable(*_each_solvent(frame, question))
    codes, texts = table.structures().factorize()
    found = predictor.solutes.find_all(texts.tolist())
    solutes = predictor.describe([each for each in found if isinstance(each, Compound)], question.estimate)
    is_compound = np.array([isinstance(each, Compound) for each in found], dtype=bool)
    sheet = _Sheet(np.where(is_compound, is_compound.cumsum() - 1, -1)[codes])
    sheet.fail(_texts(["" if isinstance(each, Compound) else str(each) for each in found], codes))
    sheet.note_solutes([" ".join(compound.notes) for compound in solutes.compounds])

    conditions: dict[str, object] = {}
    if table.asks_log_k:
        conditions = _answer_log_k(predictor, table, solutes, sheet)
    elif question.property:
        _answer_property(predictor, table, solutes, sheet)
    else:
        for name in DESCRIPTORS:
            sheet.enter(name, solutes.descriptor(name))

    answers = pd.DataFrame(
        {
            **sheet.quantities(),
            "smiles_used": sheet.by_solute([compound.form for compound in solutes.compounds]),
            "snapshot": predictor.snapshot.number,
            "note": sheet.notes(" ".join(predictor.notes)),
            "error": sheet.errors,
            **conditions,
        }
    )
    return pd.concat([table.frame.set_axis(_free_names(table.frame.columns, answers.columns), axis=1), answers], axis=1)


def _each_solvent(frame: pd.DataFrame, question: Question) -> tuple[pd.DataFrame, Question]:
    count = len(question.solvents)
    if count < 2:
        return frame, question
    if AskedTable(frame, replace(question, solvents=(), against="", wet=None)).asks_log_k:
        raise PredictionError("The table has a solvent column, so name no solvents beside it.")
    repeated = frame.iloc[np.repeat(np.arange(len(frame)), count)].reset_index(drop=True)
    solvents = _texts(question.solvents, np.tile(np.arange(count), len(frame)))
    return repeated.assign(solvent=solvents), replace(question, solvents=())


def _answer_log_k(predictor: Predictor, table: AskedTable, solutes: Solutes, sheet: "_Sheet") -> dict[str, object]:
    codes, conditions = table.conditions()
    routes = _routes(predictor, conditions, solutes.estimate)
    if table.question.solvents and len(routes) == 1 and isinstance(routes[0], PredictionError):
        raise routes[0]
    sheet.enter("log_k", Answers.refused(0, ""), np.array([], dtype=int), np.array([], dtype=int))
    sheet.fail(_texts(["" if isinstance(route, Route) else str(route) for route in routes], codes))
    for rows, route in zip(_rows_by_code(codes, len(routes)), routes, strict=True):
        if isinstance(route, Route) and len(rows := rows[sheet.solute_of[rows] >= 0]):
            asked, positions = np.unique(sheet.solute_of[rows], return_inverse=True)
            sheet.enter("log_k", predictor.log_k(solutes.take(asked), route), rows, positions)
    sheet.note_solutes(solutes.ionisation_notes)
    sheet.note_equations(_texts([" ".join(route.notes) if isinstance(route, Route) else "" for route in routes], codes))
    wet = _texts([("yes" if route.wet else "no") if isinstance(route, Route) else "" for route in routes], codes)
    kelvin = np.array([route.temperature if isinstance(route, Route) else None for route in routes], dtype=float)
    return {"wet_used": wet.mask(sheet.failed, ""), "temperature_k": np.where(sheet.failed, np.nan, kelvin[codes])}


def _answer_property(predictor: Predictor, table: AskedTable, solutes: Solutes, sheet: "_Sheet") -> None:
    from predictions.predictor.properties import predict_property

    def problem(asked: Conditions | PredictionError) -> str:
        if isinstance(asked, PredictionError):
            return str(asked)
        if asked.temperature and abs(asked.temperature - STANDARD_TEMPERATURE) >= SAME_TEMPERATURE:
            return f"Properties are not modelled at {asked.temperature:g} K. Leave the temperature out."
        return ""

    codes, conditions = table.conditions()
    sheet.fail(_texts(list(map(problem, conditions)), codes))
    sheet.enter(table.question.property, predict_property(predictor, solutes, table.question.property))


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


class _Sheet:
    """Gathers the answers, notes and errors of a table's rows."""

    def __init__(self, solute_of: np.ndarray) -> None:
        self.solute_of = solute_of
        """Each row's position among the solutes, or −1."""
        self._errors = self._notes = self._equation_notes = _texts([""], np.zeros(len(solute_of), dtype=int))
        self._numbers: dict[str, np.ndarray] = {}
        self._row_errors: dict[int, str] = {}
        self._row_notes: dict[int, str] = {}

    def enter(
        self, name: str, answers: Answers, rows: np.ndarray | None = None, positions: np.ndarray | None = None
    ) -> None:
        """Give `rows` the answers at `positions`. By default, each row gets its solute's."""
        if rows is None or positions is None:
            rows = np.flatnonzero(self.solute_of >= 0)
            positions = self.solute_of[rows]
        if name not in self._numbers:
            self._numbers[name] = np.full((5, len(self.solute_of)), np.nan)
        columns = (answers.values, answers.low, answers.high, answers.levels, answers.bases)
        for target, column in zip(self._numbers[name], columns, strict=True):
            target[rows] = column[positions]
        for by_row, by_position in ((self._row_errors, answers.refusals), (self._row_notes, answers.notes)):
            if by_position:
                told = np.isin(positions, list(by_position))
                by_row.update(zip(rows[told].tolist(), map(by_position.__getitem__, positions[told]), strict=True))

    def fail(self, errors: pd.Series) -> None:
        """A row keeps its first error."""
        self._errors = self._errors.mask(self._errors == "", errors)

    def note_solutes(self, notes: Sequence[str]) -> None:
        self._notes = self._notes + self.by_solute([f"{note} " if note else "" for note in notes])

    def note_equations(self, notes: pd.Series) -> None:
        """These do not show beside a measured value, which no equation gave."""
        self._equation_notes = notes

    def by_solute(self, texts: Sequence[str]) -> pd.Series:
        return _texts([*texts, ""], self.solute_of)

    @property
    def errors(self) -> pd.Series:
        if self._row_errors:
            self.fail(self._sparse(self._row_errors))
            self._row_errors = {}
        return self._errors

    @property
    def failed(self) -> np.ndarray:
        return (self.errors != "").to_numpy()

    def quantities(self) -> dict[str, object]:
        columns: dict[str, object] = {}
        for name, numbers in self._numbers.items():
            numbers[:, self.failed] = np.nan
            value, low, high = _rounded(numbers[:3], is_abraham=name in (*DESCRIPTORS, "log_k"))
            level, basis = np.nan_to_num(numbers[3:], nan=-1).astype(np.int8)
            columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
            columns[f"{name}_ul"] = pd.arrays.IntegerArray(level, level < 0)
            columns[f"{name}_basis"] = _texts([*map(str, BASES), ""], basis)
        return columns

    def notes(self, on_estimates: str) -> pd.Series:
        levels, bases = (np.array([numbers[part] for numbers in self._numbers.values()]) for part in (3, 4))
        outside = np.isin(levels, OUTSIDE_LEVELS).any(axis=0)
        estimated = (bases == BASES.index(Basis.ESTIMATED)).any(axis=0)
        general = _texts(
            ["", f"{OUTSIDE_NOTE} ", on_estimates, f"{OUTSIDE_NOTE} {on_estimates}"], outside + 2 * estimated
        )
        equations = self._equation_notes.mask((bases == BASES.index(Basis.MEASURED)).all(axis=0), "")
        notes = self._notes
        for piece in (self._sparse(self._row_notes), equations):
            if (told := piece != "").any():
                notes = notes + piece.mask(told, piece + " ")
        return (notes + general).str.rstrip().mask(self.failed, "")

    def _sparse(self, by_row: dict[int, str]) -> pd.Series:
        codes = np.full(len(self.solute_of), -1)
        codes[list(by_row)] = np.arange(len(by_row))
        return _texts([*by_row.values(), ""], codes)


def _rounded(values: np.ndarray, is_abraham: bool) -> np.ndarray:
    """A property can be on any scale, so it keeps significant digits rather than decimals."""
    if is_abraham:
        return values.round(DECIMALS) + 0.0  # Adding zero turns −0.0 into 0.0.
    return np.char.mod(f"%.{SIGNIFICANT_DIGITS}g", values).astype(float)


def _texts(choices: Sequence[str], codes: np.ndarray) -> pd.Series:
    """The text that each code picks; −1 picks the last."""
    return pd.Series(pd.array(list(choices), dtype="str").take(codes.astype(np.intp)))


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

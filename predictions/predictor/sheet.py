"""The output columns of a prediction, filled a batch at a time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from predictions.estimates import Basis, Level
from predictions.lfer.equations import DESCRIPTORS
from predictions.predictor.answers import BASES, Answers

DECIMALS, SIGNIFICANT_DIGITS = 4, 6
OUTSIDE_LEVELS = (Level.OUT_OF_DOMAIN, Level.EXTRAPOLATED, Level.UNSEEN_ATOM)
OUTSIDE_NOTE = "Outside the domain of the models."


class Sheet:
    """Gathers the answers, notes and errors of a table's rows."""

    def __init__(self, solute_of: np.ndarray) -> None:
        self.solute_of = solute_of
        """Each row's position among the solutes, or −1."""
        self._errors = self._notes = self._equation_notes = picked([""], np.zeros(len(solute_of), dtype=int))
        self._numbers: dict[str, np.ndarray] = {}
        """For each quantity: its values, lows, highs, levels and bases."""
        self._row_errors: dict[int, str] = {}
        self._row_notes: dict[int, str] = {}

    def add_quantity(self, name: str) -> None:
        if name not in self._numbers:
            self._numbers[name] = np.full((5, len(self.solute_of)), np.nan)

    def enter(
        self, name: str, answers: Answers, rows: np.ndarray | None = None, positions: np.ndarray | None = None
    ) -> None:
        """Give `rows` the answers at `positions`. By default, each row gets its solute's."""
        if rows is None or positions is None:
            rows = np.flatnonzero(self.solute_of >= 0)
            positions = self.solute_of[rows]
        self.add_quantity(name)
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
        return picked([*texts, ""], self.solute_of)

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
            columns[f"{name}_basis"] = picked([*map(str, BASES), ""], basis)
        return columns

    def notes(self, on_estimates: str) -> pd.Series:
        levels, bases = (np.array([numbers[part] for numbers in self._numbers.values()]) for part in (3, 4))
        outside = np.isin(levels, OUTSIDE_LEVELS).any(axis=0)
        estimated = (bases == BASES.index(Basis.ESTIMATED)).any(axis=0)
        general = picked(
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
        return picked([*by_row.values(), ""], codes)


def _rounded(values: np.ndarray, is_abraham: bool) -> np.ndarray:
    """A property can be on any scale, so it keeps significant digits rather than decimals."""
    if is_abraham:
        return values.round(DECIMALS) + 0.0  # Adding zero turns −0.0 into 0.0.
    return np.char.mod(f"%.{SIGNIFICANT_DIGITS}g", values).astype(float)


def picked(choices: Sequence[str], codes: np.ndarray) -> pd.Series:
    """The text that each code picks; −1 picks the last."""
    return pd.Series(pd.array(list(choices), dtype="str").take(codes.astype(np.intp)))

"""The output columns of a prediction, filled a batch at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from predictions.estimates import Basis, Level
from predictions.lfer.equations import DESCRIPTORS
from predictions.predictor.answers import BASES, Answers

DECIMALS, SIGNIFICANT_DIGITS = 4, 6
OUTSIDE_LEVELS = (Level.OUT_OF_DOMAIN, Level.EXTRAPOLATED, Level.UNSEEN_ATOM)
OUTSIDE_NOTE = "Outside the domain of the models."

_STR = pd.StringDtype(na_value=np.nan)


@dataclass(frozen=True)
class Texts:
    """A column of text as its distinct values and a code for each row, so that a million rows cost little."""

    choices: Sequence[str]
    """The first is always empty."""
    codes: np.ndarray

    @classmethod
    def picked(cls, choices: Sequence[str], positions: np.ndarray) -> "Texts":
        """The choice at each position, and nothing for −1."""
        distinct = {"": 0}
        codes = np.array([*(distinct.setdefault(choice, len(distinct)) for choice in choices), 0])
        return cls(list(distinct), codes[positions])

    @classmethod
    def sparse(cls, by_row: Mapping[int, str], count: int) -> "Texts":
        positions = np.full(count, -1)
        positions[list(by_row)] = np.arange(len(by_row))
        return cls.picked(list(by_row.values()), positions)

    def without(self, rows: np.ndarray) -> "Texts":
        return Texts(self.choices, np.where(rows, 0, self.codes))

    def otherwise(self, other: "Texts") -> "Texts":
        return self._combined(other, lambda first, second: first or second)

    def followed_by(self, other: "Texts") -> "Texts":
        return self._combined(other, lambda first, second: f"{first} {second}".strip())

    def column(self) -> pd.api.extensions.ExtensionArray:
        return pd.arrays.ArrowStringArray(pa.array(self.choices, pa.large_string()).take(self.codes), dtype=_STR)

    def _combined(self, other: "Texts", combine: Callable[[str, str], str]) -> "Texts":
        if len(other.choices) == 1:
            return self
        positions, pairs = pd.factorize(self.codes * len(other.choices) + other.codes)
        firsts, seconds = np.divmod(pairs, len(other.choices))
        texts = [combine(self.choices[one], other.choices[two]) for one, two in zip(firsts, seconds, strict=True)]
        return Texts.picked(texts, positions)


class Sheet:
    """Gathers the answers, notes and errors of a table's rows."""

    def __init__(self, solute_of: np.ndarray) -> None:
        self.solute_of = solute_of
        """Each row's position among the solutes, or −1."""
        self._errors = self._notes = self._equation_notes = Texts.sparse({}, len(solute_of))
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

    def fail(self, errors: Texts) -> None:
        """A row keeps its first error."""
        self._errors = self._errors.otherwise(errors)

    def note_solutes(self, notes: Sequence[str]) -> None:
        self._notes = self._notes.followed_by(Texts.picked(notes, self.solute_of))

    def note_equations(self, notes: Texts) -> None:
        """These do not show beside a measured value, which no equation gave."""
        self._equation_notes = notes

    def errors(self) -> Texts:
        return self._errors.otherwise(Texts.sparse(self._row_errors, len(self.solute_of)))

    def quantities(self, failed: np.ndarray) -> dict[str, object]:
        columns: dict[str, object] = {}
        for name, numbers in self._numbers.items():
            numbers[:, failed] = np.nan
            value, low, high = _rounded(numbers[:3], is_abraham=name in (*DESCRIPTORS, "log_k"))
            level, basis = (np.where(np.isnan(codes), -1, codes).astype(np.int8) for codes in numbers[3:])
            columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
            columns[f"{name}_ul"] = pd.arrays.IntegerArray(level, level < 0)
            columns[f"{name}_basis"] = Texts.picked(list(map(str, BASES)), basis).column()
        return columns

    def notes(self, on_estimates: str) -> Texts:
        levels, bases = (np.array([numbers[part] for numbers in self._numbers.values()]) for part in (3, 4))
        outside = np.isin(levels, OUTSIDE_LEVELS).any(axis=0)
        estimated = (bases == BASES.index(Basis.ESTIMATED)).any(axis=0)
        return (
            self._notes.followed_by(Texts.sparse(self._row_notes, len(self.solute_of)))
            .followed_by(self._equation_notes.without((bases == BASES.index(Basis.MEASURED)).all(axis=0)))
            .followed_by(Texts.picked([OUTSIDE_NOTE], np.where(outside, 0, -1)))
            .followed_by(Texts.picked([on_estimates], np.where(estimated, 0, -1)))
        )


def _rounded(values: np.ndarray, is_abraham: bool) -> np.ndarray:
    """A property can be on any scale, so it keeps significant digits rather than decimals."""
    if is_abraham:
        return values.round(DECIMALS) + 0.0  # Adding zero turns −0.0 into 0.0.
    return np.char.mod(f"%.{SIGNIFICANT_DIGITS}g", values).astype(float)

"""A table's rows, read by standard column. An error names the column."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import TypeVar

from curation.domain.entries import Publication
from curation.domain.errors import quoted
from curation.models import Split
from curation.models.references import normalise_doi
from curation.tables import Column, ReadError, Table, parse_number, parse_temperature, parse_yes_no
from curation.tables.marks import Mark, find_marks
from curation.tables.numbers import Reported, is_gap, parse_reported

T = TypeVar("T")

_SPLITS = {"training": Split.TRAIN} | dict.fromkeys(["validation", "test", "testing"], Split.VALIDATE)


class Columns:
    """Remembers which columns were read, so that the user can be told about the others."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._texts: dict[Column, list[str]] = {}
        self.is_export = table.has(Column.ID) and table.has(Column.SNAPSHOT)

    def __getitem__(self, column: Column) -> list[str]:
        if column not in self._texts:
            self._texts[column] = ["" if is_gap(text) else text for text in self.table.cells(column)]
        return self._texts[column]

    def rows(self) -> Iterator["Cells"]:
        return (Cells(self, index, label) for index, label in enumerate(self.table.labels))

    @cached_property
    def marks(self) -> dict[int, list[Mark]]:
        """By row, the cells that speak of a prediction. In an export only two columns can, as the rest is on record."""
        if not self.is_export:
            return find_marks(self.table)
        own = [header for column in (Column.METHOD, Column.ORIGIN) if (header := self.table.header(column))]
        return find_marks(Table(self.table.frame[own]))

    @property
    def unread(self) -> list[str]:
        read = {self.table.header(column) for column in self._texts}
        read |= {mark.header for marks in self.marks.values() for mark in marks}
        return [header for header in self.table.frame.columns if header not in read]


class Cells:
    def __init__(self, columns: Columns, index: int, label: str) -> None:
        self.columns, self.index, self.label = columns, index, label
        self.notes: list[str] = []

    def __getitem__(self, column: Column) -> str:
        return self.columns[column][self.index]

    def marks(self, columns: Collection[Column]) -> list[Mark]:
        """Return the row's cells which say that the value in one of these columns is, or may be, a prediction."""
        if not (marks := self.columns.marks.get(self.index)):
            return []
        headers = {"", *map(self.columns.table.header, columns)}
        return [mark for mark in marks if mark.about in headers]

    def parsed(self, column: Column, parse: Callable[[str], T]) -> T | None:
        """None for a gap."""
        try:
            return parse(self[column]) if self[column] else None
        except ReadError as error:
            raise ReadError(f"Column {quoted(self.columns.table.header(column) or column)}: {error}") from None

    def reported(self, column: Column) -> Reported | None:
        return self.parsed(column, lambda text: parse_reported(text, self.columns.table.decimal_mark))

    def number(self, column: Column) -> float | None:
        value = self.parsed(column, lambda text: parse_number(text, self.columns.table.decimal_mark))
        if value is None and self[column]:
            self.notes.append(f"{column} = {self[column]} marks a gap, and is left empty.")
        return value

    def count(self, column: Column, most: int) -> int | None:
        value = self.number(column)
        if value is not None and not (value.is_integer() and 0 <= value <= most):
            raise ReadError(f"{column} must be a whole number up to {most}, not {quoted(self[column])}.")
        return None if value is None else int(value)

    def flag(self, column: Column) -> bool | None:
        return self.parsed(column, parse_yes_no)

    def choice(self, column: Column, choices: Collection[str]) -> str:
        known = {choice.casefold(): choice for choice in choices}
        if self[column] and self[column].casefold() not in known:
            raise ReadError(f"{column} is {quoted(self[column])}, but must be one of {', '.join(choices)}.")
        return known.get(self[column].casefold(), "")

    def temperature(self) -> float | None:
        if not self[Column.TEMPERATURE]:
            return None
        table = self.columns.table
        unit = table.heading(Column.TEMPERATURE).unit
        return self.parsed(Column.TEMPERATURE, lambda text: parse_temperature(text, unit, table.decimal_mark))

    def split(self) -> str:
        word = self[Column.SPLIT].casefold()
        return word if word in Split.values else _SPLITS.get(word, "")

    def publication(self) -> Publication | None:
        citation, doi = self[Column.REFERENCE], normalise_doi(self[Column.DOI]) or ""
        if self[Column.DOI] and not doi:
            raise ReadError(f"{quoted(self[Column.DOI])} is not a DOI, which is written like 10.1021/es200855w.")
        if not (citation or doi):
            return None
        year = self.count(Column.YEAR, 2200)
        if self.columns.is_export:
            return Publication(citation, doi, year)
        shown = Publication.cited(citation or f"doi:{doi}")
        return Publication(shown.citation, doi or shown.doi, year or shown.year)

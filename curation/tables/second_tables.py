"""Notices a second table below or beside the first, so that no row is read under another table's header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from curation.domain.errors import ReadError, quoted
from curation.tables.columns import (
    IDENTIFIERS,
    PROPERTIES,
    QUANTITIES,
    SUBJECT_SPELLINGS,
    SUBJECTS,
    Column,
    Heading,
    column_of,
    read_heading,
)
from curation.tables.headers import is_caption
from curation.tables.numbers import is_gap
from curation.tables.provenance import LONGEST, Claim, footnote_claim, method_claim, title_claim
from curation.tables.rows import GridRow

_ADVICE = "Put each table in a file or sheet of its own."
_DIGIT_FIRST = re.compile(r"[-−+<>~≤≥. ]*\d")
_CONTINUED = re.compile(r"(?i)(?:table|page) \w?\d|.*\b(?:continued|cont'?d)\b")
_LOGARITHM = re.compile(r"(?:[Ll]og(?:10)?|LOG|ln|lg)(?:[ _(]+\w|[A-Z])|p[A-Z][A-Za-z]")
_SUBJECT_OPENING = re.compile(rf"(?i)[# ]*(?:{'|'.join({spelling[:3] for spelling in SUBJECT_SPELLINGS})})\D*$")
_PLAIN_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIHcnops]|[^A-Za-z\s])+")
_SHAPES = {
    Column.SMILES: re.compile(r"(?:\[.*?\]|\{\w+\}|Cl|Br|[BCNOPSFIbcnops]|[^A-Za-z])*(?:\s.*)?"),
    Column.CAS: re.compile(r".*\d.*"),
}


def _word_column(text: str) -> Column | None:
    """Return the column that a cell names in a word. A lone letter, as in `[K]`, is as likely a structure."""
    if sum(map(str.isalnum, text[:LONGEST])) < 3:
        return None
    return column_of(text) or column_of(text.removesuffix("s"))


def is_header(row: GridRow) -> bool:
    """Return whether a row heads a table by itself: it names both compounds or phases, and a quantity."""
    columns = {column_of(text) for text in row.texts.values()}
    return not row.has_number and not columns.isdisjoint(SUBJECTS) and not columns.isdisjoint(QUANTITIES)


class FirstTable:
    """The table under a header. `header_rows` are the rows around the header, which a long table may repeat."""

    def __init__(self, header: GridRow, header_rows: Iterable[GridRow]) -> None:
        self._header, self._meaning = header, _meaning(header)
        self._header_rows = [_meaning(row) for row in header_rows]
        self._columns = {index: column_of(text) for index, text in header.texts.items()}
        self._subjects = [index for subject in SUBJECTS for index, found in self._columns.items() if found is subject]
        self._values = [index for index, found in self._columns.items() if found in QUANTITIES]
        self._unknown = [index for index, found in self._columns.items() if found is None]
        self._has_had_values = False
        self._subject_names = {header.cells[index] for index in self._subjects}

    def rows(self, rows: Iterable[GridRow]) -> Iterator[GridRow]:
        """Yield the rows less any repeats of the header, and raise ReadError where another table begins."""
        previous, title = 0, None
        for row in rows:
            is_first, after_gap, previous = not previous, row.number > previous + 1 > 1, row.number
            if not self._is_plainly_data(row.cells, is_first or after_gap):
                if (meaning := _meaning(row)) == self._meaning or meaning in self._header_rows:
                    continue
                if self._is_another_header(row, after_gap):
                    raise ReadError(
                        f"Row {row.number} is a header, {_shown(row)}, that differs from the one above. {_ADVICE}"
                    )
                if self._has_had_values and footnote_claim(" ".join(row.texts.values())) is Claim.PREDICTED:
                    self._refuse_footnote(row)
                if self._is_another_title(row):
                    title = title or row
                elif len(row.texts) == 1 < len(self._columns) and _CONTINUED.match("".join(row.texts.values())):
                    continue
            # A title with no values under it is a footnote.
            if title and any(_DIGIT_FIRST.match(row.texts.get(index, "")) for index in self._values or self._unknown):
                raise ReadError(
                    f"Row {title.number} says {_shown(title)}, so the rows below it may not hold what the header "
                    f"says. {_ADVICE}"
                )
            yield row

    def _refuse_footnote(self, row: GridRow) -> None:
        """A footnote that calls the values predicted holds for each column whose header does not say otherwise."""
        unmarked = [index for index in self._values if method_claim(self._header.cells[index]) is Claim.NONE]
        has_predictions = any(method_claim(text) is Claim.PREDICTED for text in self._header.cells)
        if not has_predictions and (unmarked or not self._values) and not row.texts.keys() & set(self._values):
            raise ReadError(
                f"Row {row.number} says {_shown(row)}, so the values above it may be predicted. Add (measured) or "
                "(predicted) to the header of each column of values, or remove that row."
            )

    def _is_plainly_data(self, cells: Sequence[str], opens_a_block: bool) -> bool:
        """Settle nearly every row at a glance, as reading its cells as headers and titles takes ten times as long."""
        if not self._subject_names.isdisjoint(cells):
            return False
        count, words = len(cells), False
        for index in self._values or self._unknown:
            if index < count and (cell := cells[index]):
                if _DIGIT_FIRST.match(cell):
                    self._has_had_values = True
                    return True
                words = words or not is_gap(cell)
        subject = ""
        for index in self._subjects:
            if index < count and (subject := cells[index]):
                break
        if opens_a_block or not subject or (words and self._values):
            return False
        if _SUBJECT_OPENING.match(subject) and _word_column(subject) in SUBJECTS:
            return False
        # A compound alone in its row may be a title, which matters only in a table that has values.
        return not self._has_had_values or count - cells.count("") > 1 or bool(_PLAIN_SMILES.fullmatch(subject))

    def _is_another_header(self, row: GridRow, after_gap: bool) -> bool:
        cells = row.texts
        subject = next((index for index in self._subjects if index in cells), None)
        if subject is not None and _word_column(cells[subject]) in SUBJECTS:
            return True
        if row.has_number or not self._subjects:
            return False
        is_misfit = subject is not None and not self._fits(subject, cells[subject])
        if is_header(row) or (is_misfit and any(_word_column(text) in SUBJECTS for text in cells.values())):
            return True
        values = [cells[index] for index in self._values or self._unknown if not is_gap(cells.get(index, ""))]
        if any(_word_column(text) in QUANTITIES or _LOGARITHM.match(text) for text in values):
            return bool(self._values) or subject is None or (after_gap and is_misfit)
        if subject is None:
            return bool(values) and is_caption(self._header.cells, row)
        return after_gap and bool(self._values and values) and is_misfit

    def _fits(self, index: int, text: str) -> bool:
        """Return whether a cell looks like what its column holds. Any text could be a name."""
        shapes = [shape for column, shape in _SHAPES.items() if column is self._columns[index]]
        return is_gap(text) or all(shape.fullmatch(text[:60]) or "[" in text for shape in shapes)

    def _is_another_title(self, row: GridRow) -> bool:
        """Return whether a row with no values says that predictions, or values of another property, follow."""
        cells = row.texts
        if row.has_number or (len(cells) > 1 and not cells.keys().isdisjoint(self._subjects)):
            return False
        if any(title_claim(text) is Claim.PREDICTED for text in cells.values()):
            return True
        words = " ".join(cells.values())[:LONGEST].split() if self._values else []
        named = {_word_column(" ".join(words[start : start + size])) for start in range(len(words)) for size in (1, 2)}
        return bool(named.intersection(PROPERTIES).difference(self._columns.values()))


def _meaning(row: GridRow) -> dict[int, Heading | str]:
    """Return what a header row says, whatever its spelling."""
    return {
        index: replace(heading, rank=0) if (heading := read_heading(text)) else text.casefold()
        for index, text in row.texts.items()
    }


def _shown(row: GridRow) -> str:
    return quoted(", ".join(row.texts.values()))


def side_by_side(header: GridRow, headers: Sequence[str]) -> dict[str, str]:
    """Return, by header, why a column of compounds may begin a second table. Raise ReadError where it plainly does.

    `headers` are the names that the table gives to the cells of `header`.
    """
    cells = header.texts
    columns = {index: column_of(text) for index, text in cells.items() if text.casefold() != "title"}
    compounds = [index for index, column in columns.items() if column in IDENTIFIERS]
    values = [index for index, column in columns.items() if column in QUANTITIES]
    doubts = {}
    for position, second in enumerate(compounds[1:], start=1):
        twins = [index for index in compounds[:position] if columns[index] is columns[second]]
        after_gap = second - 1 not in cells
        has_own_values = any(index > second for index in values)
        message = (
            f"Row {header.number} has a second column of compounds, {quoted(cells[second])} in column {second + 1}, "
            f"as if two tables stood side by side. {_ADVICE}"
        )
        if twins and after_gap and twins[0] + 1 in cells:
            raise ReadError(message)
        follows_values = any(compounds[0] < index < second for index in values)
        is_repeated = any(cells[index] == cells[second] and index + 1 < second for index in twins)
        if has_own_values and (is_repeated or (follows_values and (twins or after_gap))):
            doubts[headers[second]] = f"{message} If it is one table, leave that column unread with --column."
    return doubts

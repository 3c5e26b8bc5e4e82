"""Reads a header together with the titles and group labels above it, and the units and marks below it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from curation.domain.errors import quoted
from curation.tables.columns import QUANTITIES, SUBJECTS, Column, column_of, marked_predicted
from curation.tables.provenance import Claim, is_bare_claim, method_claim, title_claim, without_claim
from curation.tables.rows import NUMBER, GridRow

MOST_ROWS_BELOW = 3
_SHEET_NAME = -1
"""The row of a mark that stands in the sheet's name."""
_UNIT = re.compile(r"^(-|K|C|M|[khm]?Pa|atm|bar|mmHg)$|[/°]|^log")
_GO_WITH_A_VALUE = (None, Column.UNCERTAINTY, Column.METHOD, *QUANTITIES)
"""The columns that a group label speaks of. A temperature or a reference under it is still the whole row's."""


@dataclass(frozen=True)
class Header:
    headers: list[str]
    """Each is unique. That of a column which another row marks as predicted ends in "(predicted)"."""
    units: Mapping[str, str]
    doubts: Mapping[str, str]
    """By header, why the column may be predicted."""
    below: Sequence[GridRow]
    """The rows under the header that belong to it."""


@dataclass(frozen=True)
class _Mark:
    """What one cell says about one column."""

    claim: Claim
    row: int
    text: str
    is_certain: bool = True
    """Whether the cell is known to reach the column."""


def read_header(
    above: Sequence[GridRow], row: GridRow, body: Sequence[GridRow], width: int, sheet_name: str = ""
) -> Header:
    """Read the header in `row`, given the rows above it, the first rows under it and the name of its sheet."""
    names = (row.cells + [""] * width)[:width]
    if body and _is_upper_half(names, body[0]):
        labels = [name * is_bare_claim(name) for name in names]
        lower = body[0].texts
        names = [lower.get(index, name) for index, name in enumerate(names)]
        above, halves = [*above, GridRow(row.number, labels, row.spans)], [body[0]]
    else:
        halves = []
    below = list(takewhile(lambda found: is_caption(names, found), body[len(halves) :][:MOST_ROWS_BELOW]))
    marks: dict[int, _Mark] = {}
    units: dict[int, str] = {}
    # The nearer a mark is to the values, the later it comes here, and the last one counts.
    for found in above:
        marks |= _labels(names, found)
    for index, name in enumerate(names):
        if (claim := method_claim(name)) is not Claim.NONE:
            marks[index] = _Mark(claim, row.number, name)
    for found in below:
        for index, text in _captions(names, found).items():
            if (claim := method_claim(text)) is not Claim.NONE:
                marks[index], text = _Mark(claim, found.number, text), without_claim(text)
                # One header may stand over both an "exp" and a "calc".
                if index and not names[index].strip() and index - 1 in marks:
                    names[index] = names[index - 1]
            if unit := re.sub(r"^[(\[](.*)[)\]]$", r"\1", text):
                units[index] = "" if unit == "-" else unit
    predicted = {index for index, mark in marks.items() if mark.claim is Claim.PREDICTED and mark.is_certain}
    headers = _unique(
        marked_predicted(name) if index in predicted and method_claim(name) is Claim.NONE and name.strip() else name
        for index, name in enumerate(names)
    )
    doubts = {
        headers[index]: _doubt(mark, headers[index])
        for index, mark in (_titled(names, above, predicted, sheet_name) | marks).items()
        if index not in predicted
        and mark.claim is not Claim.MEASURED
        and column_of(names[index]) in (None, *QUANTITIES)
        and method_claim(names[index]) is Claim.NONE
    }
    return Header(headers, {headers[index]: unit for index, unit in units.items()}, doubts, [*halves, *below])


def is_caption(names: Sequence[str], row: GridRow) -> bool:
    """Return whether a row under these headers gives units or marks, and no compound, no phase and no number."""
    cells = _captions(names, row)
    subjects = [index for index, name in enumerate(names) if column_of(name) in SUBJECTS]
    if not subjects or any(cells.get(index, "-") != "-" for index in subjects):
        return False
    plain = [text for text in cells.values() if method_claim(text) is Claim.NONE]
    if any(re.match(r"[-−+<>~ ]*[\d.,]+(?![/\d])", text) for text in cells.values()):
        return False
    if any(len(text) > 25 for text in plain):
        return False
    return len(plain) < len(cells) or any(_UNIT.search(text.strip("()[]")) for text in plain)


def _captions(names: Sequence[str], row: GridRow) -> dict[int, str]:
    """Return a row's cells by column, less those of a header that is merged down into it."""
    cells = row.texts
    for first, last in (row.spans or {}).items():
        cells |= dict.fromkeys(range(first, min(last + 1, len(names))), cells[first]) if first in cells else {}
    return {index: text for index, text in cells.items() if index < len(names) and text != names[index].strip()}


def _is_upper_half(names: Sequence[str], lower: GridRow) -> bool:
    """Return whether the headers are only labels such as "Predicted", over a row that names the quantities."""
    cells = _captions(names, lower)
    return (
        not any(map(NUMBER.match, cells.values()))
        and not any(column_of(names[index]) in SUBJECTS for index in cells)
        and any(
            is_bare_claim(names[index]) and column_of(text) in QUANTITIES and column_of(text) is not Column.VALUE
            for index, text in cells.items()
            if text not in ("K", "log K", "ln K", "C")
        )
    )


def _label_cells(names: Sequence[str], row: GridRow) -> dict[int, str]:
    """Return the cells that stand over values. Those over the compounds or in the corner make up a title."""
    return {
        index: text
        for index, text in _captions(names, GridRow(row.number, row.cells)).items()
        if column_of(names[index]) not in SUBJECTS and (index or column_of(names[index]) in QUANTITIES)
    }


def _labels(names: Sequence[str], row: GridRow) -> Iterator[tuple[int, _Mark]]:
    """Yield what the group labels in a row above the header say about each column.

    A merged label covers its own columns. CSV keeps no merges, so there a label runs on to the next one. Where the row
    has no other label, nothing tells how far it reaches.
    """
    labels = _label_cells(names, row)
    for first, text in labels.items():
        claim = title_claim(text)
        if claim is Claim.NONE or (claim is Claim.UNCLEAR and len(labels) == 1):
            continue
        stop = (row.spans.get(first, first) + 1) if row.spans else min((i for i in labels if i > first), default=None)
        for index, name in enumerate(names[first:stop], start=first):
            if column_of(name) in SUBJECTS:
                break
            is_certain = index == first or bool(row.spans) or len(labels) > 1
            if column_of(name) in _GO_WITH_A_VALUE and (is_certain or claim is not Claim.MEASURED):
                yield index, _Mark(claim, row.number, text, is_certain)


def _titled(names: Sequence[str], above: Sequence[GridRow], predicted: set[int], sheet_name: str) -> dict[int, _Mark]:
    """Return the columns that a title such as "Predicted values" may mean: those with no predicted twin."""
    twins = {without_claim(names[index]).casefold() for index in predicted}
    titles = {
        row.number: ", ".join(row.texts.values())
        for row in above
        if not (set(row.texts) <= set(_label_cells(names, row)) or _label_cells(names, row).keys() & predicted)
    }
    for number, text in (titles | {_SHEET_NAME: sheet_name}).items():
        if title_claim(text) is Claim.PREDICTED:
            mark = _Mark(Claim.PREDICTED, number, text, is_certain=False)
            return {index: mark for index, name in enumerate(names) if name.strip().casefold() not in twins}
    return {}


def _doubt(mark: _Mark, header: str) -> str:
    place = "The sheet's name" if mark.row == _SHEET_NAME else f"Row {mark.row}"
    return (
        f"{place} says {quoted(mark.text)}, so the column {quoted(header.strip())} may be predicted. Add "
        "(measured) or (predicted) to its header, or use --column to read it or to leave it unread."
    )


def _unique(names: Iterable[str]) -> list[str]:
    headers: dict[str, None] = {}
    for number, name in enumerate(names, start=1):
        header = name if name.strip() else f"column {number}"
        while header in headers:
            header += " "
        headers[header] = None
    return list(headers)

"""Finds the table in a grid of cells, as CSV files and spreadsheets hold it: titles above, gaps, a total below."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from curation.domain.errors import ReadError
from curation.tables.columns import header_score
from curation.tables.headers import read_header
from curation.tables.limits import check_shape
from curation.tables.rows import GridRow
from curation.tables.second_tables import FirstTable, is_header, side_by_side
from curation.tables.tables import Line, Sheet

HEAD = 40
"""The header is looked for among this many rows that are not empty."""

_TOTAL = re.compile(r"(?i)(grand )?total:?|sum:?")


def filled(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    return (row for row in rows if (width := row.width) and not (width == 1 and row.cells[0].startswith("```")))


def score(head: Sequence[GridRow]) -> int:
    """How clearly these rows hold a header."""
    return max((header_score(row.cells[:200]) for row in head), default=0)


def usual_width(head: Sequence[GridRow]) -> int:
    return Counter(row.width for row in head).most_common(1)[0][0] if head else 0


def to_sheet(rows: Iterable[GridRow], *, delimiter: str = "", notes: Sequence[str] = (), name: str = "") -> Sheet:
    rest = filled(rows)
    head = list(islice(rest, HEAD))
    if not head:
        raise ReadError("The file is empty.")
    check_shape(1, max(row.width for row in head))
    if score(head):
        start = _header_position(head)
    elif usual_width(head) > 1:
        start = next(index for index, row in enumerate(head) if row.width >= usual_width(head))
    else:
        # A bare list of structures or names.
        head, start = [GridRow(0, ["structure"]), *head], 0
    header, body = head[start], head[start + 1 :]
    # In delimited text, cells beyond the header come from a stray separator, and have shifted the others.
    width = max([header.width, *(row.width for row in body if not delimiter or row.width <= len(header.cells))])
    found = read_header(head[:start], header, body, width, name)
    doubts = {**side_by_side(header, found.headers), **found.doubts}
    table = FirstTable(header, [*head[:start], *found.below])
    lines = _lines(table.rows(chain(body[len(found.below) :], rest)), width, delimiter)
    above = [f"The header is in row {header.number}; the rows above it are not read."] if start else []
    return Sheet(found.headers, lines, found.units, notes=[*notes, *above], doubts=doubts)


def _header_position(head: Sequence[GridRow]) -> int:
    """Return where the clearest header is, unless a table with values of its own stands above it."""
    scores = [score([row]) for row in head]
    best = scores.index(max(scores))
    for index, row in enumerate(head[:best]):
        if is_header(row) and any(below.has_number for below in head[index + 1 : best]):
            return _header_position(head[:best])
    return best


def _lines(rows: Iterator[GridRow], width: int, delimiter: str) -> Iterator[Line]:
    for row in rows:
        cells, problem = row.cells, ""
        if len(cells) > width and row.width > width:
            hint = f"Put quotes around a cell that has “{delimiter}” in it." if delimiter else "Give each a header."
            problem = f"The row has {row.width} cells, and the header {width}. {hint}"
        elif _TOTAL.fullmatch(cells[0].strip()):
            problem = "This is a row of totals. Remove it."
        if len(cells) != width:
            cells = (cells + [""] * width)[:width]
        yield Line(f"Row {row.number}", cells, problem)

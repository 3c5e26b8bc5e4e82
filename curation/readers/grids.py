"""Finds the table in a grid of cells, as CSV files and spreadsheets hold it: titles above, gaps, a total below."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from curation.readers.columns import IDENTIFIERS, header_score, read_heading
from curation.readers.limits import ReadError, check_shape
from curation.readers.tables import Line, Sheet

HEAD = 40
"""The header is looked for among this many rows that are not empty."""

_TOTAL = re.compile(r"(?i)(grand )?total:?|sum:?")


@dataclass(frozen=True, slots=True)
class GridRow:
    number: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Up to the last cell that is not empty."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width


def filled(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    return (row for row in rows if row.width and not (row.width == 1 and row.cells[0].startswith("```")))


def score(head: Sequence[GridRow]) -> int:
    """How clearly these rows hold a header."""
    return max((header_score(row.cells[:200]) for row in head), default=0)


def usual_width(head: Sequence[GridRow]) -> int:
    return Counter(row.width for row in head).most_common(1)[0][0] if head else 0


def to_sheet(rows: Iterable[GridRow], *, delimiter: str = "", notes: Sequence[str] = ()) -> Sheet:
    rest = filled(rows)
    head = list(islice(rest, HEAD))
    if not head:
        raise ReadError("The file is empty.")
    check_shape(1, max(row.width for row in head))
    if best := score(head):
        start = next(index for index, row in enumerate(head) if score([row]) == best)
    elif usual_width(head) > 1:
        start = next(index for index, row in enumerate(head) if row.width >= usual_width(head))
    else:
        # A bare list of structures or names.
        head, start = [GridRow(0, ["structure"]), *head], 0
    header, body = head[start], head[start + 1 :]
    # In delimited text, cells beyond the header come from a stray separator, and have shifted the others.
    width = max([header.width, *(row.width for row in body if not delimiter or row.width <= len(header.cells))])
    headers = _named((header.cells + [""] * width)[:width])
    units = _units(headers, body[0]) if body else {}
    lines = _lines(chain(body[1:] if units else body, rest), width, delimiter)
    above = [f"The header is in row {header.number}; the rows above it are not read."] if start else []
    return Sheet(headers, lines, units, notes=[*notes, *above])


def _named(cells: Sequence[str]) -> list[str]:
    """The headers, each made unique."""
    headers: dict[str, None] = {}
    for number, cell in enumerate(cells, start=1):
        header = cell if cell.strip() else f"column {number}"
        while header in headers:
            header += " "
        headers[header] = None
    return list(headers)


def _units(headers: Sequence[str], row: GridRow) -> dict[str, str]:
    """The units, if this row below the header holds nothing else: no compound, no phase and no number."""
    cells = {header: cell.strip() for header, cell in zip(headers, row.cells, strict=False) if cell.strip()}
    subjects = [h for h in headers if (found := read_heading(h)) and found.column in (*IDENTIFIERS, "solvent")]
    if not subjects or any(cells.get(header, "-") != "-" for header in subjects):
        return {}
    if any(re.match(r"[-−+<>~ ]*[\d.,]+(?![/\d])", cell) or len(cell) > 25 for cell in cells.values()):
        return {}
    units = {header: re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for header, cell in cells.items()}
    looks_like_units = any(re.search(r"^(-|K|C|M|[khm]?Pa|atm|bar|mmHg)$|[/°]|^log", unit) for unit in units.values())
    return {header: "" if unit == "-" else unit for header, unit in units.items()} if looks_like_units else {}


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

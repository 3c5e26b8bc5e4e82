"""CSV, TSV and .smi files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from curation.domain.errors import ReadError
from curation.tables.columns import header_score
from curation.tables.grids import HEAD, filled, score, to_sheet, usual_width
from curation.tables.rows import GridRow
from curation.tables.tables import Line, Sheet

FORMULA = re.compile(r"'*(?:[=@\t\r]|[-+](?!(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?\Z|\Z)| +[=@])")
"""How text begins that a spreadsheet would run. It is written after an apostrophe, and read back without."""

_NO_DELIMITER = "\x1f"


def read_delimited(lines: Iterator[str]) -> Sheet:
    head = list(islice(lines, 5 * HEAD))
    if head and (stated := re.fullmatch(r'"?sep=([^"\r\n ])"?[,;]*\s*', head[0])):
        head[0], delimiter = "\n", stated[1]
    else:
        # The first of equals wins, so a single column of names is never cut at their commas.
        delimiter = max(_NO_DELIMITER + "\t;,|", key=lambda candidate: _fit(head, candidate))
    return to_sheet(_rows(chain(head, lines), delimiter), delimiter=delimiter)


def _fit(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How well a delimiter finds a header; then, how many columns it finds."""
    head: list[GridRow] = []
    with suppress(ReadError):
        head.extend(islice(filled(_rows(lines, delimiter)), HEAD))
    if best := score(head):
        return best, next(len(row.cells) for row in head if score([row]) == best)
    # With no known header, commas may as well belong to names such as 1,2-dichloroethane.
    locants = delimiter == "," and any(re.match(r"[^,]*[\dNO]['′]?,(\d+|[NO])['′]?[-,]", line) for line in lines[:1])
    return 0, 0 if locants else max(usual_width(head), 1)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[GridRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield GridRow(number, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell[1:]) else cell for cell in cells])
    except csv.Error as error:
        raise ReadError(f"Row {number + 1}: {error}. Look for a quotation mark that is not closed.") from None


def read_smi(lines: Iterator[str]) -> Sheet:
    """A SMILES on each line, and perhaps a name after a space. With a header, any columns between tabs."""
    head = list(islice(lines, HEAD))
    if any((header_score(line.split("\t")) and "\t" in line) or header_score(line.split(",")) > 1 for line in head[:1]):
        return read_delimited(chain(head, lines))
    parts = ((number, line.split(maxsplit=1)) for number, line in enumerate(chain(head, lines), start=1))
    rows = (
        Line(f"Row {number}", [cells[0], "".join(cells[1:]).strip()])
        for number, cells in parts
        if cells and not cells[0].startswith(("#", "```")) and cells[0].lower() != "smiles"
    )
    if (first := next(rows, None)) is None:
        raise ReadError("The file is empty.")
    return Sheet(["smiles", "name"], chain([first], rows))

"""One row of a grid of cells, as CSV files and spreadsheets hold it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

NUMBER = re.compile(r"\s*[<>~≤≥]? ?[-−+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?(?:(?: ?°\w| \S+)?\s*$| ?±)")
"""A cell that holds a number, perhaps with its unit."""


@dataclass(frozen=True, slots=True)
class GridRow:
    number: int
    cells: list[str]
    spans: Mapping[int, int] | None = None
    """By its first column, the last column of each cell that a workbook merges across several."""

    @property
    def width(self) -> int:
        """Up to the last cell that is not empty."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    @property
    def texts(self) -> dict[int, str]:
        """By column, the cells that are not empty."""
        return {index: text for index, cell in enumerate(self.cells) if (text := cell.strip())}

    @property
    def has_number(self) -> bool:
        return any(map(NUMBER.match, self.cells))

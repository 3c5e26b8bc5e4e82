"""The rows that `python -m benchmarks.studies` prints."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from textwrap import fill


@dataclass(frozen=True)
class Row:
    data: str
    method: str
    figure: float
    """Test RMSE, unless `method` names another statistic."""
    target: float | None = None
    published: str = ""
    note: str = ""
    higher_is_better: bool = False

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        return not (self.figure >= self.target if self.higher_is_better else self.figure <= self.target)


HEADING = f"  {'':58}{'partdb':>7}  {'target':14}{'published':19}"


def print_rows(rows: Iterable[Row], differences: str = "") -> list[Row]:
    """Prints each row as soon as it is computed, and then how the data differ from the paper's."""
    printed = []
    for data, group in groupby(rows, lambda row: row.data):
        print(f"\n{data}\n{HEADING}".rstrip())
        for row in group:
            target = "" if row.target is None else f"{'≥' if row.higher_is_better else '≤'} {row.target:.2f}"
            target += " MISSED" * row.missed
            print(f"  {row.method:58}{row.figure:7.3f}  {target:14}{row.published:19}{row.note}".rstrip(), flush=True)
            printed.append(row)
    if differences:
        print(fill(f"Note: {differences}", 120, initial_indent="  ", subsequent_indent="  "))
    return printed

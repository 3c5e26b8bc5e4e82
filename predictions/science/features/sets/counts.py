"""Tables of fragment counts, whose columns depend on the structures."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd


def count_table(counts: Sequence[Mapping[str, int]], columns: Sequence[str] | None, rarest: int = 1) -> pd.DataFrame:
    """The named fragments, or else those in at least `rarest` structures."""
    if columns is None:
        occurrences = Counter(fragment for found in counts for fragment in found)
        columns = sorted(fragment for fragment, count in occurrences.items() if count >= rarest)
    places = {fragment: place for place, fragment in enumerate(columns)}
    table = np.zeros((len(counts), len(columns)))
    for row, found in zip(table, counts, strict=True):
        for fragment in found.keys() & places.keys():
            row[places[fragment]] = found[fragment]
    return pd.DataFrame(table, columns=list(columns))

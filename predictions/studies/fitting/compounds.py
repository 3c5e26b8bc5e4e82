"""A study's compounds: one row for each structure, on one side of the split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from predictions.science.estimator import TooFewRows
from predictions.science.validation import splits
from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.definition.options import SplitMethod
from predictions.studies.fitted.model import predicted_columns

FEWEST = 8
"""Training compounds."""

MOST_LEFT_OUT = 300
"""The most compounds that may be left out one at a time, each at the cost of a whole fit."""

DESCRIBED = " whose features, pins and predictions could all be computed"


@dataclass(frozen=True)
class Compounds:
    forms: np.ndarray
    values: np.ndarray
    marked: np.ndarray
    """Whether the caller marked any row of the structure."""
    extra: pd.DataFrame

    @classmethod
    def merged(
        cls,
        definition: StudyDefinition,
        forms: Sequence[str],
        values: Sequence[float] | np.ndarray,
        marked: Sequence[bool] | np.ndarray | None,
        extra: pd.DataFrame | None,
    ) -> "Compounds":
        """Each structure once, with its median value, so that none is ever on both sides of a fold."""
        rows = pd.DataFrame({"form": list(forms), "value": np.asarray(values, dtype=float)})
        rows["marked"] = False if marked is None else np.asarray(marked, dtype=bool)
        if not np.isfinite(rows.value).all():
            raise ValueError(f"The value of {rows.form[~np.isfinite(rows.value)].iloc[0]} is not a number.")
        given = predicted_columns(definition.predicted, extra, len(rows)).set_axis(definition.predicted, axis=1)
        groups = rows.groupby("form")
        median = groups.value.median()
        return cls(
            median.index.to_numpy(object),
            median.to_numpy(),
            groups.marked.any().to_numpy(),
            given.groupby(rows.form).median().reset_index(drop=True),
        )

    def __getitem__(self, rows: np.ndarray) -> "Compounds":
        return Compounds(
            self.forms[rows], self.values[rows], self.marked[rows], self.extra[rows].reset_index(drop=True)
        )

    def held_out(self, definition: StudyDefinition) -> np.ndarray:
        match definition.split:
            case SplitMethod.GIVEN:
                return self.marked
            case SplitMethod.RANK:
                return splits.by_rank(self.values, definition.test_share)
            case SplitMethod.RANDOM:
                return splits.at_random(len(self.values), definition.test_share, definition.seed)
            case SplitMethod.SKELETON:
                return splits.by_skeleton(list(self.forms), definition.test_share, definition.seed)
            case SplitMethod.NONE:
                return np.zeros(len(self.values), dtype=bool)
        raise DefinitionError("split", f"There is no split {definition.split!r}. Choose from {', '.join(SplitMethod)}.")

    def require_enough(self, which: str = "") -> None:
        if len(self.values) < FEWEST:
            raise TooFewRows(f"A study needs {FEWEST} training compounds, and this has {len(self.values)}{which}.")
        if np.sum(self.values != np.median(self.values)) < 2:
            raise TooFewRows("The training compounds have all but the same value, so there is nothing to learn.")

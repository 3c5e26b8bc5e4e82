"""The mean of several studies of one property."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from predictions.science.estimates import Estimates, Level, aggregate_level
from predictions.science.validation.statistics import agreement
from predictions.studies.fitted.study import FittedStudy

FEWEST_SHARED = 20
"""With fewer compounds in common, the studies' errors are taken to be fully correlated."""


@dataclass(frozen=True)
class Consensus:
    """Its error follows from the studies' own and how they correlate, so a study listed twice narrows nothing."""

    studies: tuple[FittedStudy, ...]

    def __post_init__(self) -> None:
        if len(self.studies) < 2:
            raise ValueError("A consensus needs at least two studies.")

    @property
    def predicted(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for study in self.studies for name in study.predicted))

    @cached_property
    def compounds(self) -> pd.DataFrame:
        """form, value, held_out (by every study) and out_of_fold, for the compounds that all the studies have."""
        return pd.DataFrame(
            {
                "value": self._shared("value").mean(axis=1),
                "held_out": self._shared("held_out").all(axis=1),
                "out_of_fold": self._shared("out_of_fold").mean(axis=1),
            }
        ).reset_index()

    @cached_property
    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for held_out, rows in self.compounds.groupby("held_out"):
            figures |= agreement(rows.value, rows.out_of_fold).figures("test" if held_out else "cv")
        return {name: value for name, value in figures.items() if np.isfinite(value)}

    @cached_property
    def correlation(self) -> np.ndarray:
        """Of the studies' errors, about zero so that a shared bias counts. Test compounds play no part."""
        errors = self._shared("standardised")[~self._shared("held_out").any(axis=1)].to_numpy()
        if len(errors) < FEWEST_SHARED or not errors.any(axis=0).all():
            return np.ones((len(self.studies),) * 2)
        unit = errors / np.linalg.norm(errors, axis=0)
        return (unit.T @ unit).clip(0, 1)

    def estimate(self, forms: Sequence[str], extra: pd.DataFrame | None = None, cache: Path | None = None) -> Estimates:
        each = [study.estimate(forms, extra, cache) for study in self.studies]
        values, errors, levels = (
            np.hstack([getattr(one, part) for one in each]) for part in ("values", "errors", "levels")
        )
        variance = np.einsum("ni,ij,nj->n", errors, self.correlation, errors) / len(each) ** 2
        # One wild member spoils a mean, however sound the rest.
        worst = levels.max(axis=1)
        level = np.where(worst >= Level.EXTRAPOLATED, worst, aggregate_level(levels))
        return Estimates(values.mean(axis=1, keepdims=True), variance[:, None, None], level[:, None])

    def _shared(self, column: str) -> pd.DataFrame:
        columns = [study.compounds.set_index("form")[column] for study in self.studies]
        return pd.concat(columns, axis=1, join="inner", ignore_index=True)

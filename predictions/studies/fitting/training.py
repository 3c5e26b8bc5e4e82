"""One fit. Everything that learns from the data happens here, so a fold that calls it leaks nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from predictions.science.features import columns as pool
from predictions.science.features.sets import describe
from predictions.science.learners import learner
from predictions.science.learners.base import Learner, Unsuited
from predictions.science.uncertainty.leverage import Leverage
from predictions.studies.definition.method import OPTIMAL, PREDICTED, DefinitionError, StudyDefinition
from predictions.studies.definition.options import Selection
from predictions.studies.fitted.model import Model, predicted_columns

ATTRIBUTES = "coral"


@dataclass(frozen=True)
class FoldFit:
    model: Model
    learner: Learner
    offered: pd.DataFrame
    """What the learner was given."""
    votes: pd.Series


@dataclass(frozen=True)
class Trainer:
    definition: StudyDefinition

    @cached_property
    def pins(self) -> list[str]:
        return self.definition.pinned()

    @cached_property
    def bans(self) -> list[str]:
        return self.definition.banned()

    def table(self, forms: Sequence[str], extra: pd.DataFrame | None, cache: Path | None) -> pd.DataFrame:
        """Every column that a fit may read."""
        sets = dict.fromkeys([*self.definition.features, *[ATTRIBUTES] * self.definition.optimal_descriptor])
        return predicted_columns(self.definition.predicted, extra, len(forms)).join(describe(forms, sets, cache))

    def can_learn_from(self, table: pd.DataFrame) -> np.ndarray:
        """False for a compound that lacks a pin, a prediction or a whole feature set, which all would then lose."""
        present = pd.DataFrame(pool.usable(table.to_numpy()), columns=table.columns)
        needed = table.columns.isin(self.pins) | table.columns.str.startswith(PREDICTED)
        by_set = present.T.groupby(table.columns.str.partition(":").get_level_values(0)).any()
        return (present.loc[:, needed].all(axis=1) & by_set.all()).to_numpy()

    def fit(self, table: pd.DataFrame, y: np.ndarray) -> FoldFit:
        definition, optimal = self.definition, None
        if definition.optimal_descriptor:
            attributes = table.loc[:, table.columns.str.startswith(f"{ATTRIBUTES}:")]
            inner = StudyDefinition((ATTRIBUTES,), learner="optimal_descriptor", seed=definition.seed)
            optimal = Trainer(inner).fit(attributes, y).model
            descriptor = pd.DataFrame({OPTIMAL: optimal.predict(optimal.values_of(table))}, index=table.index)
            table = descriptor.join(table if ATTRIBUTES in definition.features else table.drop(columns=attributes))

        estimator = learner(definition.learner)(seed=definition.seed, **definition.settings)
        offered = self._cleaned(table.loc[:, ~table.columns.isin(self.bans)], estimator)
        votes = pd.Series(dtype=int)
        if definition.selection == Selection.VOTE:
            counts = pool.votes(offered.to_numpy(), y, self._places(offered), definition.nominations)
            votes = pd.Series(counts, offered.columns)[counts > 0]
            offered = offered.iloc[:, pool.elected(counts, self._places(offered))]
        try:
            estimator.fit(offered.to_numpy(), y, self._places(offered))
        except Unsuited as error:
            raise DefinitionError("learner", str(error)) from error
        kept, formula = offered.iloc[:, estimator.columns_], estimator.formula()
        leverage = Leverage.of(kept.to_numpy(), formula.latent)
        model = Model(tuple(kept.columns), formula, leverage, optimal if OPTIMAL in kept else None)
        return FoldFit(model, estimator, offered, votes)

    def _cleaned(self, table: pd.DataFrame, estimator: Learner) -> pd.DataFrame:
        if self.definition.selection == Selection.PINNED:
            table = table.iloc[:, self._places(table)]
        if estimator.reads_counts:
            table = table.loc[:, np.ptp(table.to_numpy(), axis=0) > 0]
        else:
            table = table.iloc[:, pool.informative(table.to_numpy(), self._places(table), self.definition.collinear)]
        if table.empty:
            raise DefinitionError("features", "No descriptor varies among these compounds. Choose other features.")
        return table

    def _places(self, table: pd.DataFrame) -> list[int]:
        return [int(place) for place in table.columns.get_indexer(self.pins) if place >= 0]

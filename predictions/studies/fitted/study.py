"""A fitted study. It is stored as it stands, and predicts without scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from predictions.science.estimates import Estimates, Level
from predictions.studies.definition.method import PREDICTED, StudyDefinition
from predictions.studies.fitted.description import TreeNode, tree_of
from predictions.studies.fitted.model import Model, constituents, input_table


@dataclass(frozen=True)
class ModelWithErrors:
    """A model with its errors and its domain."""

    model: Model
    error: float
    """The standard error at zero leverage, from out-of-fold errors."""
    spread: float
    """The standard deviation of the training values, which is added to an error that leverage cannot judge."""
    constituents: tuple[str, ...]

    def estimate(self, forms: Sequence[str], x: np.ndarray) -> Estimates:
        seen = set(self.constituents)
        unseen = np.array([not constituents(form) <= seen for form in forms], dtype=bool)
        variance = (self.error * self.model.widening(x)) ** 2 + self.spread**2 * (unseen | self.model.is_blind(x))
        levels = np.where(unseen, Level.UNSEEN_ATOM, self.model.levels(x)).astype(np.int8)
        return Estimates(self.model.predict(x)[:, None], variance[:, None, None], levels[:, None])


@dataclass(frozen=True)
class FittedStudy:
    definition: StudyDefinition
    estimator: ModelWithErrors
    figures: dict[str, float]
    """Named like `rmse_test`, for the parts train, cv, loo and test. One that is undefined is absent."""
    criteria: pd.DataFrame
    """Golbraikh and Tropsha's, with no rows unless there is a test set."""
    compounds: pd.DataFrame
    """form, value, held_out, fold, fitted, out_of_fold, residual, standardised, studentised, leverage, cook, level.

    `fitted` is the final model's value, and `residual` the measured less that. `out_of_fold` comes from a model that
    never saw the compound: its fold's, or for a test compound the final one. `standardised` is that prediction's
    residual over the cross-validated RMSE, for a Williams plot. `studentised` and `cook`, for an influence plot,
    exist for training compounds only. A test compound's fold is −1.
    """
    descriptors: pd.DataFrame
    """name, coefficient and standardised (if linear), importance, stability (share of folds keeping it), votes."""
    descriptor_values: pd.DataFrame
    """The model's descriptors, for the rows of `compounds`."""
    votes: pd.DataFrame
    """name and votes of every descriptor that a fold nominated, whether or not the model kept it."""
    description: str
    left_out: tuple[str, ...]
    """Training structures whose features could not be computed."""

    @property
    def model(self) -> Model:
        return self.estimator.model

    @property
    def predicted(self) -> tuple[str, ...]:
        """The other models' predictions that `estimate` needs."""
        return tuple(name.removeprefix(PREDICTED) for name in self.model.inputs if name.startswith(PREDICTED))

    @property
    def tree(self) -> tuple[TreeNode, ...]:
        return tree_of(self.model)

    def values_of(
        self, forms: Sequence[str], extra: pd.DataFrame | None = None, cache: Path | None = None
    ) -> np.ndarray:
        """(n, descriptors) of the model's own descriptors. No others are computed."""
        return self.model.values_of(input_table(self.model.inputs, forms, extra, cache))

    def estimate(self, forms: Sequence[str], extra: pd.DataFrame | None = None, cache: Path | None = None) -> Estimates:
        return self.estimator.estimate(forms, self.values_of(forms, extra, cache))

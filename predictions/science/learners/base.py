"""What every learner shares. A learner is a dataclass of its settings, and a scikit-learn regressor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import permutation_importance
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from predictions.science.formulas import Formula
from predictions.science.validation.statistics import agreement

MOST_REFITS = 300
"""Leave-one-out is left to the folds where it would take more refits than this."""


class Unsuited(ValueError):
    """The learner cannot work with these data or settings. The message says what to try."""


@dataclass(frozen=True)
class Setting:
    default: float
    low: float
    high: float
    meaning: str


def setting(default: float, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"setting": Setting(default, low, high, meaning)})


@dataclass(eq=False, repr=False)
class Learner(RegressorMixin, BaseEstimator):
    """A subclass writes `_fit` and `_formula`, in standard units unless it turns `standardises` off.

    After `fit`, `columns_` holds the columns that the model reads, and `formula()` predicts from those alone.
    """

    title: ClassVar[str]
    standardises: ClassVar[bool] = True
    reads_counts: ClassVar[bool] = False
    """It wants every fragment count as it is: rare and collinear columns too."""
    most_rows: ClassVar[int] = 50_000
    most_columns: ClassVar[int] = 50_000

    seed: int = 0

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {entry.name: entry.metadata["setting"] for entry in fields(cls) if entry.metadata}

    @classmethod
    def defaults(cls) -> dict[str, float]:
        return {name: entry.default for name, entry in cls.settings().items()}

    @classmethod
    def check(cls, values: Mapping[str, Any]) -> None:
        known = cls.settings()
        for name, value in values.items():
            if name not in known:
                raise Unsuited(f"{cls.title} has no setting {name!r}. It has {', '.join(known) or 'none'}.")
            entry = known[name]
            whole = isinstance(entry.default, int)
            if type(value) not in ((int,) if whole else (int, float)) or not entry.low <= value <= entry.high:
                kind = "a whole number" if whole else "a number"
                raise Unsuited(f"{name} must be {kind} from {entry.low:g} to {entry.high:g}, not {value!r}.")

    def fit(self, X: np.ndarray, y: np.ndarray, pinned: Sequence[int] = ()) -> Self:
        """`pinned` are columns that a learner which selects must keep."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=3)
        if len(X) > self.most_rows:
            raise Unsuited(f"{self.title} takes up to {self.most_rows:,} compounds, not {len(X):,}. Narrow the subset.")
        if X.shape[1] > self.most_columns:
            raise Unsuited(
                f"{self.title} takes up to {self.most_columns} descriptors, not {X.shape[1]:,}. "
                "Select them by vote or by pins, or choose fewer feature sets."
            )
        self.scaler_ = StandardScaler(with_mean=self.standardises, with_std=self.standardises).fit(X)
        self.y_centre_, self.y_scale_ = (float(y.mean()), float(y.std()) or 1.0) if self.standardises else (0.0, 1.0)
        self.columns_ = np.arange(X.shape[1])
        self._fit(self.scaler_.transform(X), (y - self.y_centre_) / self.y_scale_, list(pinned))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        z = self.scaler_.transform(validate_data(self, X, dtype=float, reset=False))[:, self.columns_]
        return self.y_centre_ + self.y_scale_ * self._predict(z)

    def formula(self) -> Formula:
        if not self.standardises:
            return self._formula()
        centre, scale = self.scaler_.mean_[self.columns_], self.scaler_.scale_[self.columns_]
        return self._formula().unscaled(centre, scale, self.y_centre_, self.y_scale_)

    def leave_one_out(self, X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Predictions for the training rows, each left out with the descriptors and tuning held fixed, if quick."""
        z = self.scaler_.transform(X)[:, self.columns_]
        predicted = self._leave_one_out(z, (y - self.y_centre_) / self.y_scale_)
        return None if predicted is None else self.y_centre_ + self.y_scale_ * predicted

    def importances(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """For each of `columns_`, how far R² falls when it is shuffled."""
        formula = self.formula()
        return permutation_importance(
            self,
            X[:, self.columns_],
            y,
            scoring=lambda _, x, measured: agreement(measured, formula.predict(x)).r2,
            n_repeats=10,
            random_state=self.seed,
        ).importances_mean

    def remarks(self, names: Sequence[str]) -> list[str]:
        """Lines on what the fit chose, for the model's description. `names` are those of all the columns."""
        return []

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        raise NotImplementedError

    def _formula(self) -> Formula:
        raise NotImplementedError

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self._formula().predict(z)

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        return None


def refitted_without_each(estimator: BaseEstimator, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    return cross_val_predict(estimator, z, y, cv=LeaveOneOut()) if len(y) <= MOST_REFITS else None

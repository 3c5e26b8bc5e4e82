"""Multiple linear regression on every column, and the base of the learners that choose columns for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LinearRegression

from predictions.science.formulas import Formula
from predictions.science.learners.base import Learner, Unsuited


@dataclass(eq=False, repr=False)
class LeastSquares(Learner):
    title = "Linear regression"

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.columns_ = np.array(self._choose(z, y, pinned), dtype=int)
        if len(self.columns_) > len(y) - 2:
            raise Unsuited(
                f"{len(y)} compounds cannot fix {len(self.columns_):,} coefficients. "
                "Select descriptors by vote or by fewer pins, or choose a learner that selects its own."
            )
        self.regression_ = LinearRegression().fit(z[:, self.columns_], y)

    def _choose(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> Sequence[int]:
        return range(z.shape[1])

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self.regression_.predict(z)

    def _formula(self) -> Formula:
        return Formula(float(self.regression_.intercept_), self.regression_.coef_)

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Leaving a compound out divides its residual by 1 − h, where h is its leverage."""
        terms = np.column_stack([np.ones(len(y)), z])
        inverse = np.linalg.pinv(terms)
        leverages = np.vecdot(terms, inverse.T)
        return y - (y - terms @ (inverse @ y)) / (1 - leverages) if leverages.max() < 1 - 1e-9 else None


LEARNER = LeastSquares

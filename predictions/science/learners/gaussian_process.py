"""A Gaussian process on descriptors chosen stepwise (Toots et al. 2022, section 4.5).

Its kernel is the sum of white noise, a dot product and an RBF, tuned by marginal likelihood.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, WhiteKernel

from predictions.science.formulas import Formula, RadialTerms
from predictions.science.gp.numerics import Precision
from predictions.science.learners.stepwise import Stepwise

START = WhiteKernel(0.1, (1e-4, 10)) + DotProduct(1.0, (1e-2, 1e2)) + RBF(3.0, (0.3, 1e3))


@dataclass(eq=False, repr=False)
class GaussianProcess(Stepwise):
    title = "Gaussian process"

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.kernel_ = START
        super()._fit(z, y, pinned)

    def _out_of_fold(self, z: np.ndarray, y: np.ndarray) -> np.ndarray:
        precision = Precision.of(self.kernel_(z))
        weights, predicted = precision.weights(y), y.copy()
        for held in self.folds_:
            predicted[held] -= precision.leave_out(weights, held)
        return predicted

    def _grown(self, z: np.ndarray, y: np.ndarray) -> None:
        # A length scale at its bound only says that the data are linear.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.process_ = GaussianProcessRegressor(START).fit(z, y)
        self.kernel_ = self.process_.kernel_

    def _tune(self, z: np.ndarray, y: np.ndarray) -> None:
        """`_grown` has fitted these columns."""

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self.process_.predict(z)

    def _formula(self) -> Formula:
        points, weights = self.process_.X_train_, self.process_.alpha_
        gamma = np.full(points.shape[1], 0.5 / self.kernel_.k2.length_scale**2)
        intercept = float(self.kernel_.k1.k2.sigma_0**2 * weights.sum())
        return Formula(intercept, weights @ points, kernel=RadialTerms(points, weights, gamma))

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray:
        precision = Precision.of(self.kernel_(z))
        return y - precision.leave_one_out(precision.weights(y))[0]

    def remarks(self, names: Sequence[str]) -> list[str]:
        return [f"Kernel, in standard units: {self.kernel_}."]


LEARNER = GaussianProcess

"""Support vector regression with the RBF kernel, on descriptors chosen stepwise (Toots et al. 2022, section 4.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.svm import SVR

from predictions.science.formulas import Formula, RadialTerms
from predictions.science.learners.base import refitted_without_each, setting
from predictions.science.learners.stepwise import Stepwise

# Table 6. On standardised descriptors its gammas `auto` and `scale` are both 1/k.
COSTS = (0.001, 0.005, 0.1, 0.5, 1, 5, 10, 50, 100, 500, 1000)
EPSILONS = (0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0)
GAMMAS = (0.001, 0.005, 0.01, 0.05, 0.1)


@dataclass(eq=False, repr=False)
class SupportVectors(Stepwise):
    title = "Support vector regression"

    grid: int = setting(1, 0, 1, "1 tunes C, ε and γ on the paper's grid. 0 keeps C = 1, ε = 0.1 and γ = 1/k.")

    def _out_of_fold(self, z: np.ndarray, y: np.ndarray, machine: SVR | None = None) -> np.ndarray:
        machine = machine or SVR(gamma=1 / z.shape[1])
        kernel = np.exp(-machine.gamma * cdist(z, z, "sqeuclidean"))
        predicted = np.empty(len(y))
        # The fits are tiny and many, so scikit-learn's checks and `predict` would take most of the time.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for held in self.folds_:
                machine.fit(z[~held], y[~held])
                support = np.flatnonzero(~held)[machine.support_]
                predicted[held] = kernel[held][:, support] @ machine.dual_coef_[0] + machine.intercept_[0]
        return predicted

    def _tune(self, z: np.ndarray, y: np.ndarray) -> None:
        machines = [SVR(gamma=1 / z.shape[1])]
        if self.grid:
            # A tube that holds every value gives a constant, whatever C and γ are.
            epsilons = [epsilon for epsilon in EPSILONS if epsilon < np.ptp(y) / 2]
            gammas = (*GAMMAS, 1 / z.shape[1])
            machines += [SVR(C=c, epsilon=e, gamma=g) for c in COSTS for e in epsilons for g in gammas]
        self.machine_ = min(machines, key=lambda machine: np.square(y - self._out_of_fold(z, y, machine)).sum())
        self.machine_.fit(z, y)

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self.machine_.predict(z)

    def _formula(self) -> Formula:
        machine, k = self.machine_, len(self.columns_)
        kernel = RadialTerms(machine.support_vectors_, machine.dual_coef_[0], np.full(k, machine.gamma))
        return Formula(float(machine.intercept_[0]), np.zeros(k), kernel=kernel)

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        return refitted_without_each(self.machine_, z, y)

    def remarks(self, names: Sequence[str]) -> list[str]:
        machine = self.machine_
        return [f"C = {machine.C:g}, ε = {machine.epsilon:g}, γ = {machine.gamma:.3g}, in standard units."]


LEARNER = SupportVectors

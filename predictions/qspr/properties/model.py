"""A property's fitted model: values, standard errors and levels, by NumPy and SciPy alone."""

from dataclasses import dataclass

import numpy as np

from predictions.estimates import Estimates, Level
from predictions.qspr.formulas import Formula
from predictions.qspr.kernel.errors import LEVEL_LIMITS
from predictions.qspr.properties.inputs import Inputs, only
from predictions.qspr.properties.process import Process

SIGNS = ("variance", "unlikeness", "size", "descriptor error", "disagreement", "value")
"""What the error of an estimate is judged by."""


@dataclass(frozen=True)
class Opinions:
    """What the two learners say of some molecules, on the standardised scale."""

    process: np.ndarray
    trees: np.ndarray
    nearest: np.ndarray
    signs: np.ndarray  # (n, SIGNS)

    def blend(self, tree_share: float) -> np.ndarray:
        return self.process + tree_share * (self.trees - self.process)


@dataclass(frozen=True)
class Learners:
    process: Process
    trees: Formula

    def consult(self, inputs: Inputs) -> Opinions:
        found, trees = self.process.predict(inputs), self.trees.predict(inputs.columns)
        signs = [
            np.log(found.variances) / 2,
            np.log(1.1 - found.nearest),
            np.log(inputs.features["atoms"]),
            np.log(np.linalg.norm(inputs.descriptors.errors, axis=1) + 0.1),
            np.log(np.abs(found.values - trees) + 0.2),
            found.values.clip(-3, 3),
        ]
        return Opinions(found.values, trees, found.nearest, np.column_stack(signs))


@dataclass(frozen=True)
class ErrorModel:
    """The logarithm of the standard error, linear in the signs. It is fitted on held-out compounds."""

    intercept: float
    slopes: np.ndarray
    bounds: np.ndarray
    """(2, SIGNS): the held-out compounds' range. Past it nothing was learnt, and only the process's error counts."""
    floor: float
    """A training compound is its own nearest neighbour, but its estimate is no surer than the surest held-out ones."""

    def __call__(self, signs: np.ndarray) -> np.ndarray:
        beyond = (signs[:, 0] - self.bounds[1, 0]).clip(0)
        return np.exp(self.intercept + signs.clip(*self.bounds) @ self.slopes + beyond).clip(self.floor)


@dataclass(frozen=True)
class Domain:
    elements: np.ndarray
    """The training molecules' elements, as keys of fragments."""
    most_atoms: float
    similarity_limits: tuple[float, float]
    """Levels 1 and 2 begin below these: 5 % and 1 % of the held-out compounds were less like any training one."""
    rmse: float

    def levels(self, inputs: Inputs, errors: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        elements = only(inputs.features.fragments, ("element",))
        causes = [
            np.digitize(errors, self.rmse * np.array(LEVEL_LIMITS)),
            (nearest[:, None] < self.similarity_limits).sum(axis=1),
            Level.EXTRAPOLATED * (inputs.features["atoms"] > self.most_atoms),
            Level.UNSEEN_ATOM * (elements.total(~np.isin(elements.keys, self.elements)) > 0),
        ]
        return np.max(causes, axis=0).astype(np.int8)


@dataclass(frozen=True)
class Regressor:
    learners: Learners
    tree_share: float
    centre: float
    spread: float
    """The mean and standard deviation of the training values. The latter is all that is known for a new element."""
    errors: ErrorModel
    domain: Domain

    def estimate(self, inputs: Inputs) -> Estimates:
        opinions = self.learners.consult(inputs)
        errors = self.spread * self.errors(opinions.signs)
        levels = self.domain.levels(inputs, errors, opinions.nearest)
        variances = errors**2 + self.spread**2 * (levels == Level.UNSEEN_ATOM)
        values = self.centre + self.spread * opinions.blend(self.tree_share)
        return Estimates(values[:, None], variances[:, None, None], levels[:, None])

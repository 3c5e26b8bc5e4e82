"""An ensemble of small networks, trained by backpropagation one compound at a time (Palomba et al. 2012, section 3.3).

The networks step together as arrays. scikit-learn's MLPRegressor takes the same steps, but would take them fifty times.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from predictions.science.formulas import Formula, Sigmoids, sigmoid
from predictions.science.learners.base import Learner, Unsuited, setting

START = 1.0
"""The largest first weight. With Weka's 0.05 the hidden nodes start alike, and many networks never leave a plane."""

MOST_STEPS = 60_000
"""A large training set gets fewer epochs, so that time does not grow with it."""


@dataclass(eq=False, repr=False)
class NetworkEnsemble(Learner):
    title = "Ensemble of neural networks"
    standardises = False
    most_columns = 100

    networks: int = setting(50, 1, 200, "Networks, each from its own random weights.")
    hidden: int = setting(3, 1, 20, "Sigmoid nodes in the one hidden layer.")
    learning_rate: float = setting(0.3, 0.001, 1.0, "The step along the gradient.")
    momentum: float = setting(0.2, 0.0, 0.95, "The share of the last step that is repeated.")
    epochs: int = setting(500, 1, 5000, "Passes through the training set.")

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        both = np.column_stack([z, y])
        centre = (both.max(axis=0) + both.min(axis=0)) / 2
        scale = np.where(np.ptp(both, axis=0) > 0, np.ptp(both, axis=0) / 2, 1)
        both = (both - centre) / scale
        x, y = np.column_stack([both[:, :-1], np.ones(len(y))]), both[:, -1]

        random = np.random.default_rng(self.seed)
        batch = Backpropagation(
            random.uniform(-START, START, (x.shape[1], self.hidden, self.networks)),
            random.uniform(-START, START, (self.hidden + 1, self.networks)),
            self.learning_rate,
            self.momentum,
        )
        with np.errstate(all="ignore"):
            for _ in range(min(self.epochs, max(1, MOST_STEPS // len(y)))):
                order = random.permuted(np.tile(np.arange(len(y))[:, None], self.networks), axis=0)
                batch.train(x[order].transpose(0, 2, 1).copy(), y[order])
        if not np.abs(batch.outer).max() < 1e3:
            raise Unsuited("The networks diverged. Lower learning_rate or momentum, or use fewer hidden nodes.")

        inner = batch.inner.reshape(x.shape[1], -1)
        units = Sigmoids(inner[:-1], inner[-1], batch.outer[:-1].ravel() / self.networks)
        formula = Formula(float(batch.outer[-1].mean()), np.zeros(z.shape[1]), sigmoids=units)
        self.formula_ = formula.unscaled(centre[:-1], scale[:-1], centre[-1], scale[-1])

    def _formula(self) -> Formula:
        return self.formula_

    def remarks(self, names: Sequence[str]) -> list[str]:
        return [f"The mean of {self.networks} networks, each with {self.hidden} hidden nodes."]


class Backpropagation:
    """The last axis runs over the networks, and the last row of each layer is its bias."""

    def __init__(self, inner: np.ndarray, outer: np.ndarray, rate: float, momentum: float) -> None:
        self.inner, self.outer = inner, outer  # (inputs + 1, hidden, networks), (hidden + 1, networks)
        self.inner_step, self.outer_step = np.zeros_like(inner), np.zeros_like(outer)
        self.rate, self.momentum = rate, momentum

    def train(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        """One step for each row of (steps, inputs + 1, networks) and (steps, networks)."""
        layer = np.ones_like(self.outer)
        for x, y in zip(inputs, targets, strict=True):
            layer[:-1] = hidden = sigmoid(np.einsum("in,ihn->hn", x, self.inner))
            push = self.rate * (y - np.einsum("hn,hn->n", layer, self.outer)) * layer
            self.inner_step *= self.momentum
            self.inner_step += x[:, None] * (push[:-1] * self.outer[:-1] * (1 - hidden))
            self.outer_step *= self.momentum
            self.outer_step += push
            self.inner += self.inner_step
            self.outer += self.outer_step


LEARNER = NetworkEnsemble

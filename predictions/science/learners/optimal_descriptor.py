"""CORAL's optimal descriptor (Aranda et al. 2016, section 3.3.2): y = c₀ + c₁·DCW.

DCW sums a correlation weight for each attribute of the structure. Weights start at one, and a Monte Carlo search
keeps each random change that raises the correlation of DCW with y. Attributes of fewer compounds than the threshold
weigh nothing. A long search overfits, so cross-validation chooses the threshold and the number of epochs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from predictions.science.formulas import Formula
from predictions.science.learners.base import Learner, setting
from predictions.science.validation.splits import fold_masks, rank_folds

THRESHOLDS = (1, 2, 3, 4, 5)
MOST_EPOCHS = 30
TUNING_FOLDS = 5
TRIALS = 4
"""Random changes tried for one weight in one epoch."""


@dataclass(eq=False, repr=False)
class OptimalDescriptor(Learner):
    title = "Optimal descriptor"
    standardises = False
    reads_counts = True
    most_columns = 2000

    threshold: int = setting(0, 0, 100, "The fewest compounds that an attribute needs. 0 chooses from 1 to 5.")
    epochs: int = setting(0, 0, 200, "Passes through the attributes. 0 chooses from 1 to 30.")
    probes: int = setting(10, 1, 100, "Independent searches, whose models are averaged.")
    step: float = setting(0.5, 0.01, 10.0, "The standard deviation of a change to a weight.")

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.threshold_, self.epochs_ = self._tuned(z, y, pinned)
        *_, (slopes,) = self._search(z, y, pinned, [self.threshold_], self.epochs_)
        self.columns_ = np.flatnonzero(slopes) if slopes.any() else np.arange(1)
        self.slopes_, self.intercept_ = slopes[self.columns_], float(y.mean() - z.mean(axis=0) @ slopes)

    def _tuned(self, x: np.ndarray, y: np.ndarray, pinned: list[int]) -> tuple[int, int]:
        if self.threshold and self.epochs:
            return self.threshold, self.epochs
        thresholds = [self.threshold] if self.threshold else THRESHOLDS
        errors = np.zeros((self.epochs or MOST_EPOCHS, len(thresholds)))
        for held in fold_masks(rank_folds(y, TUNING_FOLDS)):
            new_x, new_y = x[held] - x[~held].mean(axis=0), y[held] - y[~held].mean()
            for epoch, slopes in enumerate(self._search(x[~held], y[~held], pinned, thresholds, len(errors))):
                errors[epoch] += np.square(slopes @ new_x.T - new_y).sum(axis=1)
        epochs = self.epochs or int(errors.min(axis=1).argmin()) + 1
        return thresholds[int(errors[epochs - 1].argmin())], epochs

    def _search(
        self, x: np.ndarray, y: np.ndarray, pinned: list[int], thresholds: Sequence[int], epochs: int
    ) -> Iterator[np.ndarray]:
        """After each epoch, (thresholds, attributes) of c₁ times the weights, averaged over the probes."""
        random = np.random.default_rng(self.seed)
        active = np.count_nonzero(x, axis=0) >= np.repeat(thresholds, self.probes)[:, None]
        active[:, pinned] = True
        x = x - x.mean(axis=0)
        gram, moment, runs = x.T @ x, (y - y.mean()) @ x, np.arange(len(active))
        weights = active.astype(float)
        covariance, variance = weights @ moment, np.sum(weights @ gram * weights, axis=1)
        for _ in range(epochs):
            changes = random.normal(0, self.step, (len(moment), TRIALS + 1, len(runs))) * active.T[:, None]
            changes[:, 0] = 0
            for attribute in random.permutation(np.flatnonzero(np.diag(gram) > 0)):
                change = changes[attribute]
                covariances = covariance + change * moment[attribute]
                variances = variance + change * (2 * weights @ gram[attribute] + change * gram[attribute, attribute])
                best = np.argmax(covariances**2 / np.maximum(variances, 1e-9), axis=0)
                weights[:, attribute] += change[best, runs]
                covariance, variance = covariances[best, runs], variances[best, runs]
            slopes = weights * (covariance / np.maximum(variance, 1e-9))[:, None]
            yield slopes.reshape(len(thresholds), self.probes, -1).mean(axis=1)

    def _formula(self) -> Formula:
        return Formula(self.intercept_, self.slopes_, latent=self.slopes_[:, None])

    def remarks(self, names: Sequence[str]) -> list[str]:
        return [f"Threshold {self.threshold_}, {self.epochs_} epochs, {len(self.columns_)} active attributes."]


LEARNER = OptimalDescriptor

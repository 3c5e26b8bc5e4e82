"""Partial least squares on descriptors chosen by a genetic algorithm. The defaults are those of Puzyn et al. 2011."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import StandardScaler

from predictions.science.formulas import Formula
from predictions.science.learners.base import Learner, refitted_without_each, setting
from predictions.science.uncertainty.leverage import COMPOUNDS_PER_TERM
from predictions.science.validation.splits import fold_masks, rank_folds

FITNESS_FOLDS = 5


@dataclass(eq=False, repr=False)
class GeneticPLS(Learner):
    title = "GA-PLS"
    most_columns = 250

    population: int = setting(124, 4, 1000, "Descriptor sets in each generation.")
    initial_share: float = setting(0.4, 0.01, 1.0, "The share of the descriptors in each first set.")
    generations: int = setting(100, 1, 1000, "The most generations in one run.")
    convergence: float = setting(0.5, 0.01, 1.0, "A run ends when this share of its sets repeat another.")
    mutation: float = setting(0.005, 0.0, 0.5, "The chance that a descriptor flips in or out of a child.")
    repetitions: int = setting(7, 1, 50, "Independent runs. The best set of all wins.")
    most_components: int = setting(5, 1, 10, "The most latent variables.")

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        fitness = CrossValidatedPLS(z, y, max(1, min(self.most_components, len(y) // COMPOUNDS_PER_TERM)))
        random = np.random.default_rng(self.seed)
        winners = np.array([self._evolve(fitness, pinned, random) for _ in range(self.repetitions)])
        errors = fitness(winners)
        winner, last = np.unravel_index(np.argmin(errors.round(10)), errors.shape)
        self.columns_ = np.flatnonzero(winners[winner])
        components = min(int(last) + 1, max(1, int(np.linalg.matrix_rank(z[:, self.columns_]))))
        self.regression_ = PLSRegression(components).fit(z[:, self.columns_], y)

    def _evolve(self, fitness: "CrossValidatedPLS", pinned: list[int], random: np.random.Generator) -> np.ndarray:
        """The better half survives, and breeds the other half by double crossover."""
        genes, pairs = fitness.columns, self.population // 4

        def viable(sets: np.ndarray) -> np.ndarray:
            sets[:, pinned] = True
            empty = np.flatnonzero(~sets.any(axis=1))
            sets[empty, random.integers(genes, size=len(empty))] = True
            return sets

        sets = viable(random.random((self.population, genes)) < self.initial_share)
        errors = fitness(sets).min(axis=1)
        for _ in range(self.generations):
            if len({genome.tobytes() for genome in sets}) <= (1 - self.convergence) * len(sets):
                break
            survivors = np.argsort(errors, kind="stable")[: len(sets) - 2 * pairs]
            mothers, fathers = sets[random.permutation(survivors)[: 2 * pairs]].reshape(2, pairs, genes)
            cuts = np.sort(random.integers(genes + 1, size=(pairs, 2)), axis=1)
            swapped = (np.arange(genes) >= cuts[:, :1]) & (np.arange(genes) < cuts[:, 1:])
            children = np.vstack([np.where(swapped, fathers, mothers), np.where(swapped, mothers, fathers)])
            children = viable(children ^ (random.random(children.shape) < self.mutation))
            sets = np.vstack([sets[survivors], children])
            errors = np.concatenate([errors[survivors], fitness(children).min(axis=1)])
        return sets[np.argmin(errors)]

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self.regression_.predict(z).ravel()

    def _formula(self) -> Formula:
        # The columns come centred and equally scaled, so PLS's own scaling changes no direction.
        regression = self.regression_
        return Formula(float(regression.intercept_[0]), regression.coef_[0], latent=regression.x_rotations_)

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        return refitted_without_each(self.regression_, z, y)

    def remarks(self, names: Sequence[str]) -> list[str]:
        return [f"Latent variables: {self.regression_.n_components}. The coefficients are not independent."]


class CrossValidatedPLS:
    """The cross-validated error of PLS for a whole population at once.

    PLS with a components is step a of conjugate gradients on the normal equations, so each fold's XᵀX serves every set.
    """

    def __init__(self, z: np.ndarray, y: np.ndarray, components: int) -> None:
        self.n, self.columns, self.components = len(y), z.shape[1], components
        both, fitted, held_out = np.column_stack([z, y]), [], []
        for held in fold_masks(rank_folds(y, FITNESS_FOLDS)):
            scaler = StandardScaler().fit(both[~held])
            scaled = (both - scaler.mean_) / np.append(scaler.scale_[:-1], 1)
            fitted.append(scaled[~held].T @ scaled[~held])
            held_out.append(scaled[held].T @ scaled[held])
        self.gram, self.moment = np.array(fitted)[:, :-1, :-1].copy(), np.array(fitted)[:, -1:, :-1]
        self.held_out = np.array(held_out)

    def __call__(self, sets: np.ndarray) -> np.ndarray:
        """(sets, components) mean squared errors, from (sets, columns) masks."""
        direction = gradient = self.moment * sets  # (folds, sets, columns)
        length = _dot(gradient, gradient)
        slopes = np.zeros((*gradient.shape[:2], self.columns + 1))
        slopes[..., -1] = -1  # With y as the last column, this makes the product a residual.
        errors = []
        for _ in range(self.components):
            image = direction @ self.gram * sets
            step = _quotient(length, _dot(direction, image))
            slopes[..., :-1] += step * direction
            errors.append(_dot(slopes @ self.held_out, slopes).sum(axis=0)[:, 0] / self.n)
            gradient = gradient - step * image
            length, previous = _dot(gradient, gradient), length
            direction = gradient + _quotient(length, previous) * direction
        return np.column_stack(errors)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("fsc,fsc->fs", first, second)[..., None]


def _quotient(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero once a set has no direction left."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-14)


LEARNER = GeneticPLS

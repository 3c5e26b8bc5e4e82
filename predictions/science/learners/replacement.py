"""The Replacement Method: the best few descriptors of a large pool for a linear model (Aranda et al. 2016).

From a starting set, one descriptor is replaced by the best of the pool, then the one whose coefficient is least
certain, and so on round the set until nothing changes. Each descriptor in turn opens a path, and the best path wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, log

import numpy as np

from predictions.science.learners.base import setting
from predictions.science.learners.linear import LeastSquares
from predictions.science.learners.subsets import errors_with_each, sizes, unexplained


@dataclass(frozen=True, order=True)
class ColumnSet:
    error: float
    """The sum of squared residuals."""
    columns: tuple[int, ...]


@dataclass(eq=False, repr=False)
class ReplacementMethod(LeastSquares):
    title = "Replacement Method"

    terms: int = setting(0, 0, 12, "The number of descriptors, pins included. 0 lets the extended BIC choose.")
    most_terms: int = setting(6, 1, 12, "The largest model that is searched for.")
    restarts: int = setting(3, 0, 100, "Random starting sets of each size, beside the best smaller set.")

    def _choose(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> Sequence[int]:
        search, random = _ReplacementSearch(z, y, pinned), np.random.default_rng(self.seed)
        pool = np.setdiff1d(np.arange(z.shape[1]), pinned)
        self.best_: list[ColumnSet] = []
        free: list[int] = []
        for size in sizes(self.terms or self.most_terms, z, pinned):
            count = size - len(pinned)
            grown = [*free, search.best_addition(free)][:count]
            starts = [grown, *(list(random.choice(pool, count, replace=False)) for _ in range(self.restarts))]
            self.best_.append(min(search.improved(start) for start in starts))
            free = list(self.best_[-1].columns[len(pinned) :])

        def extended_bic(subset: ColumnSet) -> float:
            """Chen and Chen 2008: the BIC, charged also for the number of subsets that the search could have found."""
            n, count = len(y), len(subset.columns) - len(pinned)
            return n * log(max(subset.error / n, 1e-12)) + count * log(n) + 2 * log(comb(len(pool), count))

        return (self.best_[-1] if self.terms else min(self.best_, key=extended_bic)).columns

    def remarks(self, names: Sequence[str]) -> list[str]:
        n = self.scaler_.n_samples_seen_
        return ["The best set of each size, with its training RMSE:"] + [
            f"  {self.y_scale_ * np.sqrt(best.error / n):.3f}  {', '.join(names[column] for column in best.columns)}"
            for best in self.best_
        ]


class _ReplacementSearch:
    """Sets here are the free columns. The pins are always there besides."""

    def __init__(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.z, self.y, self.pinned = z, y, pinned
        self.additions: dict[frozenset[int], int] = {}

    def best_addition(self, free: list[int]) -> int:
        key = frozenset(free)
        if key not in self.additions:
            errors = errors_with_each(self.z, self.y, self.pinned + sorted(free))
            errors[self.pinned + free] = np.nan
            self.additions[key] = int(np.argsort(errors, kind="stable")[0])
        return self.additions[key]

    def improved(self, start: list[int]) -> ColumnSet:
        return min((self._path(list(start), first) for first in range(len(start))), default=self._subset([]))

    def _path(self, free: list[int], first: int) -> ColumnSet:
        best = self._subset(free)
        while True:
            waiting, place = set(range(len(free))), first
            while waiting:
                free[place] = self.best_addition(free[:place] + free[place + 1 :])
                waiting.remove(place)
                place = min(waiting, key=self._certainties(free).__getitem__, default=first)
            found = self._subset(free)
            if found.error > best.error - 1e-9:
                return best
            best = found

    def _certainties(self, free: list[int]) -> np.ndarray:
        """Proportional to each coefficient's |t|."""
        x = self.z[:, free + self.pinned]
        inverse = np.linalg.inv(x.T @ x + 1e-8 * np.eye(x.shape[1]))
        return np.abs(inverse @ (self.y @ x)) / np.sqrt(np.abs(np.diag(inverse)))

    def _subset(self, free: list[int]) -> ColumnSet:
        columns = self.pinned + sorted(map(int, free))
        return ColumnSet(float(np.square(unexplained(self.y, self.z[:, columns])).sum()), tuple(columns))


LEARNER = ReplacementMethod

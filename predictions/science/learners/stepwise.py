"""Forward selection with substitution, for the kernel learners (Toots et al. 2022, sections 4.4 and 4.5)."""

from dataclasses import dataclass

import numpy as np

from predictions.science.learners.base import Learner, setting
from predictions.science.learners.subsets import INNER_FOLDS, errors_with_each, is_worthwhile, sizes
from predictions.science.validation.splits import fold_masks, rank_folds


@dataclass(eq=False, repr=False)
class Stepwise(Learner):
    """Adds the descriptor that most lowers the cross-validated error, then tries to replace each in turn.

    It stops by the 20 % rule. A subclass writes `_out_of_fold` and `_tune`.
    """

    most_rows = 1000

    most_terms: int = setting(6, 1, 12, "The largest model that is searched for.")
    shortlist: int = setting(
        8, 0, 1000, "Descriptors tried at each step: those that best explain the residuals. 0 tries them all."
    )

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.folds_ = list(fold_masks(rank_folds(y, INNER_FOLDS)))
        chosen: list[int] = []
        error = np.inf
        for size in sizes(self.most_terms, z, pinned):
            search = _StepwiseSearch(self, z, y)
            larger = pinned if size == len(pinned) else search.substituted(search.extended(chosen), len(pinned))
            if chosen and not is_worthwhile(error, search.error(larger)):
                break
            chosen = larger
            self._grown(z[:, chosen], y)
            error = _StepwiseSearch(self, z, y).error(chosen)
        self.columns_ = np.array(chosen)
        self._tune(z[:, chosen], y)

    def _out_of_fold(self, z: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Predictions for each of `folds_` from the others, on these columns."""
        raise NotImplementedError

    def _grown(self, z: np.ndarray, y: np.ndarray) -> None:
        """Called when a size is accepted, to adapt the settings for the next."""

    def _tune(self, z: np.ndarray, y: np.ndarray) -> None:
        """The final fit."""
        raise NotImplementedError


class _StepwiseSearch:
    def __init__(self, learner: Stepwise, z: np.ndarray, y: np.ndarray) -> None:
        self.learner, self.z, self.y = learner, z, y
        self.known: dict[frozenset[int], np.ndarray] = {frozenset(): y}

    def residuals(self, columns: list[int]) -> np.ndarray:
        key = frozenset(columns)
        if key not in self.known:
            self.known[key] = self.y - self.learner._out_of_fold(self.z[:, sorted(key)], self.y)
        return self.known[key]

    def error(self, columns: list[int]) -> float:
        return float(np.mean(np.square(self.residuals(columns))))

    def extended(self, columns: list[int]) -> list[int]:
        ranked = np.argsort(errors_with_each(self.z, self.residuals(columns), columns), kind="stable")
        candidates = ranked[~np.isin(ranked, columns)][: self.learner.shortlist or None]
        return min(([*columns, int(candidate)] for candidate in candidates), key=self.error)

    def substituted(self, columns: list[int], pins: int) -> list[int]:
        while True:
            swaps = (self.extended([other for other in columns if other != column]) for column in columns[pins:])
            better = next((swap for swap in swaps if self.error(swap) < self.error(columns) - 1e-9), None)
            if better is None:
                return columns
            columns = better

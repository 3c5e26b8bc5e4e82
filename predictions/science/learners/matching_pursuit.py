"""Orthogonal matching pursuit with expulsion (Toots et al. 2022, section 4.3).

Pursuit always starts from the descriptor most correlated with the property. Expelling that descriptor and starting
again, while any is correlated enough, gives many models of each size. The 20 % rule picks among the best of each.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LinearRegression, orthogonal_mp
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from predictions.science.learners.base import setting
from predictions.science.learners.linear import LeastSquares
from predictions.science.learners.subsets import INNER_FOLDS, is_worthwhile, sizes, unexplained
from predictions.science.validation.splits import rank_folds


@dataclass(eq=False, repr=False)
class MatchingPursuit(LeastSquares):
    title = "Matching pursuit with expulsion"

    most_terms: int = setting(6, 1, 12, "The largest model that is searched for.")
    weakest: float = setting(0.4, 0.0, 1.0, "Expulsion ends when no descriptor has this |r| with the property.")

    def _choose(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> Sequence[int]:
        most = sizes(self.most_terms, z, pinned)[-1] - len(pinned)
        found = self._pursue(unexplained(z, z[:, pinned]), unexplained(y, z[:, pinned]), most)
        candidates = ([pinned] if pinned else []) + [pinned + columns for columns in found] or [[0]]
        folds = PredefinedSplit(rank_folds(y, INNER_FOLDS))
        errors = [
            np.mean(np.square(y - cross_val_predict(LinearRegression(), z[:, columns], y, cv=folds)))
            for columns in candidates
        ]
        stops = [not is_worthwhile(*pair) for pair in pairwise(errors)]
        return candidates[[*stops, True].index(True)]

    def _pursue(self, z: np.ndarray, y: np.ndarray, most: int) -> list[list[int]]:
        """The best set of each size from one up."""
        lengths = np.linalg.norm(z, axis=0)
        pool = np.flatnonzero(lengths > 1e-6)
        if not most or not len(pool) or y @ y < 1e-12:
            return []
        correlations = np.abs(y @ z[:, pool]) / lengths[pool] / np.linalg.norm(y)
        pool = pool[np.argsort(-correlations, kind="stable")]
        unit = np.asfortranarray(z[:, pool] / lengths[pool])
        best: dict[int, tuple[float, list[int]]] = {}
        # Pursuit warns when it runs out of independent columns, and returns the shorter path.
        with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True):
            for expelled in range(max(1, np.sum(correlations >= self.weakest))):
                left = unit[:, expelled:]
                path = orthogonal_mp(left, y, n_nonzero_coefs=min(most, left.shape[1]), return_path=True)
                for step in path.reshape(left.shape[1], -1).T:
                    if len(chosen := np.flatnonzero(step)):
                        error = float(np.square(y - left[:, chosen] @ step[chosen]).sum())
                        found = (error, pool[expelled + chosen].tolist())
                        best[len(chosen)] = min(found, best.get(len(chosen), found))
        return [best[size][1] for size in sorted(best)]


LEARNER = MatchingPursuit

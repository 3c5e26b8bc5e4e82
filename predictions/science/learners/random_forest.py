"""A random forest: the baseline that needs no selection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from predictions.science.formulas import Formula, Trees
from predictions.science.learners.base import Learner, setting


@dataclass(eq=False, repr=False)
class RandomForest(Learner):
    title = "Random forest"
    standardises = False

    trees: int = setting(100, 1, 1000, "Trees in the forest.")
    smallest_leaf: int = setting(2, 1, 100, "The fewest compounds in a leaf.")
    column_share: float = setting(0.33, 0.01, 1.0, "The share of the descriptors tried at each split.")

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        self.forest_ = RandomForestRegressor(
            self.trees,
            min_samples_leaf=self.smallest_leaf,
            max_features=float(self.column_share),
            random_state=self.seed,
        ).fit(z, y)

    def _predict(self, z: np.ndarray) -> np.ndarray:
        return self.forest_.predict(z)

    def _formula(self) -> Formula:
        return Formula(0.0, np.zeros(len(self.columns_)), trees=as_trees(self.forest_.estimators_))

    def importances(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each descriptor's share of the variance that the splits remove: shuffling thousands would take minutes."""
        return self.forest_.feature_importances_


def as_trees(estimators: Sequence[DecisionTreeRegressor]) -> Trees:
    trees = [estimator.tree_ for estimator in estimators]
    counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *counts[:-1]])

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name).ravel() for tree in trees])

    is_leaf, offset, own = joined("children_left") < 0, np.repeat(roots, counts), np.arange(sum(counts))
    return Trees(
        roots=roots,
        column=joined("feature").clip(0).astype(np.int32),
        threshold=joined("threshold"),
        left=np.where(is_leaf, own, joined("children_left") + offset).astype(np.int32),
        right=np.where(is_leaf, own, joined("children_right") + offset).astype(np.int32),
        value=joined("value"),
        size=joined("n_node_samples").astype(np.int32),
    )


LEARNER = RandomForest

"""M5′: a tree with a linear model in each leaf (Wang and Witten 1997), as Palomba et al. 2012 use it."""

from dataclasses import dataclass, replace

import numpy as np

from predictions.science.formulas import Formula, Trees
from predictions.science.learners.base import Learner, refitted_without_each, setting

FLAT_ENOUGH = 0.05
"""A node whose values spread less than this share of the root's is not split."""


@dataclass(frozen=True)
class _Node:
    size: int
    model: np.ndarray  # The slopes, then the intercept.
    errors: np.ndarray  # Of this subtree, on its training rows.
    parameters: int
    tested: frozenset[int] = frozenset()  # The columns split on at or below this node, before pruning.
    column: int = 0
    threshold: float = 0.0
    children: tuple["_Node", ...] = ()


@dataclass(eq=False, repr=False)
class ModelTree(Learner):
    title = "M5′ model tree"
    standardises = False
    most_columns = 250

    smallest_leaf: int = setting(4, 2, 1000, "The fewest compounds in a leaf.")
    smoothing: float = setting(15.0, 0.0, 1000.0, "The weight of a parent's model, in compounds. 0 smooths nothing.")
    pruning: float = setting(2.0, 0.0, 10.0, "The charge for each parameter when pruning.")

    def _fit(self, z: np.ndarray, y: np.ndarray, pinned: list[int]) -> None:
        nodes: list[_Node] = []
        models, links = [], []

        def place(node: _Node, own_share: float, inherited: np.ndarray) -> int:
            """Smoothing blends a node's prediction with its parent's all the way up, which is itself linear."""
            index = len(nodes)
            nodes.append(node)
            models.append(inherited + own_share * node.model)
            links.append([index, index])
            for side, child in enumerate(node.children):
                share = own_share * child.size / (child.size + self.smoothing)
                links[index][side] = place(child, share, inherited + (own_share - share) * node.model)
            return index

        place(self._grow(z, y, FLAT_ENOUGH * y.std(), frozenset(pinned)), 1.0, np.zeros(z.shape[1] + 1))
        model, (left, right) = np.array(models), np.array(links).T
        used = {*pinned, *np.flatnonzero(model[:, :-1].any(axis=0)), *(node.column for node in nodes if node.children)}
        self.columns_ = np.array(sorted(used) or [0])
        self.trees_ = Trees(
            roots=np.zeros(1, dtype=int),
            column=np.searchsorted(self.columns_, [node.column for node in nodes]),
            threshold=np.array([node.threshold for node in nodes]),
            left=left,
            right=right,
            value=model[:, -1],
            size=np.array([node.size for node in nodes]),
            slopes=model[:, self.columns_],
        )

    def _grow(self, x: np.ndarray, y: np.ndarray, flat: float, pinned: frozenset[int]) -> _Node:
        """The subtree of these rows, already pruned."""
        split = best_split(x, y, self.smallest_leaf) if y.std() > flat else None
        if split is None:
            return _regression(x, y, [])
        column, threshold = split
        goes_left = x[:, column].astype(np.float32).astype(float) <= threshold
        left, right = (self._grow(x[rows], y[rows], flat, pinned) for rows in (goes_left, ~goes_left))
        tested = left.tested | right.tested | {column}
        leaf = replace(_simplest_regression(x, y, sorted(tested | pinned)), tested=tested)
        branch = replace(
            leaf,
            errors=np.concatenate([left.errors, right.errors]),
            parameters=left.parameters + right.parameters + 1,
            column=column,
            threshold=threshold,
            children=(left, right),
        )
        return leaf if self._expected_error(leaf) <= self._expected_error(branch) + 1e-9 * flat else branch

    def _expected_error(self, node: _Node) -> float:
        n, v = node.size, node.parameters
        return float(np.sqrt(np.mean(node.errors**2)) * ((n + self.pruning * v) / (n - v) if n > v else 10))

    def _formula(self) -> Formula:
        return Formula(0.0, np.zeros(len(self.columns_)), trees=self.trees_)

    def _leave_one_out(self, z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        return refitted_without_each(self, z, y)


def best_split(x: np.ndarray, y: np.ndarray, smallest: int) -> tuple[int, float] | None:
    """The column and threshold that most reduce the standard deviation, weighted by the sizes of the two sides."""
    n = len(y)
    if n < 2 * smallest:
        return None
    x = x.astype(np.float32).astype(float)
    order = np.argsort(x, axis=0, kind="stable")
    ranked, values = np.take_along_axis(x, order, axis=0), (y - y.mean())[order]
    count = np.arange(1, n)[:, None]
    sums, squares = np.cumsum(values, axis=0), np.cumsum(values**2, axis=0)
    below = count * squares[:-1] - sums[:-1] ** 2  # (count·sd)²
    above = (n - count) * (squares[-1] - squares[:-1]) - (sums[-1] - sums[:-1]) ** 2
    allowed = (ranked[1:] > ranked[:-1]) & (count >= smallest) & (n - count >= smallest)
    if not allowed.any():
        return None
    spread = np.where(allowed, np.sqrt(below.clip(0)) + np.sqrt(above.clip(0)), np.inf)
    row, column = np.unravel_index(np.argmin(spread), spread.shape)
    return int(column), float(ranked[row : row + 2, column].mean())


def _regression(x: np.ndarray, y: np.ndarray, columns: list[int]) -> _Node:
    centre, scale = x[:, columns].mean(axis=0), x[:, columns].std(axis=0)
    z = (x[:, columns] - centre) / scale
    slopes = np.linalg.lstsq(z, y - y.mean(), rcond=1e-6)[0]
    model = np.zeros(x.shape[1] + 1)
    model[columns], model[-1] = slopes / scale, y.mean() - centre @ (slopes / scale)
    return _Node(len(y), model, y - y.mean() - z @ slopes, len(columns) + 1)


def _simplest_regression(x: np.ndarray, y: np.ndarray, columns: list[int]) -> _Node:
    """Drops the term with the smallest standardised coefficient while Mallows's Cp improves."""
    columns = [column for column in columns if x[:, column].std() > 1e-9 * np.abs(x[:, column]).max()]
    best = _regression(x, y, columns)
    noise = best.errors @ best.errors / max(len(y) - best.parameters, 1) + 1e-12 * y.var()
    while columns:
        weakest = np.argmin(np.abs(best.model[columns]) * x[:, columns].std(axis=0))
        columns = columns[:weakest] + columns[weakest + 1 :]
        simpler = _regression(x, y, columns)
        if simpler.errors @ simpler.errors - best.errors @ best.errors > 2 * noise:
            break
        best = simpler
    return best


LEARNER = ModelTree

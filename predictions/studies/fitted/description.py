"""A model in words: its equation, or its tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from predictions.studies.fitted.model import Model

LONGEST_LINE = 6
"""Terms. A longer equation gets a line for each."""


@dataclass(frozen=True)
class TreeNode:
    """A node of a model tree. The root comes first."""

    text: str
    """A test such as `voc:Se ≤ 16.02`, or a leaf's smoothed equation."""
    compounds: int
    depth: int
    children: tuple[int, ...]
    """The places of the nodes for yes and no. A leaf has none."""


def equation(intercept: float, slopes: np.ndarray, names: Sequence[str], wrap: bool = False) -> str:
    terms = [
        f"{'−' if slope < 0 else '+'} {abs(slope):.4g}·{name}"
        for slope, name in zip(slopes, names, strict=True)
        if slope
    ]
    between = "\n    " if wrap and len(terms) > LONGEST_LINE else " "
    return between.join([f"y = {intercept:.4g}".replace("= -", "= −"), *terms])


def tree_of(model: Model) -> tuple[TreeNode, ...]:
    """Empty unless the model is one model tree."""
    tree = model.formula.trees
    if tree is None or tree.slopes is None:
        return ()
    nodes, depths = [], {0: 0}
    for node, size in enumerate(tree.size.tolist()):
        children = () if tree.left[node] == node else (int(tree.left[node]), int(tree.right[node]))
        depths |= dict.fromkeys(children, depths[node] + 1)
        test = f"{model.descriptors[tree.column[node]]} ≤ {tree.threshold[node]:.5g}"
        text = test if children else equation(tree.value[node], tree.slopes[node], model.descriptors)
        nodes.append(TreeNode(text, size, depths[node], children))
    return tuple(nodes)


def description_of(model: Model, title: str, remarks: Sequence[str]) -> str:
    names = model.descriptors
    if model.formula.is_linear:
        body = [equation(model.formula.intercept, model.formula.slopes, names, wrap=True)]
    elif tree := tree_of(model):
        body = list(_branches(tree, tree[0], "", ""))
    else:
        body = [f"Descriptors: {', '.join(names) if len(names) <= 25 else len(names)}."]
    return "\n".join([f"{title} on {model.leverage.n} compounds.", *body, *remarks])


def _branches(tree: Sequence[TreeNode], node: TreeNode, label: str, indent: str) -> Iterator[str]:
    yield f"{label}{node.text}  ({node.compounds} compounds)"
    if node.children:
        yes, no = (tree[child] for child in node.children)
        yield from _branches(tree, yes, f"{indent}├─ yes: ", f"{indent}│  ")
        yield from _branches(tree, no, f"{indent}└─ no: ", f"{indent}   ")

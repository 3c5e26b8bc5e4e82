"""The training compounds that are most like a given one. Each model brings its own measure of similarity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Neighbour:
    form: str
    similarity: float


def nearest(similarities: Iterable[np.ndarray], forms: Sequence[str], count: int) -> list[list[Neighbour]]:
    """Return the `count` most similar forms for each row of similarities to them. Of equals, the earlier is first."""
    return [
        [Neighbour(forms[at], float(row[at])) for at in np.argsort(-row, kind="stable")[:count]] for row in similarities
    ]

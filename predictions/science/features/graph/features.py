"""The one pass over the structures, which all five descriptors share."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from predictions.science.features.graph.fragments import Fragments, count_fragments
from predictions.science.features.graph.graphs import read_graphs
from predictions.science.features.graph.groups import find_groups
from predictions.science.features.graph.profile import atom_roles, profile

BATCH = 256
"""Molecules at a time. Their matrices of distances stay small, even at the limit on atoms."""


class Features(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    profile_x100: np.ndarray = msgspec.field(name="hundredths")
    """The (n, names) profiles times 100. Whole numbers are the same on every machine, and small on disk."""
    fragments: Fragments

    def __len__(self) -> int:
        return len(self.profile_x100)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.profile_x100[:, self.names.index(name)] / 100

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.names, self.profile_x100[rows], self.fragments.take(rows))


def featurise(forms: Sequence[str]) -> Features:
    """Takes at least one modelling form."""
    return concatenate([_batch(tuple(forms[start : start + BATCH])) for start in range(0, len(forms), BATCH)])


def concatenate(parts: Sequence[Features]) -> Features:
    fragments = Fragments(
        np.concatenate([part.fragments.lengths for part in parts]),
        np.concatenate([part.fragments.keys for part in parts]),
        np.concatenate([part.fragments.counts for part in parts]),
    )
    return Features(parts[0].names, np.concatenate([part.profile_x100 for part in parts]), fragments)


@lru_cache(maxsize=16)
def _batch(forms: tuple[str, ...]) -> Features:
    """The descriptors' model and then the properties' ask about the same new structures."""
    graphs = read_graphs(forms)
    groups = find_groups(graphs)
    columns = profile(graphs, groups)
    # Many sums fall on an exact half. The odd offset keeps their last bit from deciding which way they round.
    profile_x100 = np.floor(100 * np.column_stack(list(columns.values())) + 0.5003141).astype(np.int32)
    return Features(tuple(columns), profile_x100, count_fragments(graphs, groups, atom_roles(graphs, groups)))

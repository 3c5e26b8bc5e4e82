"""How often each fragment occurs in each structure. This reads structures alone, so every model shares it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from curation.chemistry.mcgowan import mcgowan_volume
from predictions.science.brown2022.fragments import ATOM_TYPES, FAMILIES, Pool, find

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SMALL = [index for index, family in enumerate(FAMILIES) if family.pool != Pool.ELEMENT and family.shape.size <= 2]
"""The families of single atoms and bonds, by which structures are compared. The table keeps all of these."""


@dataclass(frozen=True)
class FragmentCounts:
    """A sparse table, stored fragment by fragment in the order of FAMILIES."""

    forms: tuple[str, ...]
    volumes: np.ndarray
    keys: np.ndarray  # (f,)
    families: np.ndarray  # (f,), indices into FAMILIES
    starts: np.ndarray  # (f + 1,), where each fragment's run of `molecules` and `counts` begins
    molecules: np.ndarray
    counts: np.ndarray

    @cached_property
    def is_atom_type(self) -> np.ndarray:
        return self.families == FAMILIES.index(ATOM_TYPES)

    def of(self, forms: Sequence[str]) -> "csr_array":
        """The (f, n) counts of these forms."""
        from scipy.sparse import csr_array

        table = csr_array((self.counts, self.molecules, self.starts), shape=(len(self.keys), len(self.forms)))
        return table[:, self.positions(forms)].astype(float)

    def positions(self, forms: Sequence[str]) -> np.ndarray:
        position = {form: index for index, form in enumerate(self.forms)}
        return np.array([position[form] for form in forms], dtype=np.intp)

    def similarities(self, forms: Sequence[str]) -> Iterator[np.ndarray]:
        """For each form, its similarity to every structure here: the share of their atoms and bonds in common."""
        fragment, molecule, count, sizes = self._small
        for form in forms:
            keys, own = np.unique(np.concatenate([each.keys for each in find([form], _SMALL)]), return_counts=True)
            at = np.searchsorted(keys, fragment).clip(max=len(keys) - 1)
            shared = np.bincount(molecule, np.minimum(count, own[at] * (keys[at] == fragment)), len(self.forms))
            yield shared / (sizes + own.sum() - shared)

    @cached_property
    def _small(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The key, molecule and count of each entry of the smallest fragments, and each molecule's total."""
        lengths = np.diff(self.starts)
        kept = np.repeat(np.isin(self.families, _SMALL), lengths)
        molecule, count = self.molecules[kept], self.counts[kept]
        return np.repeat(self.keys, lengths)[kept], molecule, count, np.bincount(molecule, count, len(self.forms))


def count_fragments(forms: Sequence[str]) -> FragmentCounts:
    """Every kind of atom and bond, and every larger fragment that two structures share: no fit could use the rest."""
    by_family: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in FAMILIES]
    for matches in find(forms):
        by_family[matches.family].append((matches.keys, matches.molecules.astype(np.int32)))

    keys, families, lengths, molecules, counts = [], [], [], [], []
    for family, found in enumerate(by_family):
        if not found:
            continue
        distinct, fragment = np.unique(np.concatenate([batch for batch, _ in found]), return_inverse=True)
        cells, count = np.unique(fragment * len(forms) + np.concatenate([at for _, at in found]), return_counts=True)
        fragment, molecule = np.divmod(cells, len(forms))
        spread = np.bincount(fragment)
        kept = spread >= (1 if family in _SMALL else 2)
        keys.append(distinct[kept])
        families.append(np.full(kept.sum(), family, dtype=np.int16))
        lengths.append(spread[kept])
        molecules.append(molecule[kept[fragment]].astype(np.int32))
        counts.append(count[kept[fragment]].astype(np.int32))
    return FragmentCounts(
        tuple(forms),
        mcgowan_volume(forms),
        np.concatenate(keys),
        np.concatenate(families),
        np.concatenate([[0], *lengths]).cumsum(),
        np.concatenate(molecules),
        np.concatenate(counts),
    )

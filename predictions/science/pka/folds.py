"""Folds that keep the compounds of one scaffold together, so that a held-out compound is as new as a user's."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rdkit import Chem

from curation.chemistry.ionisation import read_form

LARGEST_SHARE = 0.02
"""A scaffold with more of the compounds than this, such as benzene or none at all, is new to nobody and is split."""


def scaffold_folds(forms: Sequence[str], count: int) -> np.ndarray:
    """Return a fold for each of some distinct forms, by their Bemis–Murcko scaffolds. The folds are of like size."""
    by_scaffold = defaultdict(list)
    for row, form in enumerate(forms):
        by_scaffold[Chem.MolToSmiles(Chem.MurckoDecompose(read_form(form)))].append(row)
    groups = []
    for rows in by_scaffold.values():
        groups += [rows] if len(rows) <= LARGEST_SHARE * len(forms) else [[row] for row in rows]
    shuffled = [groups[at] for at in np.random.default_rng(0).permutation(len(groups))]
    folds, sizes = np.zeros(len(forms), np.int8), [0] * count
    for rows in sorted(shuffled, key=len, reverse=True):
        folds[rows] = smallest = sizes.index(min(sizes))
        sizes[smallest] += len(rows)
    return folds

"""Test sets and folds. A test set is a mask that is true for the compounds held out."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np
from rdkit import Chem, rdBase


def by_rank(values: np.ndarray, share: float) -> np.ndarray:
    """Evenly down the ranking. A share of 0.25 takes every fourth: Puzyn et al.'s three-to-one split."""
    rank = _ranks(-np.asarray(values))
    return np.floor((rank + 1) * share + 1e-9) > np.floor(rank * share + 1e-9)


def at_random(count: int, share: float, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).permutation(count) < round(count * share)


def by_skeleton(forms: Sequence[str], share: float, seed: int = 0) -> np.ndarray:
    """About that share, by a seeded hash of the InChIKey's first block.

    Stereoisomers and most tautomers stay together, and a compound keeps its side when others are added.
    """
    with rdBase.BlockLogs():
        skeletons = [Chem.MolToInchiKey(Chem.MolFromSmiles(form))[:14] or form for form in forms]
    digests = [hashlib.sha256(f"{seed} {skeleton}".encode()).digest() for skeleton in skeletons]
    return np.array([int.from_bytes(digest[:4]) / 2**32 < share for digest in digests], dtype=bool)


def rank_folds(values: np.ndarray, folds: int) -> np.ndarray:
    """Each compound's fold. Ten folds take every tenth in rising order (Toots et al. 2022); 0 leaves one out."""
    return _ranks(np.asarray(values)) % (folds or len(values))


def fold_masks(folds: np.ndarray) -> Iterator[np.ndarray]:
    """The held-out rows of each fold."""
    return (folds == fold for fold in np.unique(folds))


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(values, kind="stable"))

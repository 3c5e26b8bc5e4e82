"""Y-randomisation: how well the same descriptors fit the values in a random order."""

import numpy as np

SCRAMBLES = 10_000
"""Aranda et al. 2016, section 3.3.3."""


def scrambled_r2(x: np.ndarray, y: np.ndarray, scrambles: int = SCRAMBLES, seed: int = 0) -> np.ndarray:
    """R² of least squares on x, for each of many shuffles of y. One decomposition serves them all."""
    basis, lengths, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    basis = basis[:, lengths > 1e-10 * lengths.max(initial=0)]
    unit = (y - y.mean()) / np.linalg.norm(y - y.mean())
    random = np.random.default_rng(seed)
    sizes = np.diff([*range(0, scrambles, 500), scrambles])
    shuffles = (random.permuted(np.tile(unit, (size, 1)), axis=1) for size in sizes)
    return np.concatenate([np.square(shuffled @ basis).sum(axis=1) for shuffled in shuffles])

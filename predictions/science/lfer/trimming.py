"""Least trimmed squares: the linear fit to the rows that agree best, whatever the others say.

The concentration steps are those of Rousseeuw and Van Driessen 2006, doi:10.1007/s10618-005-0024-4. Their random
starts are replaced by fixed ones, and tied rows go in or out together, so the order of the rows does not matter.
"""

import numpy as np

STEPS = 8
"""Concentration steps from each start. The first few decide, and the result is only a start for least squares."""
TIE = 1e-9
RIDGE = 1e-9
"""Keeps a subset solvable that lacks a whole kind of solute, such as the acids."""


def trimmed_core(factors: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return which rows, a little over half by weight, fit (n,) values to (n, p) factors most closely."""
    size = (weights.sum() + factors.shape[1] + 1) / 2
    products = (factors[:, :, None] * factors[:, None, :]).reshape(len(factors), -1)
    ridge = RIDGE * np.eye(factors.shape[1])
    subsets = _starts(factors, weights, size)
    for _ in range(STEPS):
        counted = subsets * weights
        grams = (counted @ products).reshape(-1, *ridge.shape) + ridge
        fitted = np.linalg.solve(grams, ((counted * values) @ factors)[..., None])[..., 0]
        misses = np.abs(values - fitted @ factors.T)
        subsets = _least(misses, weights, size)
    counted = subsets * weights
    return subsets[np.argmin((counted * misses**2).sum(axis=1) / counted.sum(axis=1))]


def leverages(factors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return x'(X'WX)⁻¹x for each of the (n, p) rows. It is vast where the weighted rows say nothing about x."""
    gram = (factors.T * weights) @ factors + RIDGE * np.eye(factors.shape[1])
    return (np.linalg.solve(gram, factors.T).T * factors).sum(axis=1)


def _starts(factors: np.ndarray, weights: np.ndarray, size: float) -> np.ndarray:
    """Return (k, n) subsets: all rows, those of low leverage, and those at each end of each factor's range."""
    varying = factors.T[np.ptp(factors, axis=0) > 0]
    ranks = np.vstack([np.zeros(len(factors)), leverages(factors, weights), varying, -varying])
    return _least(ranks, weights, size)


def _least(scores: np.ndarray, weights: np.ndarray, size: float) -> np.ndarray:
    """Return, for each of (k, n) scores, the rows with the least, until their weights add up to `size`."""
    order, each = np.argsort(scores, axis=1), np.arange(len(scores))
    last = (np.cumsum(weights[order], axis=1) >= size - TIE).argmax(axis=1)
    return scores <= scores[each, order[each, last]][:, None] + TIE

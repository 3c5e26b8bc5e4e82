"""Which fragments a model may choose from (section 2.2.3)."""

import numpy as np
from scipy.sparse import csr_array

from predictions.science.brown2022.fragments import FAMILIES, Pool


def candidate_pools(counts: csr_array, families: np.ndarray, values: np.ndarray, keep_zeros: bool) -> list[np.ndarray]:
    """For each pool, the rows of the (f, n) training `counts` that selection may draw on."""
    # Cross-validation can say nothing for a fragment that only one structure holds.
    rows = np.flatnonzero(np.diff(counts.indptr) >= 2)
    if keep_zeros:
        published = np.array([family.is_published for family in FAMILIES])[families[rows]]
        rows = rows[counts[rows] @ true_zeros(counts[rows[published]], values) == 0]
    pool = np.array([family.pool for family in FAMILIES])[families[rows]]
    order = np.argsort(pool, kind="stable")
    order = order[_first_of_equals(counts[rows[order]])]
    *simple, recursive = (rows[order[pool[order] == which]] for which in Pool)
    best = np.argsort(-_correlation(counts[recursive], values).round(9), kind="stable")[: sum(map(len, simple))]
    return [*simple, recursive[np.sort(best)]]


def true_zeros(counts: csr_array, values: np.ndarray) -> np.ndarray:
    """A mask of the structures that must stay at zero, so that no fragment of theirs may be used.

    From the highest value down, each structure not yet included brings in all that share its most telling
    fragments: those in fewest zeros, and then in most others. The zeros left outside that list are true.
    """
    present = (counts > 0).astype(np.int32)
    zeros, others = present @ (values == 0).astype(int), present @ (values != 0).astype(int)
    # Among fragments in equally many zeros, the paper's two tie-breaks are the same one.
    rank = zeros * (len(values) + 1) - others
    by_structure = present.T.tocsr()
    included = np.zeros(len(values), dtype=bool)
    for structure in np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]:
        held = by_structure.indices[by_structure.indptr[structure] : by_structure.indptr[structure + 1]]
        if not included[structure] and len(held):
            included[present[held[rank[held] == rank[held].min()]].indices] = True
    return ~included & (values == 0)


def _first_of_equals(counts: csr_array) -> np.ndarray:
    """The rows that repeat no earlier row. Whole numbers keep the fingerprints exact."""
    probe = np.random.default_rng(0).integers(2**62, size=counts.shape[1])
    return np.sort(np.unique(counts.astype(np.int64) @ probe, return_index=True)[1])


def _correlation(counts: csr_array, values: np.ndarray) -> np.ndarray:
    """Proportional to the size of each row's correlation with the values."""
    variation = counts.power(2).sum(axis=1) - counts.sum(axis=1) ** 2 / len(values)
    return np.abs(counts @ (values - values.mean())) / np.sqrt(np.maximum(variation, 1e-9))

"""Measured steps, and their linear expansion in the pKa of the sites and the couplings of the pairs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from predictions.science.pka.microstates import solve_steps
from predictions.science.pka.sites import Sites

LEAST_SLOPE = 0.02
"""A site or a pair with less bearing than this on a step is left out of its expansion."""


@dataclass(frozen=True)
class Observations:
    compounds: np.ndarray
    """(m,) forms of a Sites."""
    steps: np.ndarray
    """(m,): which of the form's steps was measured, counted from the most protonated."""
    values: np.ndarray

    def take(self, rows: np.ndarray) -> "Observations":
        return Observations(self.compounds[rows], self.steps[rows], self.values[rows])


@dataclass(frozen=True)
class Expansion:
    values: np.ndarray
    """(m,) calculated pKa of each observed step."""
    by_site: sparse.csr_array
    """(m, s) slopes."""
    by_pair: sparse.csr_array
    """(m, p) slopes."""

    def averaged(self, of_sites: np.ndarray) -> np.ndarray:
        """Return (m, k) means of (s, k) numbers over the sites that make each step."""
        shares = abs(self.by_site)
        return shares @ of_sites / shares.sum(axis=1)[:, None]


def expand(sites: Sites, observed: Observations, pkas: np.ndarray, couplings: np.ndarray) -> Expansion:
    values = np.zeros(len(observed.values))
    site_cells, pair_cells = [], []
    for steps in solve_steps(sites, pkas, couplings):
        own = np.flatnonzero(np.isin(observed.compounds, steps.rows))
        rows, step = np.searchsorted(steps.rows, observed.compounds[own]), observed.steps[own]
        values[own] = steps.values[rows, step]
        site_cells.append(_cells(own, steps.sites[rows], steps.by_site[rows, step]))
        pair_cells.append(_cells(own, steps.pairs[rows], steps.by_pair[rows, step]))
    return Expansion(
        values, _matrix(site_cells, len(values), len(pkas)), _matrix(pair_cells, len(values), len(couplings))
    )


def _cells(rows: np.ndarray, columns: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    kept = np.nonzero(np.abs(slopes) >= LEAST_SLOPE)
    return np.array([rows[kept[0]], columns[kept], slopes[kept]])


def _matrix(cells: list[np.ndarray], height: int, width: int) -> sparse.csr_array:
    rows, columns, slopes = np.hstack(cells)
    return sparse.csr_array((slopes, (rows.astype(int), columns.astype(int))), shape=(height, width))

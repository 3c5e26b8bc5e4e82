"""Trains a member's networks on macroscopic constants, through the microstates.

No measurement says which site it belongs to. Before each pass over the data, every measured step is expanded about
the current estimates, so it is shared among the sites that now make it, and a site that is thought too strong is
pushed out of the way.
"""

import numpy as np
from scipy import sparse

from predictions.science.pka.member import Member, pair_inputs, scaled_couplings, site_inputs
from predictions.science.pka.network import Trainer
from predictions.science.pka.observations import Observations, expand
from predictions.science.pka.sites import TYPICAL, Sites

SITE_WIDTHS, PAIR_WIDTHS = (128, 64), (24,)
PASSES, BATCH, RATE, DECAY = 40, 128, 4e-3, 0.15
LINEAR_FROM, IGNORED_FROM = 0.4, 3.0
"""pKa units. The loss grows linearly beyond the first residual, and levels off beyond the second."""
DROPOUT = 0.0


def train_member(sites: Sites, observed: Observations, centre: np.ndarray, seed: int) -> Member:
    """Return networks fitted to those observations. They take the site inputs less `centre`."""
    random = np.random.default_rng(seed)
    x, z = (site_inputs(sites) - centre).astype(np.float32), pair_inputs(sites).astype(np.float32)
    of_sites = Trainer((x.shape[1], *SITE_WIDTHS), DECAY, random)
    of_pairs = Trainer((z.shape[1], *PAIR_WIDTHS), DECAY, random)
    for done in range(PASSES):
        rate = RATE * min(1, (done + 1) / 2) * (1 - done / PASSES)
        shuffled = observed.take(random.permutation(len(observed.values)))
        if done % 2 == 0:
            shifts, factors = of_sites.network(x), of_pairs.network(z)
            couplings = scaled_couplings(sites.pairs, factors)
        expansion = expand(sites, shuffled, TYPICAL[sites.kinds] + shifts, couplings)
        misses = expansion.values - shuffled.values
        for start in range(0, len(misses), BATCH):
            end = min(start + BATCH, len(misses))
            site_rows, own, by_site = _rows(expansion.by_site, start, end)
            pair_rows, pairs, by_pair = _rows(expansion.by_pair, start, end)
            by_pair = by_pair * couplings[pairs]
            inputs = x[own]
            if DROPOUT:
                inputs += DROPOUT * (random.random(inputs.shape, np.float32) - 0.5)
            site_layers, pair_layers = of_sites.network.layers(inputs), of_pairs.network.layers(z[pairs])
            miss = (
                misses[start:end]
                + np.bincount(site_rows, by_site * (site_layers[-1][:, 0] - shifts[own]), end - start)
                + np.bincount(pair_rows, by_pair * (pair_layers[-1][:, 0] - factors[pairs]), end - start)
            )
            pull = miss / np.hypot(miss, LINEAR_FROM) / (1 + np.square(miss / IGNORED_FROM)) / BATCH
            of_sites.step(site_layers, pull[site_rows] * by_site, rate)
            of_pairs.step(pair_layers, pull[pair_rows] * by_pair, rate)
    return Member(of_sites.network, of_pairs.network)


def _rows(matrix: sparse.csr_array, start: int, end: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row counted from `start`, the column and the value of each cell in a range of rows."""
    cells = slice(matrix.indptr[start], matrix.indptr[end])
    return (
        np.repeat(np.arange(end - start), np.diff(matrix.indptr[start : end + 1])),
        matrix.indices[cells],
        matrix.data[cells],
    )

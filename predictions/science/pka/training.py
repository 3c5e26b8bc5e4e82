"""Trains a member's networks on macroscopic constants, through the microstates.

No measurement says which site it belongs to. Before each pass over the data, every measured step is expanded about
the current estimates, so it is shared among the sites that now make it, and a site that is thought too strong is
pushed out of the way.
"""

import numpy as np
from scipy import sparse

from predictions.science.pka.kinds import PARENTS, TYPICAL
from predictions.science.pka.member import Member, baselines, pair_inputs, scaled_couplings
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.network import Trainer
from predictions.science.pka.observations import Observations, expand
from predictions.science.pka.sites import Sites

SITE_WIDTHS, PAIR_WIDTHS = (128, 64), (48,)
SITE_DECAY, PAIR_DECAY = 0.3, 0.1
PASSES, RATE = 50, 4e-3
WARM_UP = 2
"""The passes during which the rate rises, and the typical values still say which site makes which step."""
LARGEST_BATCH, FEWEST_BATCHES = 128, 20
LINEAR_FROM, IGNORED_FROM = 0.4, 3.0
"""pKa units. The loss grows linearly beyond the first residual, and levels off beyond the second."""
HALF_TRUSTED = 3.0
"""The number of values of a kind of site at which the network has half its say."""


def train_member(sites: Sites, x: np.ndarray, observed: Observations, seed: int) -> Member:
    """Fit a member to those observations. `x` holds the centred inputs of the sites, in single precision."""
    random, z = np.random.default_rng(seed), pair_inputs(sites).astype(np.float32)
    of_sites = Trainer((x.shape[1], *SITE_WIDTHS), SITE_DECAY, random)
    of_pairs = Trainer((z.shape[1], *PAIR_WIDTHS), PAIR_DECAY, random)
    trust = _trust(sites, observed)
    say, baseline = trust[sites.kinds], baselines(trust)[sites.kinds]
    batch = min(LARGEST_BATCH, 1 + len(observed.values) // FEWEST_BATCHES)
    for done in range(PASSES):
        rate = RATE * min(1, (done + 1) / WARM_UP) * (1 - done / PASSES)
        shuffled = observed.take(random.permutation(len(observed.values)))
        if done % 2 == 0:
            pkas = TYPICAL[sites.kinds] if done < WARM_UP else baseline + say * of_sites.network(x)
            factors = of_pairs.network(z)
            couplings = scaled_couplings(sites.pairs, factors)
        expansion = expand(sites, shuffled, pkas, couplings)
        misses = expansion.values - shuffled.values
        for start in range(0, len(misses), batch):
            end = min(start + batch, len(misses))
            site_rows, own, by_site = _rows(expansion.by_site, start, end)
            pair_rows, pairs, by_coupling = _rows(expansion.by_pair, start, end)
            by_factor = by_coupling * couplings[pairs]
            site_layers, pair_layers = of_sites.network.layers(x[own]), of_pairs.network.layers(z[pairs])
            moved = baseline[own] + say[own] * site_layers[-1][:, 0] - pkas[own]
            miss = (
                misses[start:end]
                + np.bincount(site_rows, by_site * moved, end - start)
                + np.bincount(pair_rows, by_factor * (pair_layers[-1][:, 0] - factors[pairs]), end - start)
            )
            pull = miss / np.hypot(miss, LINEAR_FROM) / (1 + np.square(miss / IGNORED_FROM)) / batch
            of_sites.step(site_layers, pull[site_rows] * by_site * say[own], rate)
            of_pairs.step(pair_layers, pull[pair_rows] * by_factor, rate)
    return Member(of_sites.network.compact(), of_pairs.network.compact(), trust)


def _trust(sites: Sites, observed: Observations) -> np.ndarray:
    """Return the network's say in each kind of site, from how many of the values its parent kind typically makes."""
    shares = expand(sites, observed, TYPICAL[sites.kinds], typical_couplings(sites.pairs)).by_site
    counts = np.bincount(PARENTS[sites.kinds], abs(shares).sum(axis=0), len(PARENTS))[PARENTS]
    return counts / (counts + HALF_TRUSTED)


def _rows(matrix: sparse.csr_array, start: int, end: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row counted from `start`, the column and the value of each cell in a range of rows."""
    cells = slice(matrix.indptr[start], matrix.indptr[end])
    return (
        np.repeat(np.arange(end - start), np.diff(matrix.indptr[start : end + 1])),
        matrix.indices[cells],
        matrix.data[cells],
    )

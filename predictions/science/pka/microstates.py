"""Macroscopic constants from the sites' own, by summing over every way of placing the protons.

A microstate with protons xᵢ ∈ {0, 1} and charges qᵢ has the weight log₁₀ w = Σ xᵢ·pKᵢ − Σ Wᵢⱼ·qᵢ·qⱼ. Here pKᵢ is the
pKa of site i in the otherwise uncharged molecule, and Wᵢⱼ is how far one charge shifts the other site. The step from h
protons to h − 1 has pKa = log₁₀(Zₕ/Zₕ₋₁), where Zₕ sums the weights with h protons.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from predictions.science.pka.kinds import IS_ACID
from predictions.science.pka.pairs import ARE_TAUTOMERIC, DISTANCE
from predictions.science.pka.sites import Sites

FORBIDDEN = -30.0
"""The W that rules out opposite charges on two sites."""
CELLS = 500_000
"""The microstates that are summed at a time."""

_BY_DISTANCE = np.array([8.0, 6.0, 4.3, 2.4, 1.6, 0.95, 0.65, 0.5])


@dataclass(frozen=True)
class Steps:
    """The k steps of each of m forms that have k sites, from the most protonated."""

    rows: np.ndarray
    """(m,) forms."""
    sites: np.ndarray
    """(m, k) positions among all the sites."""
    pairs: np.ndarray
    """(m, k(k − 1)/2) positions among all the pairs."""
    charges: np.ndarray
    """(m, k) net charge on the acid side of each step."""
    values: np.ndarray
    """(m, k) macroscopic pKa."""
    by_site: np.ndarray
    """(m, k, k): the slope of each step on each site's pKa, which is the share of the proton that the site gives up."""
    by_pair: np.ndarray
    """(m, k, pairs): the slope of each step on each W."""
    zwitterion: np.ndarray
    """(m,), as in Ladders."""


def typical_couplings(pairs: np.ndarray) -> np.ndarray:
    """Return W by distance alone. It is about that of the diamines, the dicarboxylic acids and the phosphonic acids."""
    bonds, last = pairs[:, DISTANCE].astype(int), len(_BY_DISTANCE) - 1
    return _BY_DISTANCE[bonds.clip(max=last)] * last / bonds.clip(last)


def solve_steps(sites: Sites, pkas: np.ndarray, couplings: np.ndarray) -> Iterator[Steps]:
    """Yield the steps of every form that has sites, from the (s,) pKa of the sites and the (p,) W of the pairs."""
    couplings = np.where(sites.pairs[:, ARE_TAUTOMERIC] > 0, FORBIDDEN, couplings)
    for count in np.unique(sites.counts[sites.counts > 0]).tolist():
        alike = np.flatnonzero(sites.counts == count)
        for rows in np.array_split(alike, 1 + (len(alike) << count) // CELLS):
            own = sites.first_sites[rows, None] + np.arange(count)
            pairs = sites.first_pairs[rows, None] + np.arange(count * (count - 1) // 2)
            yield _solve(rows, own, pairs, IS_ACID[sites.kinds[own]], pkas[own], couplings[pairs])


@cache
def _microstates(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return xᵢ and xᵢ·xⱼ of each microstate, the most protonated first, and where each number of protons starts."""
    protons = (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(float)
    protons = protons[np.argsort(-protons.sum(axis=1), kind="stable")]
    first, second = np.triu_indices(count, 1)
    return protons, protons[:, first] * protons[:, second], np.searchsorted(-protons.sum(axis=1), np.arange(-count, 2))


def _solve(
    rows: np.ndarray, sites: np.ndarray, pairs: np.ndarray, is_acid: np.ndarray, pkas: np.ndarray, couplings: np.ndarray
) -> Steps:
    count = pkas.shape[1]
    protons, both, starts = _microstates(count)
    first, second = np.triu_indices(count, 1)
    # With qᵢ = xᵢ − aᵢ, where aᵢ is 1 for an acid, qᵢ·qⱼ = xᵢ·xⱼ − aⱼ·xᵢ − aᵢ·xⱼ + a constant.
    unit = np.eye(count)
    shifted = pkas + (couplings * is_acid[:, second]) @ unit[first] + (couplings * is_acid[:, first]) @ unit[second]
    logs = shifted @ protons.T - couplings @ both.T
    sizes = np.diff(starts)
    peaks = np.maximum.reduceat(logs, starts[:-1], axis=1)
    weights = np.exp(np.log(10) * (logs - np.repeat(peaks, sizes, axis=1)))
    totals = np.add.reduceat(weights, starts[:-1], axis=1)
    terms = np.hstack([protons, both])
    means = np.stack([weights[:, a:b] @ terms[a:b] for a, b in pairwise(starts)], axis=1)
    by_site, by_both = np.split(-np.diff(means / totals[:, :, None], axis=1), [count], axis=2)
    by_pair = (
        by_site[:, :, first] * is_acid[:, None, second] + by_site[:, :, second] * is_acid[:, None, first] - by_both
    )

    bases = count - is_acid.sum(axis=1)
    is_uncharged = (is_acid @ protons.T == (count - bases)[:, None]) & (~is_acid @ protons.T == 0)
    is_neutral = protons.sum(axis=1) == (count - bases)[:, None]
    others = np.where(is_neutral & ~is_uncharged, logs - logs[is_uncharged][:, None], -np.inf)
    with np.errstate(divide="ignore"):
        zwitterion = np.log10(np.exp(np.log(10) * others.clip(max=300)).sum(axis=1))
    zwitterion[zwitterion < FORBIDDEN * 2 / 3] = -np.inf
    values = -np.diff(peaks + np.log10(totals), axis=1)
    return Steps(rows, sites, pairs, bases[:, None] - np.arange(count), values, by_site, by_pair, zwitterion)

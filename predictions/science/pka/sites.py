"""The ionisable sites of a batch of forms, and the pairs among them, as flat arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curation.chemistry.ionisation import Site, read_form, sites_of
from predictions.science.estimates import Level
from predictions.science.pka.hueckel import pi_electrons
from predictions.science.pka.kinds import IS_ACID, TYPICAL
from predictions.science.pka.molecules import Molecules
from predictions.science.pka.pairs import NEEDS_GEOMETRY, PAIR_COLUMNS, describe_pairs
from predictions.science.pka.surroundings import SITE_COLUMNS, describe_sites

MOST_SITES = 12
"""The microstates double with each site, so a molecule with more keeps those that are ionised most readily."""
CELLS = 100_000
"""The pairs of atoms that are worked on at a time, which bounds the memory."""


@dataclass(frozen=True)
class Sites:
    """The sites lie in the order of their forms, and so do the pairs, each form's as in `np.triu_indices`."""

    counts: np.ndarray
    """(n,) sites of each form."""
    sizes: np.ndarray
    """(n,) atoms of each form."""
    least_levels: np.ndarray
    """(n,) of Level. It is raised for a form with more than MOST_SITES, or with an atom such as a metal."""
    kinds: np.ndarray
    """(s,) positions in SITE_KINDS."""
    features: np.ndarray
    """(s, SITE_COLUMNS)."""
    pairs: np.ndarray
    """(p, PAIR_COLUMNS)."""

    @cached_property
    def owners(self) -> np.ndarray:
        """(s,): the form of each site."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def first_sites(self) -> np.ndarray:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def pair_counts(self) -> np.ndarray:
        return self.counts * (self.counts - 1) // 2

    @cached_property
    def first_pairs(self) -> np.ndarray:
        return np.cumsum(self.pair_counts) - self.pair_counts

    @property
    def need_geometry(self) -> np.ndarray:
        """(s,): whether each is of a form like that of maleic and fumaric acid, which does not say which it is."""
        forms = np.repeat(np.arange(len(self.counts)), self.pair_counts)
        return np.isin(self.owners, forms[self.pairs[:, NEEDS_GEOMETRY] > 0])


def read_sites(forms: Sequence[str]) -> Sites:
    mols = [read_form(form) for form in forms]
    found = list(map(sites_of, forms, mols))
    kept = [_strongest(sites) for sites in found]
    counts = np.array([len(sites) for sites in kept], dtype=int)
    atoms, kinds = np.array([site for sites in kept for site in sites], dtype=int).reshape(-1, 2).T
    sites = Sites(
        counts,
        np.array([mol.GetNumAtoms() for mol in mols], dtype=int),
        np.array([Level.EXTRAPOLATED * (len(sites) > MOST_SITES) for sites in found], dtype=np.int8),
        kinds,
        np.zeros((len(kinds), SITE_COLUMNS)),
        np.zeros(((counts * (counts - 1) // 2).sum(), PAIR_COLUMNS)),
    )
    first, second = _pairs(sites)
    by_size = defaultdict(list)
    for row in np.flatnonzero(counts):
        by_size[sites.sizes[row]].append(row)
    for size, alike in by_size.items():
        for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * size**2 // CELLS)):
            molecules = Molecules.of([mols[row] for row in rows])
            own, pairs = (
                spans(sites.first_sites[rows], counts[rows]),
                spans(sites.first_pairs[rows], sites.pair_counts[rows]),
            )
            owners = np.repeat(np.arange(len(rows)), counts[rows])
            pi = pi_electrons(molecules, owners, atoms[own])
            ends = np.searchsorted(own, [first[pairs], second[pairs]])
            sites.features[own] = describe_sites(molecules, pi, owners, atoms[own])
            sites.pairs[pairs] = describe_pairs(molecules, pi, owners, atoms[own], kinds[own], ends)
            sites.least_levels[rows[molecules.are("other").any(axis=1)]] = Level.UNSEEN_ATOM
    return sites


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the ranges with those starts and lengths, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _pairs(sites: Sites) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the second site of each pair."""
    each = np.arange(len(sites.kinds))
    later = (sites.first_sites + sites.counts)[sites.owners] - each - 1
    return np.repeat(each, later), spans(each + 1, later)


def _strongest(sites: Sequence[Site]) -> Sequence[Site]:
    """Return at most MOST_SITES. Sites that are charged at pH 7 go in pairs if they can, which keeps the net charge."""
    if len(sites) <= MOST_SITES:
        return sites

    def strength(site: Site) -> float:
        return 7 - TYPICAL[site.kind] if IS_ACID[site.kind] else TYPICAL[site.kind] - 7

    ranked = sorted(sites, key=strength, reverse=True)
    acids, bases = ([site for site in ranked if strength(site) > 0 and IS_ACID[site.kind] == side] for side in (1, 0))
    while len(acids) + len(bases) > MOST_SITES and acids and bases:
        del acids[-1], bases[-1]
    return [*acids, *bases, *(site for site in ranked if strength(site) <= 0)][:MOST_SITES]

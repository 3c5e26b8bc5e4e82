"""What the model knows of a site's surroundings.

All of it fades with distance, so that what is learnt from small molecules holds in large ones. The scale of a column
is its prior weight: physical sums, which carry over to new ring systems, weigh more than counts of atom types.
"""

import numpy as np

from predictions.science.pka.hueckel import PiElectrons
from predictions.science.pka.molecules import ATOM_TYPES, COULOMB, FAR, WITHDRAWAL, Molecules, type_positions

_RING_TYPES = type_positions(
    "methylene", "branched C", "carbonyl C", "fused C", "aromatic C", "alkene or imine C", "azole N", "azine N",
    "pyrrole NH", "pyrrole N", "amide N", "conjugated N", "amine N", "aromatic O", "ether O", "aromatic S",
)  # fmt: skip
TYPE_SHELLS, TRAIT_SHELLS, RING_SHELLS = 6, 7, 3
SUMS, TRAITS, RESPONSES, CHAIN_SHELLS = 17, 9, 3, 4
SITE_COLUMNS = (
    SUMS
    + CHAIN_SHELLS
    + 1
    + TRAIT_SHELLS * (TRAITS + RESPONSES)
    + (TYPE_SHELLS + 1) * len(ATOM_TYPES)
    + RING_SHELLS * len(_RING_TYPES)
)
_BONDS = np.arange(FAR + 1)
_FIELD = np.where(_BONDS > 0, 1 / np.hypot(_BONDS, 0.7), 0) * np.exp(-((_BONDS / 10) ** 2))


def _shells(count: int, first: int) -> np.ndarray:
    """Return the (FAR + 1, count) weight of each distance in each shell. The last shell has a fading tail."""
    weights = (_BONDS[:, None] == np.arange(first, first + count)).astype(float)
    beyond = _BONDS - (first + count - 1)
    weights[:, -1] = np.where(beyond >= 0, 0.55 ** beyond.clip(0), 0)
    return weights


_TYPE_WEIGHTS = _shells(TYPE_SHELLS, 1) * [0.4, 0.4, 0.28, 0.18, 0.1, 0.05]
_TRAIT_WEIGHTS = _shells(TRAIT_SHELLS, 0) * [1, 1, 0.8, 0.6, 0.45, 0.3, 0.2]
_RESPONSE_WEIGHTS = _shells(TRAIT_SHELLS, 1)


def describe_sites(molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Return the (s, SITE_COLUMNS) features of the sites at those `atoms` of the molecules in those `rows`."""
    distances, each = molecules.distances[rows, atoms], np.arange(len(rows))
    # Each atom's share of the π electrons that the site can draw to itself.
    shares = -pi.responses / (pi.responses[each, atoms, None] + 0.02)
    shares[each, atoms] = 0
    types = np.eye(len(ATOM_TYPES))[molecules.types[rows]]
    carried = np.stack([5 * COULOMB[molecules.types], 20 * molecules.adjacent_withdrawal], axis=2)[rows]
    blocks = [
        _sums(molecules, pi, rows, atoms, shares),
        _along_chains(molecules, pi, rows, atoms),
        _TRAIT_WEIGHTS[distances].mT @ _traits(molecules, pi)[rows],
        _RESPONSE_WEIGHTS[distances].mT @ (shares[:, :, None] * np.insert(carried, 0, 10, axis=2)),
        _TYPE_WEIGHTS[distances].mT @ types,
        np.vecmat(shares, types),
        0.25 * _ring_shells(molecules, rows, atoms) @ types[:, :, _RING_TYPES],
    ]
    return np.hstack([block.reshape(len(rows), -1) for block in blocks])


def _traits(molecules: Molecules, pi: PiElectrons) -> np.ndarray:
    """Return (m, n, TRAITS) numbers for the atoms, to be summed at each distance from a site."""
    aromatic, carbon, ring = molecules.aromatic_bonds > 0, molecules.element == 6, molecules.ring
    traits = [
        3 * WITHDRAWAL[molecules.types],
        5 * pi.charges,
        np.full(ring.shape, 0.3),
        0.5 * molecules.hydrogens * ~carbon,
        0.3 * molecules.hydrogens * carbon,
        0.5 * aromatic,
        0.5 * (ring == 5),
        0.5 * ((ring > 0) & ~aromatic),
        0.7 * ((ring == 3) | (ring == 4)),
    ]
    return np.stack(traits, axis=2)


def _along_chains(molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Return the withdrawal that reaches a site through saturated atoms, from each of CHAIN_SHELLS and from all.

    Every shortest path counts, so that the oxygen of morpholine acts twice.
    """
    distances, bonded = molecules.distances[rows, atoms], molecules.bonded[rows]
    is_saturated = ~pi.is_conjugated[rows]
    # A conjugated group ends a chain, and acts there with its atom's neighbours.
    pull = (WITHDRAWAL[molecules.types] + 0.5 * pi.is_conjugated * molecules.adjacent_withdrawal)[rows]
    paths, shells = (distances == 1).astype(float), []
    for bonds in range(2, 2 + CHAIN_SHELLS):
        paths = np.matvec(bonded, paths * is_saturated) * (distances == bonds)
        shells.append(6 * 0.5 ** (bonds - 2) * np.vecdot(paths, pull))
    return np.column_stack([*shells, sum(shells)])


def _ring_shells(molecules: Molecules, rows: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Return (s, RING_SHELLS, n): the atoms ortho, meta and para in the site's ring, or in the ring that bears it."""
    distances, marks, own = (
        molecules.distances[rows, atoms],
        molecules.ring_marks[rows],
        molecules.ring_marks[rows, atoms],
    )
    rings = np.where(own > 0, own, np.bitwise_or.reduce(marks * (distances == 1), axis=1))
    places = np.where(marks & rings[:, None], distances - (own == 0)[:, None], 0)
    return places[:, None, :] == np.arange(1, RING_SHELLS + 1)[:, None]


def _sums(molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return (s, SUMS): inductive effects that fade by Taft's rule, the π state of the site, and resonance effects."""
    distances, each = molecules.distances[rows, atoms], np.arange(len(rows))
    field, withdrawal = _FIELD[molecules.distances], WITHDRAWAL[molecules.types]
    pi_potential, sigma_potential = np.matvec(field, pi.charges)[rows], np.matvec(field**2, withdrawal)[rows]
    withdrawal, charges = withdrawal[rows], pi.charges[rows]

    def faded(values: np.ndarray, factor: float) -> np.ndarray:
        return np.vecdot(values, np.where(_BONDS > 1, factor ** (_BONDS - 2.0), 0)[distances])

    sums = [
        4 * faded(withdrawal, 0.4),
        3 * faded(withdrawal, 0.6),
        1.5 * faded(withdrawal, 0.8),
        6 * faded(charges, 0.6),
        0.5 * faded(np.ones_like(charges), 0.5) + (distances == 1).sum(axis=1),
        15 * charges[each, atoms],
        15 * pi_potential[each, atoms],
        10 * sigma_potential[each, atoms],
        10 * pi.responses[each, atoms],
        4 * pi.bond_orders,
        10 * np.vecdot(shares, pi_potential),
        8 * np.vecdot(shares, sigma_potential),
        8 * np.vecdot(shares, charges),
        6 * np.vecdot(shares, molecules.adjacent_withdrawal[rows]),
        6 * np.vecdot(shares, withdrawal),
        np.vecdot(shares, distances.clip(max=8)),
        3 * np.vecdot(shares, shares),
    ]
    return np.column_stack(sums)

"""What the model knows of a site and of a pair of sites. All of it fades with distance, so that what is learnt from
small molecules holds in large ones."""

import numpy as np

from curation.chemistry.site_kinds import SITE_KINDS, Centre
from predictions.science.pka.hueckel import PiElectrons, pi_electrons
from predictions.science.pka.molecules import ATOM_TYPES, FAR, WITHDRAWAL, Molecules

TYPE_SHELLS, TRAIT_SHELLS, TRAITS, SUMS = 6, 7, 9, 17
SITE_COLUMNS = SUMS + TRAIT_SHELLS * TRAITS + (TYPE_SHELLS + 1) * len(ATOM_TYPES)
PAIR_SHELLS = 8
PAIR_COLUMNS = 10 + PAIR_SHELLS + len(Centre)
DISTANCE, ARE_TAUTOMERIC = 0, 1
"""Columns of a pair: the bonds between the sites, and whether a proton moved between them gives only a tautomer."""

CENTRES = np.array([list(Centre).index(kind.centre) for kind in SITE_KINDS])
_IS_ACID = np.array([kind.is_acid for kind in SITE_KINDS])
_BONDS = np.arange(FAR + 1)
_FIELD = np.where(_BONDS > 0, 1 / np.hypot(_BONDS, 0.7), 0) * np.exp(-((_BONDS / 10) ** 2))


def _shells(count: int, first: int) -> np.ndarray:
    """Return the (FAR + 1, count) weight of an atom at each distance in each shell. The last shell has a fading tail."""
    weights = (_BONDS[:, None] == np.arange(first, first + count)).astype(float)
    beyond = _BONDS - (first + count - 1)
    weights[:, -1] = np.where(beyond >= 0, 0.55 ** beyond.clip(0), 0)
    return weights


_TYPE_WEIGHTS = _shells(TYPE_SHELLS, 1) * [1, 1, 0.8, 0.55, 0.35, 0.2]
_TRAIT_WEIGHTS = _shells(TRAIT_SHELLS, 0) * [1, 1, 0.8, 0.6, 0.45, 0.3, 0.2]


def describe(
    molecules: Molecules, rows: np.ndarray, atoms: np.ndarray, kinds: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of the s sites at those `atoms` of those `rows`, and of the (2, p) pairs of those sites."""
    pi = pi_electrons(molecules, rows, atoms)
    return _of_sites(molecules, pi, rows, atoms), _of_pairs(molecules, pi, rows, atoms, kinds, pairs)


def _of_sites(molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    distances, each = molecules.distances[rows, atoms], np.arange(len(rows))
    withdrawal = WITHDRAWAL[molecules.types]
    aromatic = molecules.aromatic_bonds > 0
    traits = np.stack(
        [
            3 * withdrawal,
            5 * pi.charges,
            0.3 * np.ones_like(withdrawal),
            0.5 * molecules.hydrogens * (molecules.element != 6),
            0.3 * molecules.hydrogens * (molecules.element == 6),
            0.5 * aromatic,
            0.5 * (molecules.ring == 5),
            0.5 * ((molecules.ring > 0) & ~aromatic),
            0.7 * np.isin(molecules.ring, (3, 4)),
        ],
        axis=2,
    )
    # The electrons that the other atoms give up when the site draws on them.
    given = -pi.responses
    given[each, atoms] = 0
    polarisability = pi.responses[each, atoms]
    shares = given / (polarisability[:, None] + 0.02)
    weights = np.concatenate([_TYPE_WEIGHTS[distances], 3 * shares[:, :, None]], axis=2)
    by_type = weights.mT @ np.eye(len(ATOM_TYPES))[molecules.types[rows]]
    by_trait = _TRAIT_WEIGHTS[distances].mT @ traits[rows]

    field = _FIELD[molecules.distances]
    pi_potential, sigma_potential = np.matvec(field, pi.charges)[rows], np.matvec(field**2, withdrawal)[rows]
    own_withdrawal, own_charges, outer = withdrawal[rows], pi.charges[rows], distances > 1
    adjacent_withdrawal = molecules.around(withdrawal)[rows]
    sums = [
        *(
            scale * np.vecdot(own_withdrawal * outer, fade ** (distances - 2.0))
            for fade, scale in ((0.4, 4), (0.6, 3), (0.8, 1.5))
        ),
        15 * own_charges[each, atoms],
        15 * pi_potential[each, atoms],
        10 * sigma_potential[each, atoms],
        10 * polarisability,
        4 * pi.bond_orders,
        10 * np.vecdot(shares, pi_potential),
        8 * np.vecdot(shares, sigma_potential),
        8 * np.vecdot(shares, own_charges),
        6 * np.vecdot(shares, adjacent_withdrawal),
        6 * np.vecdot(shares, own_withdrawal),
        np.vecdot(shares, distances.clip(max=8)),
        3 * np.vecdot(shares, shares),
        10 * np.vecdot(own_charges * outer, 0.6 ** (distances - 1.0)),
        np.vecdot(distances > 0, 0.5 ** (distances - 1.0)),
    ]
    return np.column_stack([*sums, by_trait.reshape(len(rows), -1), by_type.reshape(len(rows), -1)])


def _of_pairs(
    molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray, kinds: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    first, second = pairs
    row = rows[first]
    bonds = molecules.distances[row, atoms[first], atoms[second]].astype(int)
    between = molecules.distances[row, atoms[first]] + molecules.distances[row, atoms[second]] == bonds[:, None]
    on_path = between.sum(axis=1).clip(1)

    def share(trait: np.ndarray) -> np.ndarray:
        return (between & trait[row]).sum(axis=1) / on_path

    conjugated, aromatic = share(pi.is_conjugated), share(molecules.aromatic_bonds > 0)
    acids = _IS_ACID[kinds[first]].astype(int) + _IS_ACID[kinds[second]]
    in_one_system = (
        (conjugated == 1) & (molecules.ring[rows, atoms][pairs] > 0).any(axis=0) & (share(molecules.ring > 0) > 0.6)
    )
    on_nitrogen = (molecules.element[rows, atoms] == 7)[pairs[0]] | molecules.are("oxo O")[row, atoms[second]]
    are_tautomeric = (acids == 1) & ((bonds == 0) | (conjugated == 1) & (bonds <= 2) | in_one_system & on_nitrogen)
    centres = np.eye(len(Centre))[CENTRES[kinds]]
    return np.column_stack(
        [
            bonds,
            are_tautomeric,
            acids == 0,
            acids == 1,
            acids == 2,
            conjugated,
            conjugated == 1,
            aromatic,
            share(molecules.ring > 0),
            (on_path - bonds - 1).clip(0, 4) / 2,
            np.eye(PAIR_SHELLS)[bonds.clip(1, PAIR_SHELLS) - 1],
            centres[first] + centres[second],
        ]
    )

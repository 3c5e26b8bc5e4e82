"""What the model knows of two sites in one molecule: their kinds, and the shortest paths between them."""

import numpy as np

from curation.chemistry.site_kinds import Centre
from predictions.science.pka.hueckel import PiElectrons
from predictions.science.pka.kinds import CENTRES, IS_ACID, PARENTS, TYPICAL
from predictions.science.pka.molecules import Molecules

SHELLS = 8
PAIR_COLUMNS = 17 + SHELLS + len(Centre)
DISTANCE, ARE_TAUTOMERIC, NEEDS_GEOMETRY, FIRST_INPUT = range(4)
"""Columns: the bonds between the sites, whether a proton moved from one to the other gives only an uncharged tautomer,
whether they are acids that cis and trans would set together or apart, and the first of those that the network reads."""


def describe_pairs(
    molecules: Molecules, pi: PiElectrons, rows: np.ndarray, atoms: np.ndarray, kinds: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Return (p, PAIR_COLUMNS) features. The (2, p) `ends` count among the sites, and an acid is before a base."""
    first, second = ends
    row, distances = rows[first], molecules.distances[rows, atoms]
    bonds = distances[first, atoms[second]].astype(int)
    between = distances[first] + distances[second] == bonds[:, None]
    on_paths = between.sum(axis=1).clip(1)

    def on_path(trait: np.ndarray) -> np.ndarray:
        return (between & trait[row]).sum(axis=1) / on_paths

    def at_ends(trait: np.ndarray) -> np.ndarray:
        return trait[rows, atoms][ends].sum(axis=0)

    is_aromatic, in_ring = molecules.aromatic_bonds > 0, molecules.ring > 0
    conjugated, cyclic, acids = on_path(pi.is_conjugated), on_path(in_ring), IS_ACID[kinds][ends].sum(axis=0)
    is_mobile = (molecules.element[row, atoms[first]] == 7) | molecules.are("oxo O")[row, atoms[second]]
    across_rings = is_mobile & (at_ends(in_ring) > 0) & (cyclic > 0.6)
    are_tautomeric = (acids == 1) & ((bonds == 0) | ((conjugated == 1) & ((bonds <= 2) | across_rings)))
    on_ring = at_ends(~is_aromatic & (molecules.around(is_aromatic) > 0))
    on_carbonyl = at_ends(molecules.around(molecules.are("carbonyl C")) > 0)
    typical = TYPICAL[PARENTS[kinds]][ends]
    return np.column_stack(
        [
            bonds,
            are_tautomeric,
            (acids == 2) & (bonds == 5) & (conjugated == 1) & (cyclic == 0) & (on_carbonyl == 2),
            np.eye(3)[acids],
            conjugated,
            conjugated == 1,
            on_path(is_aromatic),
            cyclic,
            (on_paths - bonds - 1).clip(0, 4) / 2,
            on_ring,
            on_carbonyl,
            at_ends(molecules.around(molecules.are("P", "oxidised S")) > 0),
            np.abs(typical[0] - typical[1]) / 5,
            (20 * np.abs(pi.responses[first, atoms[second]])).clip(max=2),
            # Two acids held on a flat frame share the last proton, in a ring of six.
            2 * ((bonds == 4) & (conjugated == 1) & (acids == 2)),
            np.eye(SHELLS)[bonds.clip(1, SHELLS) - 1],
            np.eye(len(Centre))[CENTRES[kinds]][ends].sum(axis=0),
        ]
    )

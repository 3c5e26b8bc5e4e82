"""A molecule's profile: about a hundred numbers for its size, groups, conjugation and hydrogen bonding.

The strengths below are rough, and need only rank the groups. The model fits what they are worth.
"""

import numpy as np

from curation.chemistry.mcgowan import ATOM_VOLUMES, BOND_VOLUME
from predictions.science.features.graph.graphs import REACH, Graphs
from predictions.science.features.graph.groups import Groups

# fmt: off
DONATING = {
    "acid OH": 0.6, "phenol OH": 0.6, "alcohol OH": 0.33, "imide NH": 0.35, "sulfonamide NH": 0.4, "amide NH2": 0.5,
    "amide NH": 0.35, "pyrrole NH": 0.4, "aniline NH": 0.22, "amine NH": 0.12,
}
ACCEPTING = {
    "nitro O": 0.1, "N-oxide O": 0.5, "sulfonyl O": 0.33, "S or P oxide O": 0.9, "amide O": 0.65, "carboxyl O": 0.4,
    "carbonyl O": 0.48, "phenol OH": 0.18, "alcohol OH": 0.48, "aryl ether O": 0.18, "ether O": 0.42, "siloxy O": 0.2,
    "nitrile N": 0.33, "pyridine N": 0.42, "imine N": 0.45, "aniline NH": 0.28, "aniline N": 0.28, "amine NH": 0.65,
    "amine N": 0.68, "thiono S": 0.35, "sulfide S": 0.25,
}
POLAR = {
    "nitro N": 0.8, "N-oxide O": 0.8, "sulfonyl O": 0.7, "S or P oxide O": 1.2, "amide O": 1.1, "carboxyl O": 0.55,
    "carbonyl O": 0.68, "phenol OH": 0.38, "alcohol OH": 0.4, "aryl ether O": 0.25, "ether O": 0.25, "nitrile N": 0.85,
    "pyridine N": 0.33, "pyrrole NH": 0.5, "pyrrole N": 0.5, "imine N": 0.3, "aniline NH": 0.45, "aniline N": 0.35,
    "amine NH": 0.33, "amine N": 0.18, "thiono S": 0.7, "sulfide S": 0.35, "aryl Cl": 0.12, "Cl": 0.25, "Br": 0.25,
    "I": 0.3,
}
WITHDRAWING = {
    "nitro N": 0.7, "N-oxide O": 0.5, "sulfonyl O": 0.45, "S or P oxide O": 0.5, "amide O": 0.4, "carboxyl O": 0.4,
    "carbonyl O": 0.5, "nitrile N": 0.9, "pyridine N": 0.4, "imine N": 0.2, "aryl F": 0.3, "F": 0.4, "aryl Cl": 0.35,
    "Cl": 0.4, "Br": 0.35, "I": 0.3, "ether O": 0.2, "ester O": 0.2, "alcohol OH": 0.2,
}
RELEASING = {
    "phenol OH": 0.6, "aryl ether O": 0.5, "aniline NH": 1.0, "aniline N": 1.0, "amide NH": 0.4, "amide NH2": 0.4,
    "amide N": 0.4, "pyrrole NH": 0.7, "pyrrole N": 0.7, "aromatic O": 0.4, "aromatic S": 0.3,
}
REFRACTING = {
    "aromatic CH": 0.1, "aromatic C": 0.1, "fused C": 0.26, "alkene C": 0.06, "alkyne C": 0.08, "ring CH2": 0.04,
    "acyl C": 0.12, "F": -0.1, "aryl F": -0.11, "Cl": 0.16, "aryl Cl": 0.13, "Br": 0.35, "I": 0.62, "sulfide S": 0.36,
    "thiono S": 0.55, "aromatic S": 0.3, "oxidised S": 0.3, "P": 0.15, "Si": -0.05, "other": 0.5, "nitro N": 0.25,
    "nitrile N": 0.08, "acid OH": 0.08, "phenol OH": 0.2, "alcohol OH": 0.21, "aryl ether O": 0.09, "imide NH": 0.25,
    "sulfonamide NH": 0.25, "amide NH2": 0.28, "amide NH": 0.22, "amide N": 0.2, "pyrrole NH": 0.25, "pyrrole N": 0.2,
    "pyridine N": 0.12, "imine N": 0.15, "aniline NH": 0.35, "aniline N": 0.32, "amine NH": 0.18, "amine N": 0.12,
}
BASIC = ("amine NH", "amine N", "imine N", "pyridine N", "aniline NH", "aniline N")
# fmt: on

ATOMS = 0
"""The column that counts the atoms."""
LOG_KOW, IMPLIED_B = "log Kow", "implied B"
"""The columns that are left for a model to fill."""

_VOLUMES = np.array([ATOM_VOLUMES.get(number, max(ATOM_VOLUMES.values())) for number in range(119)])
_FADING = 0.6 ** np.arange(REACH + 1)


def atom_roles(graphs: Graphs, groups: Groups) -> np.ndarray:
    """A broad kind for each atom: donor, acceptor, halogen and so on, or 0 for a saturated carbon."""
    donor, acceptor = groups.weigh(DONATING) > 0, groups.weigh(ACCEPTING) > 0
    kinds = [
        donor & (graphs.element == 8),
        donor,
        acceptor & (groups.degree == 1),
        acceptor,
        graphs.element == 9,
        graphs.is_element(17, 35, 53),
        graphs.element != 6,
        groups.aromatic,
        groups.unsaturated,
    ]
    return np.select(kinds, range(1, len(kinds) + 1))


def profile(graphs: Graphs, groups: Groups) -> dict[str, np.ndarray]:
    total, around, degree, hydrogens = graphs.total, graphs.around, groups.degree, graphs.hydrogens
    atoms = total(np.ones(len(degree)))
    carbon, halogen = graphs.element == 6, graphs.is_element(9, 17, 35, 53)
    volume = total(_VOLUMES[graphs.element] + hydrogens * (_VOLUMES[1] - BOND_VOLUME) - degree * BOND_VOLUME / 2) / 100
    smallest_ring, largest_ring = graphs.ring_sizes.T
    refraction = total(groups.weigh(REFRACTING))
    counts = np.bincount(graphs.molecule * len(groups.names) + groups.index, minlength=len(graphs) * len(groups.names))
    conjugating = groups.unsaturated | (graphs.is_element(7, 8, 16) & (around(groups.unsaturated) > 0))
    open_chain = ~graphs.in_ring & (degree > 1) & ~groups.unsaturated
    return {
        "atoms": atoms,
        **dict(zip(groups.names, counts.reshape(len(graphs), -1).T, strict=True)),
        "volume": volume,
        "smallness": 1 / atoms,
        "no hydrogen": total(hydrogens) == 0,
        "CH bonds": total(carbon * hydrogens),
        "electrons": total(graphs.element + hydrogens),
        "hydrophobicity": 3.8 * volume - total(3.5 * groups.weigh(ACCEPTING) + groups.weigh(POLAR)) + refraction / 2,
        "refraction": refraction,
        "refraction density": refraction / volume,
        "rings": total(degree) / 2 - atoms + 1,
        "smallest ring": np.where(smallest_ring > 0, 7 - smallest_ring.clip(max=6), 0),
        "largest ring": (largest_ring - 6).clip(0, 6),
        "ring atoms": total(graphs.in_ring),
        "aromatic atoms": total(groups.aromatic),
        "saturated junctions": total(~groups.aromatic & graphs.in_ring & (around(graphs.in_ring) > 2)),
        "chain atoms": total(open_chain),
        "quaternary atoms": total(degree == 4),
        "branching": total((degree - 2).clip(0)),
        "connectivity": total(around(degree.clip(1) ** -0.5) * degree.clip(1) ** -0.5) - atoms,
        "conjugated bonds": total(conjugating * around(conjugating)) / 2,
        "conjugated links": total(groups.unsaturated * around(groups.unsaturated, 1)) / 2,
        "nitrogens": total(graphs.element == 7),
        "oxygens": total(graphs.element == 8),
        "halogens": total(halogen),
        "heteroatoms": total(~carbon & ~halogen),
        "heteroatom share": total(~carbon) / atoms,
        "ring heteroatoms": total(~carbon & graphs.in_ring),
        "heteroatom bonds": total(~carbon * around(~carbon)) / 2,
        "acidic CH": total(carbon * (hydrogens > 0) * around(halogen | groups.of("nitro N", "oxidised S")) ** 2),
        "donors": total(~carbon & (hydrogens > 0)),
        "charges": total((graphs.charge != 0) & ~groups.of("nitro N", "nitro O")),
        **_interactions(graphs, groups, conjugating, atoms),
        LOG_KOW: np.zeros(len(graphs)),
        IMPLIED_B: np.zeros(len(graphs)),
    }


def _interactions(graphs: Graphs, groups: Groups, conjugating: np.ndarray, atoms: np.ndarray) -> dict[str, np.ndarray]:
    """The groups' strengths, and how much their surroundings may add to them or take away."""
    total, pairs = graphs.total, graphs.pairs
    donating, accepting, polar, withdrawing, releasing = map(
        groups.weigh, (DONATING, ACCEPTING, POLAR, WITHDRAWING, RELEASING)
    )
    cells = pairs.start * (REACH + 1) + pairs.length

    def shells(values: np.ndarray) -> np.ndarray:
        """For each atom, the sum of the values at each distance from it."""
        return np.bincount(cells, values[pairs.end], len(values) * (REACH + 1)).reshape(-1, REACH + 1)

    def faded(by_distance: np.ndarray, nearest: int) -> np.ndarray:
        return (by_distance[:, nearest:] * _FADING[:-nearest]).sum(axis=1)

    bulk, acceptors, dipoles = shells(np.ones(len(polar))), shells(accepting), shells(polar)
    surroundings = {
        "withdrawal": faded(shells(withdrawing), 2),
        "release": faded(shells(releasing), 2),
        "crowding": bulk[:, 2] + bulk[:, 3] / 2,
        "conjugation": faded(shells(conjugating), 1),
    }
    columns = {"compactness": total(faded(bulk, 2)) / atoms, "crowding": total(bulk[:, 3]) - atoms}
    for name, strength in {"donating": donating, "accepting": accepting, "polarity": polar}.items():
        columns[name] = total(strength)
        columns[f"strongest {name}"] = graphs.greatest(strength)
        columns |= {f"{name} by {cause}": total(strength * effect) for cause, effect in surroundings.items()}

    # A donor on a flat frame is held towards an acceptor three or four bonds away, closing a ring of five or six.
    flat = graphs.around(groups.unsaturated) > 0
    held = shells(accepting * groups.unsaturated + 0.2 * groups.of("nitro O"))
    bound = flat * (2 * held[:, 4] + held[:, 3] + acceptors[:, 3] / 2).clip(max=1)
    twins = _twins(graphs, groups.index * 1e3 + bulk @ _FADING + dipoles @ np.sqrt(_FADING))
    return columns | {
        "symmetry": np.log(atoms / total(1 / twins)),
        "opposed dipoles": total(polar * (twins > 1) * (graphs.greatest(1 / twins) < 1)[graphs.molecule]),
        "basicity": total(
            accepting * groups.of(*BASIC) / (1 + surroundings["withdrawal"] + surroundings["conjugation"] / 2)
        ),
        "free accepting": total(accepting / (1 + faded(acceptors, 1) + faded(shells(donating), 2))),
        "free polarity": total(polar / (1 + faded(dipoles, 1))),
        "free donating": total(donating * (1 - bound)),
        "chelate of five": total(donating * flat * acceptors[:, 3].clip(max=0.5)),
        "chelate of six": total(donating * flat * held[:, 4].clip(max=0.5)),
        "loose chelate": total(donating * ~flat * (acceptors[:, 3] + acceptors[:, 4]).clip(max=0.5)),
        "donor beside halogen": total(donating * shells(graphs.is_element(9, 17, 35, 53))[:, 3].clip(max=1)),
        "close dipoles": total(polar * dipoles[:, 1:3].sum(axis=1)),
        "near dipoles": total(polar * dipoles[:, 3:5].sum(axis=1)),
        "far dipoles": total(polar * dipoles[:, 5:].sum(axis=1)),
        "push and pull": total(releasing * shells(withdrawing * conjugating)[:, 4:].sum(axis=1)),
        "conjugated reach": total(conjugating * surroundings["conjugation"]),
        "twist": total(groups.aromatic * graphs.around(groups.unsaturated, 1) * (bulk[:, 2] - 3).clip(0) ** 2),
    }


def _twins(graphs: Graphs, signature: np.ndarray) -> np.ndarray:
    """For each atom, how many in its molecule have its signature, itself included."""
    keys = graphs.molecule * 10**9 + np.floor(1000 * signature + 0.3141).astype(np.int64)
    _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[kinds]

"""Molecules of one size as dense arrays, and the type of each of their atoms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from predictions.science.features.graph.graphs import AROMATIC

FAR = 30
"""Bonds. Atoms further apart, or not joined at all, count as this far."""


class AtomType(NamedTuple):
    """Rough parameters, which need only rank the atoms: the model fits what they are worth."""

    withdrawal: float
    """The atom's share of an inductive substituent constant."""
    coulomb: float = 0.0
    """Hückel's h, in α + hβ."""
    resonance: float = 0.0
    """The product of two atoms' is Hückel's k, in kβ. It is 0 for an atom with no π orbital."""
    electrons: int = 0
    """Those that the atom gives to the π system."""


ATOM_TYPES = {
    "methyl": AtomType(-0.02),
    "methylene": AtomType(-0.01),
    "branched C": AtomType(0.0),
    "sp C": AtomType(0.1, 0.0, 1.0, 1),
    "carbonyl C": AtomType(0.08, 0.05, 1.0, 1),
    "fused C": AtomType(0.04, 0.0, 1.0, 1),
    "aromatic CH": AtomType(0.04, 0.0, 1.0, 1),
    "aromatic C": AtomType(0.05, 0.0, 1.0, 1),
    "alkene or imine C": AtomType(0.05, 0.0, 1.0, 1),
    "cationic N": AtomType(0.45, 1.6, 0.9, 1),
    "azole N": AtomType(0.25, 0.5, 1.0, 1),
    "azine N": AtomType(0.25, 0.5, 1.0, 1),
    "pyrrole NH": AtomType(0.2, 1.4, 0.9, 2),
    "pyrrole N": AtomType(0.22, 1.4, 0.9, 2),
    "nitrile N": AtomType(0.7, 0.8, 1.1, 1),
    "imine N": AtomType(0.2, 0.5, 1.0, 1),
    "amide N": AtomType(0.17, 1.5, 0.85, 2),
    "conjugated N": AtomType(0.15, 1.35, 0.85, 2),
    "amine N": AtomType(0.13),
    "aromatic O": AtomType(0.33, 2.1, 0.7, 2),
    "oxo O": AtomType(0.35, 1.0, 1.05, 1),
    "hydroxyl O": AtomType(0.25, 2.0, 0.75, 2),
    "ether O": AtomType(0.28, 2.0, 0.75, 2),
    "F": AtomType(0.45, 2.7, 0.52, 2),
    "Cl": AtomType(0.45, 2.0, 0.4, 2),
    "Br or I": AtomType(0.42, 1.8, 0.33, 2),
    "aromatic S": AtomType(0.2, 1.1, 0.65, 2),
    "thiono S": AtomType(0.3, 0.5, 0.8, 1),
    "sulfide S": AtomType(0.23, 1.2, 0.5, 2),
    "oxidised S": AtomType(0.15, -1.0, 0.6, 0),
    "P": AtomType(0.0, -1.2, 0.5, 0),
    "B or Si": AtomType(-0.1),
    "other": AtomType(0.0),
}
WITHDRAWAL, COULOMB, RESONANCE, ELECTRONS = np.array(list(ATOM_TYPES.values())).T
_POSITIONS = {name: position for position, name in enumerate(ATOM_TYPES)}


def type_positions(*names: str) -> list[int]:
    return [_POSITIONS[name] for name in names]


@dataclass(frozen=True)
class Molecules:
    """m molecules of n atoms each. The arrays of atoms are (m, n), and those of pairs are (m, n, n)."""

    element: np.ndarray
    hydrogens: np.ndarray
    charge: np.ndarray
    ring: np.ndarray
    """The size of the atom's smallest ring, or 0."""
    ring_marks: np.ndarray
    """A bit for each ring that the atom is in."""
    orders: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, mols: Sequence[Chem.Mol]) -> "Molecules":
        known: dict[int, tuple[int, int, int]] = {}
        invariants, rings, ring_marks = [], [], []
        for mol in mols:
            # Asking RDKit about every atom is slow, and atoms with one invariant give the same answers.
            own = rdMolDescriptors.GetConnectivityInvariants(mol, False)
            for invariant in set(own).difference(known):
                atom = mol.GetAtomWithIdx(own.index(invariant))
                known[invariant] = atom.GetAtomicNum(), atom.GetTotalNumHs(True), atom.GetFormalCharge()
            invariants.append(own)
            sizes, marks = [0] * len(own), [0] * len(own)
            for number, ring in enumerate(sorted(mol.GetRingInfo().AtomRings(), key=len, reverse=True)):
                size, mark = len(ring), 1 << number % 63
                for member in ring:
                    sizes[member] = size
                    marks[member] |= mark
            rings.append(sizes)
            ring_marks.append(marks)
        keys = sorted(known)
        atoms = np.array([known[key] for key in keys])[np.searchsorted(keys, invariants)]
        orders = np.array([Chem.GetAdjacencyMatrix(mol, useBO=True) for mol in mols])
        distances = np.array([Chem.GetDistanceMatrix(mol) for mol in mols]).clip(max=FAR).astype(np.int8)
        return cls(
            atoms[..., 0], atoms[..., 1], atoms[..., 2], np.array(rings), np.array(ring_marks), orders, distances
        )

    @cached_property
    def bonded(self) -> np.ndarray:
        return (self.orders > 0).astype(float)

    def around(self, values: np.ndarray) -> np.ndarray:
        """Return, for each atom, the sum of its neighbours' values."""
        return (self.bonded @ values.astype(float)[..., None])[..., 0]

    @cached_property
    def aromatic_bonds(self) -> np.ndarray:
        return (self.orders == AROMATIC).sum(axis=2)

    @cached_property
    def is_unsaturated(self) -> np.ndarray:
        return self.orders.max(axis=2) > 1

    @cached_property
    def types(self) -> np.ndarray:
        """Each atom's position in ATOM_TYPES, which is the first whose condition it meets."""
        element, hydrogens, degree = self.element, self.hydrogens, self.bonded.sum(axis=2)
        carbon, nitrogen, oxygen, sulfur = element == 6, element == 7, element == 8, np.isin(element, (16, 34))
        aromatic, unsaturated = self.aromatic_bonds > 0, self.is_unsaturated
        triple = self.orders.max(axis=2) == 3
        oxo = (oxygen | sulfur) & (degree == 1) & (hydrogens == 0)
        acyl = self.around(oxo) > 0
        conditions = {
            "methyl": carbon & ~unsaturated & (hydrogens >= 3),
            "methylene": carbon & ~unsaturated & (hydrogens == 2),
            "branched C": carbon & ~unsaturated,
            "sp C": carbon & triple,
            "carbonyl C": carbon & acyl,
            "fused C": carbon & (self.aromatic_bonds == 3),
            "aromatic CH": carbon & aromatic & (hydrogens > 0),
            "aromatic C": carbon & aromatic,
            "alkene or imine C": carbon,
            "cationic N": nitrogen & (self.charge > 0),
            "azole N": nitrogen & aromatic & (degree + hydrogens == 2) & (self.ring == 5),
            "azine N": nitrogen & aromatic & (degree + hydrogens == 2),
            "pyrrole NH": nitrogen & aromatic & (hydrogens > 0),
            "pyrrole N": nitrogen & aromatic,
            "nitrile N": nitrogen & triple,
            "imine N": nitrogen & unsaturated,
            "amide N": nitrogen & (self.around(acyl) > 0),
            "conjugated N": nitrogen & (self.around(unsaturated) > 0),
            "amine N": nitrogen,
            "aromatic O": oxygen & aromatic,
            "oxo O": oxygen & oxo,
            "hydroxyl O": oxygen & (hydrogens > 0),
            "ether O": oxygen,
            "F": element == 9,
            "Cl": element == 17,
            "Br or I": np.isin(element, (35, 53)),
            "aromatic S": sulfur & aromatic,
            "thiono S": sulfur & oxo,
            "sulfide S": sulfur & (degree <= 2),
            "oxidised S": sulfur,
            "P": np.isin(element, (15, 33)),
            "B or Si": np.isin(element, (5, 14)),
        }
        return np.select(list(conditions.values()), type_positions(*conditions), _POSITIONS["other"])

    @cached_property
    def adjacent_withdrawal(self) -> np.ndarray:
        return self.around(WITHDRAWAL[self.types])

    def are(self, *names: str) -> np.ndarray:
        """Return whether each atom is of one of those types."""
        return (self.types[..., None] == type_positions(*names)).any(axis=2)

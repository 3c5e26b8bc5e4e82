"""A batch of molecules as flat arrays of atoms, bonds and pairs, so that a feature costs one NumPy call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

AROMATIC = 1.5
REACH = 7
"""Bonds. Atoms further apart than this make no pair."""

# Stereo, conjugation and hybridisation are a third of the time of parsing, and no feature reads them.
_NEEDED = Chem.SANITIZE_ALL ^ Chem.SANITIZE_SETCONJUGATION ^ Chem.SANITIZE_SETHYBRIDIZATION


@dataclass(frozen=True)
class Links:
    """Ordered pairs of atoms, each listed in both directions."""

    start: np.ndarray
    end: np.ndarray
    length: np.ndarray
    """The order of a bond, or the number of bonds between a pair."""


@dataclass(frozen=True)
class Graphs:
    """Hydrogens are counts on their atoms. The arrays up to `in_ring` have one entry for each atom."""

    molecule: np.ndarray
    element: np.ndarray
    hydrogens: np.ndarray
    charge: np.ndarray
    in_ring: np.ndarray
    bonds: Links
    pairs: Links
    ring_sizes: np.ndarray
    """(n, 2): each molecule's smallest and largest ring, or zeros."""

    def __len__(self) -> int:
        return len(self.ring_sizes)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Values of atoms, summed over each molecule."""
        return np.bincount(self.molecule, values, len(self))

    def greatest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, np.searchsorted(self.molecule, np.arange(len(self))))

    def around(self, values: np.ndarray, order: float | None = None) -> np.ndarray:
        """For each atom, the sum of its neighbours' values, across bonds of one order or of any."""
        weights = values[self.bonds.end] if order is None else values[self.bonds.end] * (self.bonds.length == order)
        return np.bincount(self.bonds.start, weights, len(self.element))

    def is_element(self, *numbers: int) -> np.ndarray:
        return np.isin(self.element, numbers)


def read_graphs(forms: Sequence[str]) -> Graphs:
    invariants: list[int] = []
    kinds: dict[int, tuple[int, int, int, bool]] = {}
    orders, distances, shapes = [], [], []
    for form in forms:
        mol = Chem.MolFromSmiles(form, sanitize=False)
        Chem.SanitizeMol(mol, _NEEDED)
        # Asking RDKit about every atom is slow, and atoms with one invariant give the same answers.
        own = rdMolDescriptors.GetConnectivityInvariants(mol)
        for invariant in set(own).difference(kinds):
            atom = mol.GetAtomWithIdx(own.index(invariant))
            kinds[invariant] = atom.GetAtomicNum(), atom.GetTotalNumHs(True), atom.GetFormalCharge(), atom.IsInRing()
        invariants += own
        orders.append(Chem.GetAdjacencyMatrix(mol, useBO=True).ravel())
        distances.append(Chem.GetDistanceMatrix(mol).ravel())
        rings = list(map(len, mol.GetRingInfo().AtomRings())) or [0]
        shapes.append((len(own), min(rings), max(rings)))

    table = np.array(shapes)
    sizes = table[:, 0]
    known = sorted(kinds)
    element, hydrogens, charge, in_ring = np.array([kinds[key] for key in known])[np.searchsorted(known, invariants)].T
    order, distance = np.concatenate(orders), np.concatenate(distances)
    return Graphs(
        np.repeat(np.arange(len(sizes)), sizes),
        element,
        hydrogens,
        charge,
        in_ring.astype(bool),
        _links(order, order > 0, sizes),
        _links(distance.clip(max=REACH + 1).astype(int), (distance > 0) & (distance <= REACH), sizes),
        table[:, 1:],
    )


def _links(cells: np.ndarray, wanted: np.ndarray, sizes: np.ndarray) -> Links:
    """The wanted cells of the molecules' square matrices, which lie end to end."""
    row_lengths = np.repeat(sizes, sizes)
    row_starts = np.cumsum(row_lengths) - row_lengths
    first_atoms = np.repeat(np.cumsum(sizes) - sizes, sizes)
    at = np.flatnonzero(wanted)
    start = np.repeat(np.arange(len(row_lengths)), np.add.reduceat(wanted, row_starts))
    return Links(start, at - (row_starts - first_atoms)[start], cells[at])

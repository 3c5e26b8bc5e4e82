"""A batch of molecules as one graph, and every place where a small tree lies in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rdkit import Chem

_BOND_SYMBOLS = {
    Chem.BondType.SINGLE: "-",
    Chem.BondType.DOUBLE: "=",
    Chem.BondType.TRIPLE: "#",
    Chem.BondType.AROMATIC: ":",
}
_OTHER_BOND = "!-!=!#!:"


class AtomType(NamedTuple):
    """What section 2.2.3 tells atoms apart by."""

    element: int
    aromatic: bool
    degree: int
    hydrogens: int
    valence: int
    charge: int
    ring_bonds: int
    rings: int


class BondType(NamedTuple):
    symbol: str
    in_ring: bool


@dataclass(frozen=True)
class Shape:
    """A tree. Atom 0 comes first, and atom i + 1 hangs from atom `parents[i]` by bond i."""

    parents: tuple[int, ...]

    @property
    def size(self) -> int:
        return len(self.parents) + 1

    @cached_property
    def neighbours(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each atom, the (atom, bond) pairs next to it."""
        found: list[list[tuple[int, int]]] = [[] for _ in range(self.size)]
        for bond, parent in enumerate(self.parents):
            found[parent].append((bond + 1, bond))
            found[bond + 1].append((parent, bond))
        return tuple(map(tuple, found))

    @cached_property
    def hubs(self) -> tuple[int, ...]:
        """The atoms with most neighbours."""
        most = max(map(len, self.neighbours))
        return tuple(atom for atom, others in enumerate(self.neighbours) if len(others) == most)


@dataclass(frozen=True)
class Placements:
    """m places where a shape lies: the atom or bond of the graph at each of its positions."""

    shape: Shape
    atoms: np.ndarray  # (m, size)
    bonds: np.ndarray  # (m, size - 1)

    def take(self, rows: np.ndarray) -> "Placements":
        return Placements(self.shape, self.atoms[rows], self.bonds[rows])


class Graph:
    """Atoms and bonds are numbered through the whole batch, each molecule's in RDKit's order."""

    def __init__(self, forms: Sequence[str]) -> None:
        atom_types: dict[tuple, int] = {}
        bond_types: dict[tuple, int] = {}
        atoms: list[int] = []
        bonds: list[tuple[int, int, int]] = []
        sizes = []
        for form in forms:
            molecule, first = Chem.MolFromSmiles(form), len(atoms)
            if molecule is None:
                raise ValueError(f"{form} is not a modelling form: standardise it first.")
            sizes.append(molecule.GetNumAtoms())
            ring_bonds, rings = [0] * sizes[-1], molecule.GetRingInfo()
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                begin, end, in_ring = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.IsInRing()
                ring_bonds[begin] += in_ring
                ring_bonds[end] += in_ring
                kind = (_BOND_SYMBOLS.get(bond.GetBondType(), _OTHER_BOND), in_ring)
                bonds.append((first + begin, first + end, bond_types.setdefault(kind, len(bond_types))))
            for index, count in enumerate(ring_bonds):
                atom = molecule.GetAtomWithIdx(index)
                facts = (
                    atom.GetAtomicNum(),
                    atom.GetIsAromatic(),
                    atom.GetDegree(),
                    atom.GetTotalNumHs(True),
                    atom.GetTotalValence(),
                    atom.GetFormalCharge(),
                    count,
                    count and rings.NumAtomRings(index),
                )
                atoms.append(atom_types.setdefault(facts, len(atom_types)))

        self.atom_types = [AtomType(*facts) for facts in atom_types]
        self.bond_types = [BondType(*kind) for kind in bond_types]
        self.atom_type = np.array(atoms, dtype=np.intp)
        self.molecule = np.repeat(np.arange(len(sizes)), sizes)
        begins, ends, self.bond_type = np.array(bonds, dtype=np.intp).reshape(-1, 3).T

        sources = np.concatenate([begins, ends])
        order = np.argsort(sources, kind="stable")
        self._neighbour = np.concatenate([ends, begins])[order]
        self._bond = np.tile(np.arange(len(bonds)), 2)[order]
        self._degree = np.bincount(sources, minlength=len(atoms))

    def placements(self, shapes: Sequence[Shape]) -> Iterator[Placements]:
        """Each shape's placements, in every orientation. A shape less its last atom must come before it."""
        everywhere = np.arange(len(self.atom_type))[:, None]
        grown: dict[tuple[int, ...], Placements] = {(): Placements(Shape(()), everywhere, everywhere[:, :0])}
        for shape in shapes:
            if shape.parents not in grown:
                grown[shape.parents] = self._grow(grown[shape.parents[:-1]], shape)
            yield grown[shape.parents]

    def _grow(self, smaller: Placements, shape: Shape) -> Placements:
        anchors = smaller.atoms[:, shape.parents[-1]]
        degrees = self._degree[anchors]
        rows = np.repeat(np.arange(len(anchors)), degrees)
        edges = np.arange(len(rows)) + (self._degree.cumsum()[anchors] - degrees.cumsum())[rows]
        atoms, added = smaller.atoms[rows], self._neighbour[edges]
        fresh = (atoms != added[:, None]).all(axis=1)
        return Placements(
            shape,
            np.column_stack([atoms[fresh], added[fresh]]),
            np.column_stack([smaller.bonds[rows[fresh]], self._bond[edges[fresh]]]),
        )

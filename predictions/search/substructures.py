"""Reads a substructure, and matches it against structures within a deadline."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdqueries, rdSubstructLibrary

from curation.chemistry.parsing import MAX_ATOMS, is_molfile, parse
from predictions.search.fingerprints import AtomKind, pattern_bits

SMALL_PATTERN = 14
"""Atoms. Matching a connected pattern this small is quick, even in a fullerene."""
_ONLY_SMARTS = re.compile(r"\*|\[[^]]*#|\[[CNOSP]H0")
_ORGANIC = ("B", "C", "N", "O", "P", "S", "F", "Cl", "Br", "I")
"""In SMARTS, these symbols mean an aliphatic atom."""


@dataclass(frozen=True)
class Substructure:
    pattern: Chem.Mol
    bits: np.ndarray
    """Every structure that contains it has these bits of the pattern fingerprint."""

    def matches(self, smiles: Sequence[str], deadline: float) -> list[int]:
        """The positions of those standard SMILES that contain it. Past the deadline, some may be missing."""
        holder, options = rdSubstructLibrary.CachedTrustedSmilesMolHolder(), Chem.SubstructMatchParameters()
        for text in smiles:
            holder.AddSmiles(text)
        written = Chem.MolToSmarts(self.pattern)
        if self.pattern.GetNumAtoms() > SMALL_PATTERN or "." in written or "$" in written:
            # Such a match can take hours, and RDKit cannot be interrupted. Once no atom matches, it soon ends.
            options.setExtraAtomCheckFunc(lambda *_: time.monotonic() < deadline)
        return sorted(rdSubstructLibrary.SubstructLibrary(holder).GetMatches(self.pattern, options, 1, len(smiles)))


def read_substructure(text: str) -> Substructure | None:
    """Read a molfile, a SMILES or SMARTS. What can be a SMILES is one, so that C1=CC=CC=C1 finds benzene rings."""
    word, mol = text.strip(), None
    if is_molfile(text):
        mol = parse(text)
    elif word.isascii() and word.isprintable() and " " not in word:
        mol = None if _ONLY_SMARTS.search(word) else Chem.MolFromSmiles(word)
        mol = Chem.MolFromSmarts(word) if mol is None else mol
    if mol is None or not 0 < mol.GetNumAtoms() <= MAX_ATOMS:
        return None
    mol = Chem.MergeQueryHs(mol)
    pattern = _with_bracket_atoms(mol)
    return Substructure(pattern, pattern_bits(_plainest(mol), _sure_kinds(pattern)))


def _with_bracket_atoms(mol: Chem.Mol) -> Chem.Mol:
    """A bracket atom means all that it says: RDKit would let [OH] match an ether. A stereocentre's H is spelling."""
    pattern = Chem.RWMol(mol)
    for atom in mol.GetAtoms():
        is_stereo = atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED
        if not atom.HasQuery() and (atom.GetNumRadicalElectrons() or (atom.GetNumExplicitHs() and not is_stereo)):
            query = rdqueries.AtomNumEqualsQueryAtom(atom.GetAtomicNum())
            query.ExpandQuery(rdqueries.IsAromaticQueryAtom(negate=not atom.GetIsAromatic()))
            for stated, equals in (
                (atom.GetNumExplicitHs(), rdqueries.HCountEqualsQueryAtom),
                (atom.GetFormalCharge(), rdqueries.FormalChargeEqualsQueryAtom),
                (atom.GetIsotope(), rdqueries.IsotopeEqualsQueryAtom),
            ):
                if stated:
                    query.ExpandQuery(equals(stated))
            pattern.ReplaceAtom(atom.GetIdx(), query)
    return pattern.GetMol()


def _plainest(mol: Chem.Mol) -> Chem.Mol:
    """The pattern with a plain atom or bond wherever a query allows only that. Queries set no fingerprint bits."""
    plain, aliphatic = Chem.RWMol(mol), set()
    for atom in mol.GetAtoms():
        if demands := _demands(atom):
            plain.ReplaceAtom(atom.GetIdx(), Chem.Atom(atom.GetAtomicNum()))
            if "A" in demands:
                aliphatic.add(atom.GetIdx())
    single = Chem.MolFromSmiles("CC").GetBondWithIdx(0)
    for bond in mol.GetBonds():
        if bond.HasQuery() and not bond.GetSmarts() and {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} & aliphatic:
            plain.ReplaceBond(bond.GetIdx(), single)
    return plain.GetMol()


def _sure_kinds(pattern: Chem.Mol) -> Iterator[AtomKind]:
    for atom in pattern.GetAtoms():
        demands = _demands(atom)
        for count in range(5):
            if f"H{count}" in demands and demands & {"a", "A"}:
                yield AtomKind(atom.GetAtomicNum(), "a" in demands, count)


def _demands(atom: Chem.Atom) -> set[str]:
    """The SMARTS primitives that a query for one element demands all at once. Empty for any other atom."""
    written = atom.GetSmarts() if atom.HasQuery() else ","
    if "," in written or "$" in written:
        return set()
    symbol, *others = re.split("[&;]", written.strip("[]"))
    element = atom.GetSymbol()
    spellings = {
        f"#{atom.GetAtomicNum()}": set(),
        element.lower(): {"a"},
        element: {"A"} if element in _ORGANIC else set(),
    }
    return {symbol, *spellings[symbol], *others} if atom.GetAtomicNum() > 1 and symbol in spellings else set()

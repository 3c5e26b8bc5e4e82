"""Which structures are modelled, and on which side and in which fold each falls (sections 2.1.1 and 2.2.2)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

ORGANIC = ("H", "C", "N", "O", "Si", "P", "S", "F", "Cl", "Br", "I")
FEWEST_ORGANOMETALLICS, FEWEST_CARBON_TYPES = 3, 2
FOLDS = 10
TRAIN, VALIDATE = "train", "validate"

_CARBON = Chem.MolFromSmarts("[#6]")
_METAL = Chem.MolFromSmarts(f"[{''.join(f'!#{Chem.Atom(symbol).GetAtomicNum()}' for symbol in ORGANIC)}]")


@dataclass(frozen=True)
class TrainValidationSplit:
    """One split for all the models, so that none trains on what another is validated on."""

    forms: tuple[str, ...]
    held_out: np.ndarray

    def of(self, forms: Iterable[str]) -> np.ndarray:
        """Whether each form is held out for validation."""
        held = {form for form, is_held in zip(self.forms, self.held_out, strict=True) if is_held}
        return np.array([form in held for form in forms], dtype=bool)


def is_modelled(forms: Sequence[str]) -> np.ndarray:
    """A mask of the organic structures, and of those of a metal that is well enough represented.

    A metal needs three compounds in which it has its full valence and bonds to carbon alone, and those carbons
    must be of two kinds, such as aromatic and aliphatic.
    """
    organic = np.zeros(len(forms), dtype=bool)
    metals: dict[int, set[str]] = {}
    carbons: dict[str, set[Chem.HybridizationType]] = defaultdict(set)
    for row, form in enumerate(forms):
        with rdBase.BlockLogs():
            molecule = Chem.MolFromSmiles(form)
        if is_inorganic(molecule):
            continue
        atoms = [molecule.GetAtomWithIdx(index) for (index,) in molecule.GetSubstructMatches(_METAL)]
        if not atoms:
            organic[row] = True
        elif all(map(_is_saturated_with_carbon, atoms)):
            metals[row] = {atom.GetSymbol() for atom in atoms}
            for atom in atoms:
                carbons[atom.GetSymbol()] |= {carbon.GetHybridization() for carbon in atom.GetNeighbors()}
    compounds = Counter(symbol for symbols in metals.values() for symbol in symbols)
    for row, symbols in metals.items():
        organic[row] = all(
            compounds[symbol] >= FEWEST_ORGANOMETALLICS and len(carbons[symbol]) >= FEWEST_CARBON_TYPES
            for symbol in symbols
        )
    return organic


def is_inorganic(molecule: Chem.Mol) -> bool:
    """Without carbon, or of up to three atoms with no hydrogen. Fragments cannot describe these."""
    heavy = molecule.GetNumAtoms()
    return not molecule.HasSubstructMatch(_CARBON) or (heavy <= 3 and molecule.GetNumAtoms(onlyExplicit=False) == heavy)


def _is_saturated_with_carbon(metal: Chem.Atom) -> bool:
    unfilled = metal.GetTotalNumHs() or metal.GetFormalCharge() or metal.GetDegree() < 2
    return not unfilled and all(other.GetAtomicNum() == 6 for other in metal.GetNeighbors())


def assign_sides(
    forms: Sequence[str], given: Sequence[str], atom_types: Sequence[Collection[int]], shares: Sequence[float]
) -> np.ndarray:
    """A mask of the validation side. Structures with a `given` side keep it, and seed the rest.

    The rest are placed in order, so that a newcomer never moves another. One goes to training if it has an atom
    type that training lacks, and to validation if it has one that validation lacks and training has twice.
    Otherwise a hash of its form sends it to validation with the chance in `shares`.
    """
    held_out = np.array([side == VALIDATE for side in given], dtype=bool)
    training: Counter[int] = Counter()
    validation: Counter[int] = Counter()
    for row in sorted(range(len(forms)), key=lambda row: not given[row]):
        types = atom_types[row]
        if not given[row] and all(training[each] for each in types):
            is_wanted = any(training[each] >= 2 and not validation[each] for each in types)
            held_out[row] = is_wanted or sha256(forms[row].encode()).digest()[0] / 256 < shares[row]
        (validation if held_out[row] else training).update(types)
    return held_out


def folds_by_rank_sum(properties: np.ndarray) -> np.ndarray:
    """Deals the rows of (n, k) properties to the folds in the order of their summed ranks."""
    order = np.argsort(pd.DataFrame(properties).rank().sum(axis=1).to_numpy(), kind="stable")
    return np.argsort(order) % FOLDS

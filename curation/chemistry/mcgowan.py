"""McGowan's characteristic volume (Abraham and McGowan 1987, doi:10.1007/BF02311772)."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem

BOND_VOLUME = 6.56
"""In cm³/mol, like the atoms' volumes."""

# The published volumes fall in equal steps along each period: (first element, its volume, last element, its volume).
_PERIODS = [
    (1, 8.71, 2, 6.75),
    (3, 22.23, 10, 8.51),
    (11, 32.71, 18, 18.99),
    (19, 51.89, 36, 24.60),
    (37, 60.22, 54, 32.93),
    (55, 77.25, 86, 38.44),
    (87, 75.59, 103, 55.56),
]
ATOM_VOLUMES = {
    first + step: round(float(volume), 2)
    for first, start, last, end in _PERIODS
    for step, volume in enumerate(np.linspace(start, end, last - first + 1))
} | {9: 10.48, 53: 34.53, 80: 34.0}  # Fluorine, iodine and mercury as Abraham's descriptor sets have them.


def mcgowan_volume(forms: Sequence[str]) -> np.ndarray:
    """V in 100 cm³/mol: the atoms' volumes, less 6.56 a bond of any order. NaN beyond lawrencium."""
    return np.array([_volume(Chem.MolFromSmiles(form)) for form in forms], dtype=float)


def _volume(mol: Chem.Mol) -> float:
    drawn = mol.GetNumAtoms()
    hydrogens = mol.GetNumAtoms(onlyExplicit=False) - drawn
    atoms = sum(ATOM_VOLUMES.get(mol.GetAtomWithIdx(index).GetAtomicNum(), np.nan) for index in range(drawn))
    return round((atoms + hydrogens * ATOM_VOLUMES[1] - (mol.GetNumBonds() + hydrogens) * BOND_VOLUME) / 100, 4)

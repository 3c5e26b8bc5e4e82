"""Reproducible geometries for a structure."""

from dataclasses import dataclass

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

SEED = 2012

MOST_ATOMS = 60
"""With hydrogens. A larger structure would take minutes, and gets no geometry."""


@dataclass(frozen=True)
class Conformer:
    elements: tuple[str, ...]
    positions: np.ndarray
    energy: float
    """kcal/mol."""


def conformers(form: str, tries: int, most: int = 1) -> list[Conformer]:
    """The lowest distinct minima that seeded starts reach, by MMFF94 or else UFF. Empty if there is none."""
    molecule = Chem.AddHs(Chem.MolFromSmiles(Chem.CanonSmiles(form)))
    if "." in form or molecule.GetNumAtoms() > MOST_ATOMS:
        return []
    options = rdDistGeom.ETKDGv3()
    options.randomSeed = SEED
    options.maxIterations = 50
    with rdBase.BlockLogs():
        if not rdDistGeom.EmbedMultipleConfs(molecule, tries, options):
            return []
        if rdForceFieldHelpers.MMFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        elif rdForceFieldHelpers.UFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.UFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        else:
            return []
    # Repeats and mirror images tie, and rounding keeps the choice among them the same on every machine.
    energies, firsts = np.unique(np.round([energy for _, energy in results], 2), return_index=True)
    elements, found = tuple(atom.GetSymbol() for atom in molecule.GetAtoms()), list(molecule.GetConformers())
    return [
        Conformer(elements, found[first].GetPositions(), float(energy))
        for energy, first in zip(energies[:most], firsts[:most], strict=True)
    ]

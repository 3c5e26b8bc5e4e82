"""The descriptors of Palomba et al. 2012 (table 3), made for volatile organic compounds.

AMW     molecular weight over the number of atoms
ALOGP   log P from atom types: Wildman and Crippen's revision of the Ghose–Crippen scheme
Pol     pairs of heavy atoms three bonds apart
Se      sum of Sanderson electronegativities, relative to carbon
MorNNw  3D-MoRSE signal 01–32, Σ wᵢwⱼ·sin(s·rᵢⱼ)/(s·rᵢⱼ) with s = NN − 1 Å⁻¹, unweighted (u) or by mass (m)
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Crippen, Descriptors

from predictions.qspr.features import FeatureSet, mordred
from predictions.qspr.features.conformers import conformer

CONFORMERS = 10
SIGNALS = 32
CARBON_MASS = 12.011
FLAT = ("AMW", "ALOGP", "Pol", "Se")
MORSE = tuple(f"Mor{signal + 1:02}{weight}" for weight in "um" for signal in range(SIGNALS))


def force_field_geometry(form: str) -> np.ndarray | None:
    molecule = conformer(form, CONFORMERS)
    return None if molecule is None else molecule.GetConformer().GetPositions()


def compute(
    forms: Sequence[str],
    columns: Sequence[str] | None,
    geometry: Callable[[str], np.ndarray | None] = force_field_geometry,
) -> pd.DataFrame:
    """`geometry` gives the positions of the atoms of a canonical SMILES, hydrogens last."""
    forms = [Chem.CanonSmiles(form) for form in forms]
    molecules = [Chem.AddHs(Chem.MolFromSmiles(form)) for form in forms]
    table = mordred.compute(forms, ["WPol", "Sse"]).set_axis(["Pol", "Se"], axis=1)
    table["AMW"] = [Descriptors.MolWt(molecule) / molecule.GetNumAtoms() for molecule in molecules]
    table["ALOGP"] = [Crippen.MolLogP(molecule) for molecule in molecules]
    if columns is not None and set(columns) <= set(FLAT):
        return table
    signals = [_morse(molecule, geometry(form)) for form, molecule in zip(forms, molecules, strict=True)]
    return table[list(FLAT)].join(pd.DataFrame(signals, columns=list(MORSE)))


def _morse(molecule: Chem.Mol, positions: np.ndarray | None) -> np.ndarray:
    if positions is None:
        return np.full(len(MORSE), np.nan)
    first, second = np.triu_indices(len(positions), 1)
    distances = np.linalg.norm(positions[first] - positions[second], axis=1)
    waves = np.sinc(np.outer(np.arange(SIGNALS), distances) / np.pi)
    masses = np.array([atom.GetMass() for atom in molecule.GetAtoms()]) / CARBON_MASS
    return np.concatenate([waves.sum(axis=1), waves @ (masses[first] * masses[second])])


FEATURES = FeatureSet(
    "AMW, ALOGP, Pol, Se and 3D-MoRSE signals, from a force-field conformer",
    compute,
    version=lambda: f"1, {mordred.FEATURES.version()}",
    names=lambda: FLAT + MORSE,
    slow=True,
)

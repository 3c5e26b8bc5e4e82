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

from predictions.science.features.sets import FeatureSet, mordred
from predictions.science.features.sets.conformers import Conformer, conformers

TRIES, CONFORMERS = 50, 5
RT = 0.593
"""kcal/mol at 25 °C."""
SIGNALS = 32
CARBON_MASS = 12.011
FLAT = ("AMW", "ALOGP", "Pol", "Se")
MORSE = tuple(f"Mor{signal + 1:02}{weight}" for weight in "um" for signal in range(SIGNALS))


def force_field_conformers(form: str) -> list[Conformer]:
    return conformers(form, TRIES, CONFORMERS)


def compute(
    forms: Sequence[str],
    columns: Sequence[str] | None,
    geometries: Callable[[str], list[Conformer]] = force_field_conformers,
) -> pd.DataFrame:
    molecules = [Chem.AddHs(Chem.MolFromSmiles(form)) for form in forms]
    table = mordred.compute(forms, ["WPol", "Sse"]).set_axis(["Pol", "Se"], axis=1)
    table["AMW"] = [Descriptors.MolWt(molecule) / molecule.GetNumAtoms() for molecule in molecules]
    table["ALOGP"] = [Crippen.MolLogP(molecule) for molecule in molecules]
    if columns is not None and set(columns) <= set(FLAT):
        return table
    return table[list(FLAT)].join(pd.DataFrame([_averaged(geometries(form)) for form in forms], columns=list(MORSE)))


def morse(conformer: Conformer) -> np.ndarray:
    first, second = np.triu_indices(len(conformer.elements), 1)
    distances = np.linalg.norm(conformer.positions[first] - conformer.positions[second], axis=1)
    waves = np.sinc(np.outer(np.arange(SIGNALS), distances) / np.pi)
    masses = np.array([Chem.GetPeriodicTable().GetAtomicWeight(element) for element in conformer.elements])
    return np.concatenate([waves.sum(axis=1), waves @ (masses[first] * masses[second]) / CARBON_MASS**2])


def _averaged(found: list[Conformer]) -> np.ndarray:
    """By Boltzmann's weights. One conformer's high signals would depend on which of several near-equals it was."""
    if not found:
        return np.full(len(MORSE), np.nan)
    energies = np.array([conformer.energy for conformer in found])
    return np.average([morse(one) for one in found], axis=0, weights=np.exp((energies.min() - energies) / RT))


FEATURES = FeatureSet(
    "AMW, ALOGP, Pol, Se and 3D-MoRSE signals, at force-field geometries",
    compute,
    version=lambda: f"3, {mordred.FEATURES.version()}",
    names=lambda: FLAT + MORSE,
    slow=True,
)

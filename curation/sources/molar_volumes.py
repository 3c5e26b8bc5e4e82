"""Molar volumes of ionic liquids at 25 °C: from ILThermo's densities, or else estimated from the structure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from curation.chemistry.mcgowan import mcgowan_volume
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.handbooks import volumes_from_densities

EXPANSION = 6e-4
"""Per kelvin, typical of ionic liquids. It moves a density by at most 1.5 % here."""
PLAUSIBLE_DENSITY = (800, 2500)
"""kg/m³. The file also has densities in other units, and of vapours."""

_DENSITY, _TEMPERATURE, _PRESSURE = "Specific density, kg/m<SUP>3</SUP>", "Temperature, K", "Pressure, kPa"
_BISTRIFLIMIDE = re.compile(
    r"111trifluorontrifluoromethylsulfonylmethanesulfonamide|bistrifluorometh(?:yl|ane)sulfonyl[ai]mide"
)


@dataclass(frozen=True)
class MolarVolume:
    value: float
    """cm³/mol, of the neutral formula unit."""
    error: float = 0
    """The relative standard error of an estimate; 0 for a measured density."""


def molar_volumes(names: Mapping[str, str], densities: Path) -> dict[str, MolarVolume]:
    """By SMILES, for liquids given as {SMILES: name}. One with an element that has no atomic volume is left out.

    The estimate is linear in the McGowan volume, the fluorine atoms and the ions, fitted to the measured liquids.
    """
    mols = [Chem.MolFromSmiles(smiles) for smiles in names]
    terms = np.column_stack(
        [
            [mcgowan_volume(smiles.split(".")).sum() for smiles in names],
            [sum(atom.GetSymbol() == "F" for atom in mol.GetAtoms()) for mol in mols],
            [len(Chem.GetMolFrags(mol)) for mol in mols],
        ]
    )
    density = _densities(densities).reindex([_name_key(name) for name in names.values()]).to_numpy()
    measured = volumes_from_densities(names, density)
    known = np.isfinite(measured) & np.isfinite(terms[:, 0])
    # Dividing each row by its volume makes the errors relative.
    scaled = terms[known] / measured[known, None]
    inverse = np.linalg.pinv(scaled)
    weights = inverse.sum(axis=1)
    left_out = (1 - scaled @ weights) / (1 - np.einsum("ij,ji->i", scaled, inverse))
    error = float(np.sqrt(np.mean(left_out**2)))
    return {
        smiles: MolarVolume(float(volume)) if np.isfinite(volume) else MolarVolume(float(estimate), error)
        for smiles, volume, estimate in zip(names, measured, terms @ weights, strict=True)
        if np.isfinite(volume) or np.isfinite(estimate)
    }


def _densities(path: Path) -> pd.Series:
    """By name, the median of the plausible densities near room temperature and pressure, brought to 25 °C."""
    rows = pd.read_csv(path)
    above = rows[_TEMPERATURE] - STANDARD_TEMPERATURE
    usable = rows[_DENSITY].between(*PLAUSIBLE_DENSITY) & (above.abs() <= 25) & ~(rows[_PRESSURE] > 200)
    corrected = rows[_DENSITY] * np.exp(EXPANSION * above)
    return corrected[usable].groupby(rows.salt_name[usable].map(_name_key)).median()


def _name_key(name: str) -> str:
    plain = re.sub(r"1h-|-[13]-(?=ium)|\W", "", name.casefold())
    return _BISTRIFLIMIDE.sub("bistriflimide", plain)

"""What turns an activity coefficient into log K, for compounds that are given as SMILES and nothing else."""

import math
from functools import cache

from curation.chemistry.mcgowan import mcgowan_volume
from curation.chemistry.structures import standardise
from curation.domain import handbooks
from curation.domain.units import ConversionInputs

VOLUME_PER_MCGOWAN, VOLUME_PER_FLUORINE = 120.0, 4.0
"""In cm³/mol. They give a liquid's molar volume to within some 10 %, which is 0.04 in log K."""


def conversion_inputs(solute: str, solvent: str, kelvin: float) -> ConversionInputs:
    """Return what turns γ into log K, for two SMILES. The vapour pressure is NaN where no handbook has one."""
    volume = measured_volume(solvent, kelvin) or handbooks.expanded(_estimated_volume(solvent), kelvin)
    return ConversionInputs(kelvin, vapour_pressure=_pressure(solute, kelvin) or math.nan, molar_volume=volume)


@cache
def _inchikey(smiles: str) -> str:
    return standardise(smiles).inchikey


@cache
def _pressure(smiles: str, kelvin: float) -> float | None:
    return handbooks.vapour_pressure(_inchikey(smiles), kelvin)


@cache
def measured_volume(smiles: str, kelvin: float) -> float | None:
    return handbooks.molar_volume(_inchikey(smiles), kelvin)


@cache
def _estimated_volume(smiles: str) -> float:
    return VOLUME_PER_MCGOWAN * float(mcgowan_volume([smiles])[0]) + VOLUME_PER_FLUORINE * smiles.count("F")

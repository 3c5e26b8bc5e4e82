"""The tables that ship in the `chemicals` package. All are measurements, or fits to measurements."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Descriptors

from curation.chemistry import catalogue
from curation.domain.conditions import STANDARD_TEMPERATURE

ORGANIC = "Misc/Physical Constants of Organic Compounds.csv"
ORGANIC_EXPANSION = 9e-4
"""Per kelvin. It is typical of organic liquids, and moves log K by 0.02 in 50 K."""
_WATER, _WATER_VOLUME, _WATER_EXPANSION = "XLYOFNOQVPJJNP-UHFFFAOYSA-N", 18.07, 4.5e-4


@cache
def handbook_table(path: str) -> pd.DataFrame:
    """The table at that path in the package, indexed by CAS number."""
    return pd.read_csv(catalogue.package_folder("chemicals") / path, sep="\t", index_col=0).rename(columns=str.strip)


def vapour_pressure(inchikey: str, temperature: float) -> float | None:
    """Of the liquid, in Pa, from the first handbook whose equation covers the temperature."""
    for row in _rows("Vapor Pressure/Table 2-8 Vapor Pressure of Inorganic and Organic Liquids.tsv", inchikey):
        if row.Tmin <= temperature <= row.Tmax:
            return math.exp(
                row.C1 + row.C2 / temperature + row.C3 * math.log(temperature) + row.C4 * temperature**row.C5
            )
    for row in _rows("Vapor Pressure/VDI PPDS Boiling temperatures at different pressures.tsv", inchikey):
        if row.Tm <= temperature <= row.Tc:
            tau = 1 - temperature / row.Tc
            return row.Pc * math.exp((row.A * tau + row.B * tau**1.5 + row.C * tau**2.5 + row.D * tau**5) / (1 - tau))
    for name, base in (("Antoine Collection Poling", 10), ("Landolt_antoine_V20", math.e)):
        for row in _rows(f"Vapor Pressure/{name}.tsv", inchikey):
            if row.Tmin <= temperature <= row.Tmax:
                return base ** (row.A - row.B / (temperature + row.C))
    return None


def molar_volume(inchikey: str, temperature: float = STANDARD_TEMPERATURE) -> float | None:
    """Of a compound that is liquid at room temperature, in cm³/mol, from the CRC Handbook's density near 20 °C."""
    if inchikey == _WATER:
        return expanded(_WATER_VOLUME, temperature, _WATER_EXPANSION)
    for row in _rows(ORGANIC, inchikey):
        if row.rho > 0 and not row.Tm > STANDARD_TEMPERATURE + 5:
            return expanded(
                float(volumes_from_densities([catalogue.by_cas()[row.name].smiles], row.rho)[0]), temperature
            )
    return None


def expanded(volume: float, temperature: float, expansion: float = ORGANIC_EXPANSION) -> float:
    """Return a liquid's volume at that temperature, given the one at 25 °C."""
    return volume * math.exp(expansion * (temperature - STANDARD_TEMPERATURE))


def molar_volumes(cas_numbers: Sequence[str], smiles: Sequence[str]) -> np.ndarray:
    """Return cm³/mol from the same densities, whatever the state. It is NaN where the handbook has none."""
    return volumes_from_densities(smiles, handbook_table(ORGANIC).rho.reindex(list(cas_numbers)).to_numpy())


def volumes_from_densities(smiles: Iterable[str], densities: np.ndarray | float) -> np.ndarray:
    """Return molar volumes in cm³/mol, from densities in kg/m³."""
    return 1000 * np.array([Descriptors.MolWt(Chem.MolFromSmiles(each)) for each in smiles]) / densities


def _rows(path: str, inchikey: str) -> Iterator[pd.Series]:
    table = handbook_table(path)
    for cas in _numbers().get(inchikey, []):
        if cas in table.index:
            yield from (row for _, row in table.loc[[cas]].iterrows())


@cache
def _numbers() -> dict[str, list[str]]:
    numbers = defaultdict(list)
    for entry in catalogue.by_cas().values():
        numbers[entry.inchikey].append(entry.cas)
    return numbers

"""Vapour pressures at 25 °C, from those Antoine sets of the `chemicals` package whose stated range includes it.

The package has converted every set to pascal and kelvin. Poling's give log₁₀ p, and Landolt-Börnstein's ln p.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from curation.chemistry import opsin
from curation.chemistry.names.not_compounds import is_number_of_a_mixture
from curation.chemistry.structures import StructureError, standardise
from curation.domain.conditions import STANDARD_TEMPERATURE, ZERO_CELSIUS
from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Refused, Row
from curation.domain.handbooks import handbook_table
from curation.domain.origins import ValueOrigin
from curation.domain.phases import State
from curation.domain.quantities import BUILT_IN_QUANTITIES, LOG_VP
from curation.sources import chemicals
from curation.sources.numbered import MIXTURE, NO_STRUCTURE, compounds_by_cas
from curation.sources.source import Source

_POLING = Publication(
    "Poling (2000), The Properties of Gases and Liquids, 5th edition, as tabulated in the chemicals package.", year=2000
)
_LANDOLT = Publication(
    "Hall and Dykyj (1999–2001), Vapor Pressure and Antoine Constants (Landolt-Börnstein), as tabulated in the "
    "chemicals package."
)


def _antoine(sets: pd.DataFrame) -> pd.Series:
    """A − B / (T + C)."""
    return sets.A - sets.B / (STANDARD_TEMPERATURE + sets.C)


def _natural_antoine(sets: pd.DataFrame) -> pd.Series:
    return _antoine(sets) / math.log(10)


def _extended_antoine(sets: pd.DataFrame) -> pd.Series:
    """TRC's equation adds 0.43429 xⁿ + E x⁸ + F x¹² above t₀, which is in °C, with x = (t − t₀) / Tc."""
    x = ((STANDARD_TEMPERATURE - ZERO_CELSIUS - sets.to) / sets.Tc).clip(lower=0)
    return _antoine(sets) + 0.43429 * x**sets.n + sets.E * x**8 + sets.F * x**12


@dataclass(frozen=True)
class _Table:
    title: str
    file: str
    names: str
    reference: Publication
    log_vp: Callable[[pd.DataFrame], pd.Series]
    """Gives each set's log₁₀ of the pressure in Pa at 25 °C."""
    state: State = State.LIQUID

    def sets_in_range(self) -> pd.DataFrame:
        """By CAS number: name, Tmin, Tmax and log_vp."""
        sets = handbook_table(f"Vapor Pressure/{self.file}.tsv")
        sets = sets[(sets.Tmin <= STANDARD_TEMPERATURE) & (sets.Tmax >= STANDARD_TEMPERATURE)]
        return sets[["Tmin", "Tmax"]].assign(name=sets[self.names].fillna("").str.strip(), log_vp=self.log_vp(sets))


_TABLES = (
    _Table("Poling", "Antoine Collection Poling", "Chemical", _POLING, _antoine),
    _Table("Poling, extended", "Antoine Extended Collection Poling", "Chemical", _POLING, _extended_antoine),
    _Table("Landolt", "Landolt_antoine_V20", "Name", _LANDOLT, _natural_antoine),
    _Table("Landolt, sublimation", "Landolt_antoine_sublimation_V20", "Name", _LANDOLT, _natural_antoine, State.SOLID),
)


def read() -> Iterator[Row]:
    tables = {table: table.sets_in_range() for table in _TABLES}
    names = pd.concat(tables.values())["name"]
    compounds, drawn = compounds_by_cas(names.to_dict()), opsin.parse_names(names[names != ""].unique())
    seen = set()
    for table, sets in tables.items():
        for cas, name, low, high, log_vp in sets[["name", "Tmin", "Tmax", "log_vp"]].itertuples():
            # One book's plain and extended sets for a compound are fits to the same measurements.
            if (cas, table.reference, table.state) in seen:
                continue
            seen.add((cas, table.reference, table.state))
            entry = _refusal(cas, compounds.get(cas), drawn.get(name), log_vp) or MeasurementEntry(
                compounds[cas],
                round(log_vp, 4),
                table.reference,
                property=LOG_VP,
                state=table.state.value,
                origin=ValueOrigin.INDIRECT,
                derivation=f"From an Antoine set of the {table.state.value}, stated for {low:g} to {high:g} K.",
            )
            yield Row(f"{table.title}, {cas}", entry)


def _refusal(cas: str, compound: CompoundEntry | None, named: str | None, log_vp: float) -> Refused | None:
    """Why a set cannot be stored, if so. `named` is the SMILES of its name."""
    if is_number_of_a_mixture(cas):
        return MIXTURE
    if compound is None:
        return NO_STRUCTURE
    low, high = BUILT_IN_QUANTITIES[LOG_VP].range.likely
    if not low <= log_vp <= high:
        return Refused(f"The set gives a log vapour pressure of {log_vp:.3g}, so a coefficient must be wrong.")
    with suppress(StructureError):
        if named and standardise(named).form != standardise(compound.entered).form:
            return Refused("The set's name and its CAS number are of two compounds.")
    return None


SOURCE: Source = replace(chemicals.SOURCE, key="antoine", content="Vapour pressures from Antoine sets", read=read)

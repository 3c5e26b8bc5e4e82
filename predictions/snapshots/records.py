"""The approved records at one moment, as tables."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from curation.chemistry.mcgowan import mcgowan_volume
from predictions.lfer.cycles import WATER, phase_key
from predictions.lfer.equations import COEFFICIENTS, DESCRIPTORS, STANDARD_TEMPERATURE


def _columns(**by_type: str) -> dict[str, str]:
    return {name: dtype for dtype, names in by_type.items() for name in names.split()}


# An absent id is 0, absent text is "" and an absent number is NaN. `source` names the import batch, and
# `attribution` says which of the credits and terms that came under that name are the row's.
TABLES: Mapping[str, Mapping[str, str]] = {
    "solutes": _columns(
        int64="id attribution",
        str="name synonyms cas other_id smiles inchikey form verification source",
        bool="is_salt",
    ),
    "descriptor_sets": _columns(
        int64="id solute_id reference_id attribution",
        float64="E S A B B0 V L",
        str="method split source",
        bool="preferred",
    ),
    "solvents": _columns(
        int64="id compound_id attribution", str="name synonyms kind cation anion state source", bool="wet per_kilogram"
    ),
    "systems": _columns(
        int64="id solvent_id against_id reference_id attribution",
        float64=f"{' '.join(COEFFICIENTS)} n rmse temperature",
        str="name form covariance split source",
        bool="pinned",
    ),
    "measurements": _columns(
        int64="id solute_id solvent_id against_id reference_id attribution",
        float64="value temperature uncertainty",
        str="property qualifier reported_value reported_unit state derivation split source",
        bool="outlier",
    ),
    "citations": _columns(
        int64="measurement_id reference_id attribution",
        float64="value",
        str="split reported_value reported_unit source",
    ),
    "references": _columns(int64="id", str="citation doi", float64="year"),
    "properties": _columns(str="key name unit", int64="solvent_id against_id"),
    "sources": _columns(str="source credit terms", int64="attribution"),
    "studies": _columns(int64="id", str="key definition"),
}

ORIGIN = ["source", "attribution"]
"""The columns that lead from a record to its row of the table `sources`."""

SAME_TEMPERATURE = 1.0
"""Kelvin. Temperatures closer than this count as one: 298 K is 25 °C."""


def as_table(name: str, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """`rows` with exactly the columns and types of that table, and its gaps filled in the tables' way."""
    rows = pd.DataFrame() if rows is None else rows
    gaps = {"int64": 0, "str": "", "bool": False, "float64": np.nan}
    table = rows.reindex(columns=list(TABLES[name])).reset_index(drop=True)
    return pd.DataFrame(
        {
            column: table[column].astype(object).fillna(gaps[dtype]).astype(dtype)
            for column, dtype in TABLES[name].items()
        }
    )


def completed(name: str, stored: pd.DataFrame) -> pd.DataFrame:
    """A stored table, with gaps for the columns that its snapshot's format lacked."""
    missing = [column for column in TABLES[name] if column not in stored]
    return stored.join(as_table(name, stored[[]])[missing])[list(TABLES[name])] if missing else stored


class Records:
    """The tables of TABLES, each read when first used. Treat them as read-only."""

    def __init__(self, read: Callable[[str], pd.DataFrame]) -> None:
        self._read = read
        self._tables: dict[str, pd.DataFrame] = {}

    @classmethod
    def of(cls, **tables: pd.DataFrame) -> "Records":
        """Records from the given tables. Other tables are empty, and other columns hold gaps."""
        return cls(lambda name: as_table(name, tables.get(name)))

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def replace(self, **tables: pd.DataFrame) -> "Records":
        return Records(lambda name: tables[name].reset_index(drop=True) if name in tables else self[name])

    def sources_of(self, *rows: pd.DataFrame) -> pd.DataFrame:
        """The source, credit and terms of these rows, which have the columns source and attribution."""
        origins = pd.concat([each[ORIGIN] for each in rows]).drop_duplicates()
        return self["sources"].merge(origins, on=ORIGIN)

    @cached_property
    def neutral_solutes(self) -> pd.DataFrame:
        """The solutes whose values count for their modelling form, indexed by id. A salt's never do."""
        solutes = self["solutes"]
        return solutes[~solutes.is_salt].set_index("id")

    @cached_property
    def descriptors(self) -> pd.DataFrame:
        """Each solute's preferred set: solute_id, form, E, S, A, B, V, L (any may be NaN), split, id, reference_id."""
        sets = self["descriptor_sets"]
        sets = sets[sets.preferred].join(self.neutral_solutes.form, on="solute_id", how="inner")
        return sets[["solute_id", "form", *DESCRIPTORS, "split", "id", "reference_id"]].reset_index(drop=True)

    @cached_property
    def complete_descriptors(self) -> pd.DataFrame:
        """The preferred sets that have S, A, B and L, with McGowan's volume where they give no V."""
        sets = self.descriptors.dropna(subset=["S", "A", "B", "L"]).copy()
        sets.loc[sets.V.isna(), "V"] = mcgowan_volume(sets.form[sets.V.isna()].tolist())
        return sets.dropna(subset="V").reset_index(drop=True)

    @cached_property
    def phases(self) -> pd.DataFrame:
        """The solvents, indexed by id, with their `key` and the `form` of a pure liquid's compound (or "")."""
        solvents = self["solvents"].set_index("id")
        forms = self["solutes"].set_index("id").form.reindex(solvents.compound_id).fillna("")
        keys = list(map(phase_key, solvents.kind, solvents.name, forms, solvents.wet))
        return solvents.assign(form=forms.array, key=pd.array(keys, dtype="str"))

    @cached_property
    def air(self) -> int:
        """The id of air, or 0."""
        return int(next(iter(self.phases.index[self.phases.kind == "air"]), 0))

    @cached_property
    def water(self) -> int:
        """The id of water, or 0."""
        return int(next(iter(self.phases.index[self.phases.key == WATER]), 0))

    @cached_property
    def plain_measurements(self) -> pd.DataFrame:
        """The measurements that models and answers may use, with the solute's `form`.

        Outliers, qualified values and salts are left out.
        """
        rows = self["measurements"]
        rows = rows[~rows.outlier & (rows.qualifier == "")]
        return rows.join(self.neutral_solutes.form, on="solute_id", how="inner").reset_index(drop=True)

    @cached_property
    def partition_ratios(self) -> pd.DataFrame:
        """The plain measurements between two phases, with the phases' keys as `solvent` and `against`."""
        rows = self.plain_measurements
        rows = rows[rows.solvent_id > 0].reset_index(drop=True)
        keys = self.phases.key
        return rows.assign(solvent=keys.reindex(rows.solvent_id).array, against=keys.reindex(rows.against_id).array)

    def log_k(self, solvent: int, against: int, temperature: float = STANDARD_TEMPERATURE) -> pd.DataFrame:
        """The plain measurements between two phases, with `value` turned to log K(solvent/against)."""
        rows = self.plain_measurements
        forward = (rows.solvent_id == solvent) & (rows.against_id == against)
        backward = (rows.solvent_id == against) & (rows.against_id == solvent)
        wanted = (forward | backward) & (rows.solvent_id > 0) & at_temperature(rows, temperature)
        rows = rows[wanted]
        return rows.assign(value=rows.value.where(forward[wanted], -rows.value))

    def property_values(self, key: str, temperature: float = STANDARD_TEMPERATURE) -> pd.DataFrame:
        """The plain measurements of a property, whether it stands alone or names a pair of phases."""
        known = self["properties"].set_index("key")
        if key in known.index and known.solvent_id[key]:
            return self.log_k(known.solvent_id[key], known.against_id[key], temperature)
        rows = self.plain_measurements
        return rows[(rows.property == key) & at_temperature(rows, temperature)]

    def without(self, solutes: Collection[str] = (), solvents: Collection[str] = ()) -> "Records":
        """These records less every value of the held-out modelling forms, from every source.

        A held-out solute loses its descriptors and measurements. A held-out solvent loses its equations and
        every measurement in it, wet or dry.
        """
        compounds = self["solutes"].id[self["solutes"].form.isin(solutes)]
        phases = self.phases.index[self.phases.form.isin(solvents)]
        sets, systems, rows = self["descriptor_sets"], self["systems"], self["measurements"]
        return self.replace(
            descriptor_sets=sets[~sets.solute_id.isin(compounds)],
            systems=systems[~(systems.solvent_id.isin(phases) | systems.against_id.isin(phases))],
            measurements=rows[
                ~(rows.solute_id.isin(compounds) | rows.solvent_id.isin(phases) | rows.against_id.isin(phases))
            ],
        )


def at_temperature(rows: pd.DataFrame, temperature: float) -> pd.Series:
    return (rows.temperature - temperature).abs() < SAME_TEMPERATURE

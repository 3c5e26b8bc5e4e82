"""Which measurements a study learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.directions import BY_ID, towards
from curation.domain.phases import AIR, WATER
from curation.domain.quantities import QuantitySpec
from curation.domain.records import Records, at_temperature
from predictions.methods.endpoints import Endpoint, endpoints
from predictions.science.features.congeners import family_of


@dataclass(frozen=True)
class Target:
    """What is modelled: a property across compounds, or one solute's log K(liquid/air) across liquids."""

    property: str = ""
    solute: str = ""
    """A modelling form."""
    anion: str = ""
    """With a solute, the liquids are this anion's ionic liquids. Without one they are the dry organic liquids."""
    temperature: float | None = None

    def endpoint(self, records: Records) -> Endpoint:
        """Return the property. One that the records lack has no rows, so a model that outlasts it can be reported."""
        known = endpoints(records).get(self.property) or Endpoint(
            records, QuantitySpec(self.property, self.property), None
        )
        return replace(known, stated_temperature=self.temperature)

    def why_withdrawn(self, records: Records) -> str:
        """Say why the records lack the property, or nothing if they have it."""
        if not self.property or self.property in endpoints(records):
            return ""
        return f"The property {self.property} is deleted, or one of its two phases is not an approved record."

    def kelvin(self, records: Records) -> float:
        return self.endpoint(records).temperature if self.property else self.temperature or STANDARD_TEMPERATURE

    def conditions(self, records: Records) -> str:
        if self.property:
            return self.endpoint(records).conditions
        return f"At {self.kelvin(records):g} K." + f" The anion is {self.anion}." * bool(self.anion)

    def name_and_unit(self, records: Records) -> tuple[str, str]:
        if self.property:
            endpoint = self.endpoint(records)
            return endpoint.name, endpoint.unit
        names = records.neutral_solutes.name[records.neutral_solutes.form == self.solute]
        return f"log K(liquid/air) of {next(filter(None, names), self.solute)}", ""

    def rows(self, records: Records) -> pd.DataFrame:
        """The plain measurements, with the `form`, `name` and `cas` of the compound or the liquid that each is of.

        An ionic liquid's form is `cation.anion`.
        """
        if self.property:
            return self.endpoint(records).rows.join(records.neutral_solutes[["name", "cas"]], on="solute_id")
        phases = records.phases[~records.phases.wet]
        if self.anion:
            liquids = phases[phases.anion == self.anion].assign(form=lambda found: found.cation + "." + found.anion)
        else:
            liquids = phases[(phases.kind == "liquid") & (phases.key != WATER)]
        rows = records.partition_ratios
        rows = rows[(rows.form == self.solute) & at_temperature(rows, self.kelvin(records))].drop(columns="form")
        rows = towards(rows[(rows.solvent == AIR) | (rows.against == AIR)], [records.air], BY_ID)
        return rows.join(liquids[["form", "name"]].assign(cas=""), on="solvent_id", how="inner")


@dataclass(frozen=True)
class Subset:
    source: str = ""
    reference_id: int | None = None
    """A measurement belongs to every source and reference that published it, and takes that one's split."""
    substructure: str = ""
    congeners: bool = False
    """Whether to keep only the chloro and bromo congeners of Puzyn et al. 2011."""

    def of(self, rows: pd.DataFrame, records: Records) -> pd.DataFrame:
        """Those of a Target's rows that belong, with `held_out` where they were published as a test set."""
        columns = ["measurement_id", "source", "reference_id", "split"]
        cited = pd.concat([rows.assign(measurement_id=rows.id)[columns], records["citations"][columns]])
        if self.source:
            cited = cited[cited.source == self.source]
        if self.reference_id:
            cited = cited[cited.reference_id == self.reference_id]
        sides = cited[cited.split != ""].groupby("measurement_id").split.first()
        rows = rows[rows.id.isin(cited.measurement_id)]
        rows = rows[self.admits(rows.form.tolist())]
        return rows.assign(held_out=rows.id.isin(sides.index[sides == "validate"]))

    def admits(self, forms: Sequence[str]) -> np.ndarray:
        admitted = have(self.substructure, forms) if self.substructure else np.ones(len(forms), dtype=bool)
        if self.congeners:
            admitted &= np.array([family_of(form) is not None for form in forms], dtype=bool)
        return admitted

    @property
    def scope(self) -> str:
        """The structures that belong, in words. Empty if all do."""
        kind = "chloro and bromo congeners of its six parents" if self.congeners else "structures"
        return f"{kind} that match {self.substructure}" if self.substructure else kind * self.congeners


def pattern(smarts: str) -> Chem.Mol:
    with rdBase.BlockLogs():
        found = Chem.MolFromSmarts(smarts)
    if found is None or len(smarts.split()) > 1:
        raise ValueError("This is not a SMARTS pattern. A benzene ring, for one, is c1ccccc1.")
    return found


def have(smarts: str, forms: Sequence[str]) -> np.ndarray:
    wanted = pattern(smarts)
    return np.array([Chem.MolFromSmiles(form).HasSubstructMatch(wanted) for form in forms], dtype=bool)

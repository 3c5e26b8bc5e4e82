"""What a property's key stands for in a snapshot: its measurements, their error, and the name of its model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from curation.domain.conditions import STANDARD_TEMPERATURE, ZERO_CELSIUS, temperature_groups
from curation.domain.quantities import H_VAPORISATION, LOG_P_LIVER, MELTING_POINT, PKA_KEYS, QuantitySpec
from curation.domain.records import Records
from predictions.science.lfer.calibration import MAD_TO_SD

PROPERTY_PREFIX, STUDY_PREFIX = "property/", "study/"
"""A snapshot names a default model or a study by its key, after one of these."""

ERROR_SHARE = 0.1
"""A property with no assumed error is taken to be measured no better than this share of its spread over compounds."""
ENOUGH_REPLICATES = 5


def weakness(figures: Mapping[str, float]) -> str:
    """A warning for a model that fails Golbraikh and Tropsha's first criterion. Its intervals hold all the same."""
    q2 = figures.get("q2_cv", 1)
    return "" if q2 > 0.5 else f"The model is weak: its cross-validated Q² is {q2:.2f}."


@dataclass(frozen=True)
class Endpoint:
    """A property at one temperature."""

    records: Records
    spec: QuantitySpec
    phases: tuple[int, int] | None
    """The ids of the solvent and of the phase it is set against, if the property names a partition ratio."""
    stated_temperature: float | None = None

    @property
    def key(self) -> str:
        return self.spec.key

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def unit(self) -> str:
        return self.spec.unit

    @property
    def model_name(self) -> str:
        return PROPERTY_PREFIX + self.key

    @property
    def is_pka(self) -> bool:
        return self.spec.built_in and self.key in PKA_KEYS

    @property
    def has_own_model(self) -> bool:
        """One model gives every pKa, and the enthalpy of vaporisation follows from the vapour pressure."""
        return not (self.spec.built_in and self.key in (*PKA_KEYS, H_VAPORISATION))

    @property
    def is_partitioning(self) -> bool:
        return self.phases is not None or self.spec.is_partitioning

    @property
    def is_logarithm(self) -> bool:
        return self.phases is not None or self.spec.is_logarithm

    @cached_property
    def temperature(self) -> float:
        """Unless one is stated: 25 °C for a built-in property, and for another that of most of its measurements."""
        if self.stated_temperature or self.spec.built_in:
            return self.stated_temperature or STANDARD_TEMPERATURE
        rows = self.records.plain_measurements
        own = rows.solvent_id.isin(self.phases) & rows.against_id.isin(self.phases) if self.phases else None
        kelvins = rows.temperature[rows.property == self.key if own is None else own]
        return float(temperature_groups(kelvins).mode().iloc[0]) if len(kelvins) else STANDARD_TEMPERATURE

    @property
    def conditions(self) -> str:
        """A melting or boiling point has no temperature, and the source of the liver values states none."""
        unstated = (not self.spec.has_temperature or self.key == LOG_P_LIVER) and not self.stated_temperature
        return "" if unstated else f"At {self.temperature:g} K."

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        """The plain measurements, `with_subcooled`."""
        return self.with_subcooled(self.records.property_values(self.key, self.temperature))

    def with_subcooled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Add the column `subcooled`, which marks values of the liquid where the compound is known to be a solid."""
        if not self.spec.depends_on_state:
            return rows.assign(subcooled=False)
        melting = self.records.property_values(MELTING_POINT).groupby("form").value.median() + ZERO_CELSIUS
        warmest_solid = rows[rows.state == "solid"].groupby("form").temperature.max() + 1
        is_solid = rows.temperature < np.fmax(
            rows.form.map(melting).astype(float), rows.form.map(warmest_solid).astype(float)
        )
        return rows.assign(subcooled=(rows.state == "liquid") & is_solid)

    @property
    def rows(self) -> pd.DataFrame:
        """The measurements that a model learns from: each of the compound in the state that it is in."""
        return self.all_rows[~self.all_rows.subcooled]

    @cached_property
    def assumed_error(self) -> float:
        """One standard deviation of a measurement. For a new property, from its replicates or else its spread."""
        if self.spec.assumed_error:
            return self.spec.assumed_error
        by_solute = self.rows.groupby("solute_id").value
        values, variances = by_solute.median(), by_solute.var().dropna()
        # Medians, so that a value with the wrong sign or unit does not make itself look usual.
        if len(variances) >= ENOUGH_REPLICATES and variances.any():
            return MAD_TO_SD * float(np.sqrt(variances[variances > 0].median()))
        spread = MAD_TO_SD * (values - values.median()).abs().median()
        return ERROR_SHARE * float(spread or (values.std() if values.nunique() > 1 else values.abs().max()))


def endpoints(records: Records) -> dict[str, Endpoint]:
    """The properties that can be modelled: all but those whose measurements each name their own phases."""
    return {
        row.key: Endpoint(
            records, records.quantities[row.key], (row.solvent_id, row.against_id) if row.solvent_id else None
        )
        for row in records["properties"].itertuples()
        if not row.phase_count
    }


def median_rows(key: str, records: Records) -> dict[str, pd.DataFrame]:
    """Return a recipe's rows for a model of the property: each form with the median of its values."""
    return {"values": endpoints(records)[key].rows.groupby("form").value.median().reset_index()}

"""The records that checks read: drafts too, so that a curator sees the doubts before approving."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from django.db.models import F, QuerySet

from curation.domain.states import measured_states, transition_points
from curation.models import DescriptorSet, ImportBatch, Measurement, Property, Solvent

DESCRIPTORS = ["E", "S", "A", "B", "V", "L"]
_MEASUREMENT = [
    "id",
    "solute_id",
    "form",
    "is_salt",
    "solvent_id",
    "against_id",
    "key",
    "value",
    "temperature",
    "state",
]


@dataclass(frozen=True)
class Tables:
    descriptor_sets: pd.DataFrame
    """id, solute_id, form, E, S, A, B, V, L, method, pinned, year. Predicted sets are left out."""
    measurements: pd.DataFrame
    """id, solute_id, form, is_salt, solvent_id, against_id, key, value, temperature, state: the plain values.

    A property's phases are 0, and the key of a log K is "".
    """
    phases: dict[int, str]
    properties: dict[str, str]
    """Their names, by id and by key."""

    @classmethod
    def read(cls) -> Self:
        sets = DescriptorSet.objects.current().exclude(method=DescriptorSet.Method.PREDICTED)
        plain = Measurement.objects.current().filter(outlier=False, qualifier="")
        measured = (
            _frame(
                plain.annotate(form=F("solute__form"), is_salt=F("solute__is_salt"), key=F("property__key")),
                [*_MEASUREMENT, "batch_id"],
            )
            .fillna({"solvent_id": 0, "against_id": 0, "key": ""})
            .astype({"solvent_id": int, "against_id": int, "value": float, "temperature": float, "is_salt": bool})
        )
        is_published = measured.pop("batch_id").isin(
            ImportBatch.objects.exclude(source="").values_list("pk", flat=True)
        )
        return cls(
            _frame(
                sets.annotate(form=F("solute__form"), year=F("reference__year")),
                ["id", "solute_id", "form", *DESCRIPTORS, "method", "pinned", "year"],
            ).astype(dict.fromkeys(DESCRIPTORS, float)),
            measured.assign(state=measured_states(measured, transition_points(measured), is_published)),
            {solvent.pk: str(solvent) for solvent in Solvent.objects.all()},
            dict(Property.objects.values_list("key", "name")),
        )

    def quantity(self, key: str, solvent: int, against: int) -> str:
        return self.properties.get(key) or f"log K({self.phases[solvent]}/{self.phases[against]})"


def one_way(measurements: pd.DataFrame) -> pd.DataFrame:
    """Each pair of phases in one direction, the one entered later over the earlier, and whole kelvins."""
    rows, turned = measurements, measurements.solvent_id < measurements.against_id
    return rows.assign(
        solvent_id=np.maximum(rows.solvent_id, rows.against_id),
        against_id=np.minimum(rows.solvent_id, rows.against_id),
        value=rows.value.where(~turned, -rows.value),
        kelvin=rows.temperature.round(),
    )


def _frame(rows: QuerySet, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.order_by("pk").values_list(*columns)), columns=columns)

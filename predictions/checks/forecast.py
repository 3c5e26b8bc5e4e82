"""Judges values that are not yet on record against the live snapshot, for an import's preview."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from curation.domain.records import TABLES, as_table
from curation.models import Measurement
from predictions.predictor.forecast import forecast_disputes
from predictions.predictor.predictor import Predictor
from predictions.predictor.solutes import Compound


def reasons_to_dispute(predictor: Predictor, measurements: Sequence[Measurement]) -> list[str]:
    """Return why each unsaved measurement would be disputed, or an empty text.

    One of a phase or a property that the snapshot lacks is not judged.
    """
    records, by_structure = (
        predictor.records,
        {(each.solute.smiles, each.solute.cas): each.solute for each in measurements},
    )
    found = predictor.solutes.find_all([smiles for smiles, _ in by_structure])
    # The new solutes and values get negative ids, which no record has.
    compounds = {
        -number: predictor.solutes.of_record(solute.pk) if solute.pk in predictor.solutes.names.row_of_id else compound
        for number, (solute, compound) in enumerate(zip(by_structure.values(), found, strict=True), 1)
        if isinstance(compound, Compound) and not solute.is_salt
    }
    solute_ids = {key: -number for number, key in enumerate(by_structure, 1)}
    rows = [
        _row(each) | {"id": -number, "solute_id": solute_ids[each.solute.smiles, each.solute.cas]}
        for number, each in enumerate(measurements, 1)
        if all(phase is None or phase.pk in records.phases.index for phase in (each.solvent, each.against))
    ]
    disputes = (
        forecast_disputes(predictor.reconciler, compounds, as_table("measurements", pd.DataFrame(rows)))
        if compounds
        else {}
    )
    return [disputes[-number].reason if -number in disputes else "" for number in range(1, len(measurements) + 1)]


def _row(measurement: Measurement) -> dict[str, Any]:
    links = {f"{name}_id": getattr(getattr(measurement, name), "pk", 0) for name in ("solvent", "against")}
    own = {name: value for name, value in vars(measurement).items() if name in TABLES["measurements"]}
    return own | links | {"property": measurement.property.key if measurement.property else ""}

"""The recipe of the pKa model. The verdicts rest on it, so it reads every value, and is robust to wrong ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from curation.chemistry.ionisation import charge_of_step
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.quantities import PKA_ACID, PKA_KEYS
from curation.domain.records import Records
from predictions.science.estimator import FitResult
from predictions.science.ions.constants import carried
from predictions.science.pka.ladders import Ladders
from predictions.science.pka.model import PkaModel, typical_ladders
from predictions.snapshots.recipes import Recipe, Rows
from predictions.snapshots.snapshot import Snapshot


def _rows(records: Records) -> Rows:
    rows = records.plain_measurements
    rows = rows[rows.property.isin(PKA_KEYS)]
    return {"values": rows[["form", "property", "site", "value", "temperature"]].sort_values(["form", "value"])}


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[PkaModel]:
    from predictions.science.pka.fitting import fit_pka  # Only fitting needs SciPy.

    table = rows["values"]
    are_acid, charges = (table.property == PKA_ACID).to_numpy(), np.array(list(map(charge_of_step, table.site)), float)
    values = carried(table.value.to_numpy(), are_acid, table.temperature.to_numpy(), STANDARD_TEMPERATURE)
    return fit_pka(table.form.tolist(), charges, are_acid, values)


PKA = Recipe("pka", PkaModel, _rows, _fit, {"revision": 3})


def pka_model_of(snapshot: Snapshot) -> PkaModel | None:
    return snapshot.model(PKA.name, PkaModel) if PKA.name in snapshot else None


def ladders_among(model: PkaModel | None, forms: Sequence[str], rows: np.ndarray) -> Ladders:
    """Return the pKa of some of the forms by a fit that has not seen them, or with no model the typical ones."""
    return (model.ladders if model else typical_ladders)([forms[row] for row in rows.tolist()])

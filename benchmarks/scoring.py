"""Asks a predictor for the quantities of some measurements, as a user would, and scores its answers."""

import numpy as np
import pandas as pd

from curation.domain.quantities import H_FUSION, H_SOLVATION, H_VAPORISATION, PKA_KEYS
from curation.domain.records import Records
from predictions.methods.evidence.observables import Accuracies
from predictions.methods.evidence.table import evidence_rows
from predictions.predictor.predicted import BASES, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import predict_property

QUANTITY = ["key", "solvent", "against", "temperature"]


def measurements(records: Records) -> pd.DataFrame:
    """The neutral forms' measurements at 25 °C, with their QUANTITY, its `kind`, and their solute's `form`.

    pKa and enthalpies are left to `benchmarks.conditions`.
    """
    rows = evidence_rows(records, Accuracies(records))
    rows = rows[~rows.is_descriptor & ~rows.is_subcooled & (rows.temperature == 298.15) & (rows.ph == "")]
    rows = rows[~rows.key.isin((*PKA_KEYS, H_SOLVATION, H_VAPORISATION, H_FUSION))]
    return rows.join(records.neutral_solutes.form, on="solute_id")


def answered(predictor: Predictor, rows: pd.DataFrame, estimate: bool = False) -> pd.DataFrame:
    """The rows that have an answer, with its `answer`, `low`, `high`, `basis` and `level`."""
    keys, parts = pd.Index(rows.solute_id.unique()), []
    solutes = predictor.describe([predictor.solutes.of_record(key) for key in keys], estimate)
    for (key, solvent, against, kelvin), own in rows.groupby(QUANTITY):
        asked, phases = (
            solutes.take(keys.get_indexer(own.solute_id)),
            list(map(predictor.phases.with_key, (solvent, against))),
        )
        found: Predictions
        if key:
            found = predict_property(predictor, asked, key)
        elif phases[0] and phases[1]:
            found = predictor.log_k(asked, predictor.route_at(phases[0], phases[1], kelvin))
        else:
            continue
        bases = [str(BASES[basis]) for basis in found.bases]
        parts.append(own.assign(answer=found.values, low=found.low, high=found.high, basis=bases, level=found.levels))
    return pd.concat(parts).dropna(subset="answer")


def scores(rows: pd.DataFrame) -> pd.Series:
    covered = 100 * rows.value.between(rows.low, rows.high).mean()
    rmse, width = np.sqrt(np.mean((rows.answer - rows.value) ** 2)), (rows.high - rows.low).median() / 2
    return pd.Series(
        {"n": len(rows), "RMSE": round(rmse, 3), "median ±": round(width, 2), "covered %": round(covered, 1)}
    )

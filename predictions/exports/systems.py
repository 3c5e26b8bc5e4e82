"""Every equation of a snapshot: from the literature, calibrated on its measurements, and estimated for its liquids."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from curation.domain.abraham import COEFFICIENTS
from curation.domain.phases import AIR
from curation.domain.quantities import H_SOLVATION
from predictions.calculators.candidates import liquid_phases
from predictions.exports.columns import pair_columns, phases, reference_columns, source_columns
from predictions.methods.enthalpies import ENTHALPIES, enthalpies_of
from predictions.methods.systems import SYSTEMS, Systems
from predictions.predictor.phases import Phase
from predictions.predictor.predictor import Predictor
from predictions.science.lfer.cycles import System
from predictions.science.lfer.equations import Origin
from predictions.snapshots.snapshot import Snapshot

_EQUATION = ["form", *COEFFICIENTS, "covariance", "n", "rmse", "temperature_k"]
_ORDER = ["id", "name", "solvent", "wet", "against", "origin", *_EQUATION, "level"]
FITTED_CREDIT = "Fitted by partdb to the records of this snapshot, whose credit and terms apply."


def systems(snapshot: Snapshot) -> pd.DataFrame:
    return _in_order([_literature(snapshot, "systems"), _fitted(Predictor(snapshot))])


def enthalpy_equations(snapshot: Snapshot) -> pd.DataFrame:
    """The published equations for the enthalpy of solvation, and those that are fitted here. All are in kJ/mol."""
    equations = enthalpies_of(snapshot).equations if ENTHALPIES.name in snapshot else {}
    known = set(snapshot.records.phases.key)
    fitted = [
        System(key, AIR, each) for key, each in equations.items() if each.origin is Origin.CALIBRATED and key in known
    ]
    # A fitted equation has all seven terms, whatever its form says.
    own = _with_pairs(snapshot, fitted, []).assign(
        form="", e=[round(each.equation.coefficients[0], 6) for each in fitted]
    )
    return _in_order([_literature(snapshot, "enthalpy_equations"), own]).assign(property=H_SOLVATION)


def _in_order(parts: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    return table[list(dict.fromkeys([*_ORDER, *table.columns]))].astype({"id": "Int64", "n": "Int64", "level": "Int64"})


def _literature(snapshot: Snapshot, table: str) -> pd.DataFrame:
    records = snapshot.records
    rows = records[table].rename(columns={"temperature": "temperature_k"})
    parts = [
        rows[["id", "name", *_EQUATION, "split"]].assign(origin=str(Origin.LITERATURE)),
        pair_columns(phases(records), rows.solvent_id, rows.against_id),
        reference_columns(records, rows.reference_id),
        source_columns(records, rows),
    ]
    return pd.concat(parts, axis=1)


def _fitted(predictor: Predictor) -> pd.DataFrame:
    snapshot, liquids = predictor.snapshot, liquid_phases(predictor)
    calibrated = snapshot.model(SYSTEMS.name, Systems).calibrated if SYSTEMS.name in snapshot else ()
    routes = predictor.routes(liquids, predictor.phases.air)
    estimated = [route.legs[0].system for route in routes if route.is_estimated and route.legs[0].system.against == AIR]
    return _with_pairs(snapshot, [*calibrated, *estimated], liquids)


def _with_pairs(snapshot: Snapshot, fitted: Sequence[System], liquids: Sequence[Phase]) -> pd.DataFrame:
    solvents, against = (pd.Series([getattr(each, end) for each in fitted]) for end in ("solvent", "against"))
    pairs = pair_columns(_by_key(snapshot, liquids), solvents, against)
    return pd.concat([_equations(fitted), pairs], axis=1).assign(source="partdb", credit=FITTED_CREDIT)


def _by_key(snapshot: Snapshot, liquids: Sequence[Phase]) -> pd.DataFrame:
    """The table of `phases`, by key, with the solutes that are liquids too."""
    records = snapshot.records
    cas = records["solutes"].set_index("id").cas.to_dict()
    others = {
        phase.key: [phase.name, phase.kind, "no", phase.compound.structure.smiles, cas[phase.compound.record_id], "no"]
        for phase in liquids
        if phase.compound and not phase.record_id and phase.compound.record_id
    }
    on_record = phases(records).set_axis(records.phases.key)
    table = pd.concat([on_record, pd.DataFrame.from_dict(others, "index", "str", list(on_record.columns))])
    return table[~table.index.duplicated()]


def _equations(fitted: Sequence[System]) -> pd.DataFrame:
    equations = [system.equation for system in fitted]
    coefficients = [np.where(each.form.terms, each.coefficients.round(6) + 0.0, np.nan) for each in equations]
    return pd.DataFrame(coefficients, columns=list(COEFFICIENTS), dtype=float).assign(
        origin=pd.array([str(each.origin) for each in equations], "str"),
        form=pd.array([str(each.form) for each in equations], "str"),
        covariance=pd.array([json.dumps((each.covariance.round(8) + 0.0).tolist()) for each in equations], "str"),
        n=np.array([each.n for each in equations], float),
        rmse=np.round([each.rmse for each in equations], 6),
        temperature_k=np.array([each.temperature for each in equations], float),
        level=np.array([each.level for each in equations], float),
    )

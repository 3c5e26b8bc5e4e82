"""Plots of measured values against what the equations and models make of them. Each point leads to its record."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from django.utils.safestring import SafeString

from curation.domain.abraham import DESCRIPTORS
from partdb.web.visits import Visit
from predictions.lfer.equations import MODELLED, design_matrix
from predictions.live import OPEN_SNAPSHOTS
from predictions.methods.systems import calibration_rows
from predictions.plots import Guide, Points, plot
from predictions.predictor.predictor import Predictor
from predictions.snapshots.parts import SnapshotError


@lru_cache(maxsize=OPEN_SNAPSHOTS)
def fitted_ratios(predictor: Predictor) -> pd.DataFrame:
    """Each log K against air or water whose solute has measured descriptors, beside its equation's value.

    Columns: id, solute_id, solvent_id, against_id, value, fitted.
    """
    rows, phases = calibration_rows(predictor.records), predictor.phases
    factors, fitted = design_matrix(rows[list(DESCRIPTORS)].to_numpy()), np.full(len(rows), np.nan)
    for (against, kelvin), group in rows.groupby(["against", "temperature"]):
        members = group.groupby("solvent").groups
        solvents = [phase for key in members if (phase := phases.with_key(key))]
        for route in predictor.exact_routes(solvents, phases.with_key(against) or phases.air):
            if route.legs and abs((route.temperature or kelvin) - kelvin) < 1:
                places, read = members[route.solvent.key], route.coefficients != 0
                fitted[places] = factors[places][:, read] @ route.coefficients[read]
    ids = {phase.key: key for key, phase in phases.on_record.items()}
    rows = rows.assign(solvent_id=rows.solvent.map(ids), against_id=rows.against.map(ids), fitted=fitted)
    return rows[["id", "solute_id", "solvent_id", "against_id", "value", "fitted"]].dropna()


def calibration_plots(visit: Visit, rows: pd.DataFrame, by_solvent: bool = False) -> list[SafeString]:
    """A parity plot and a residual plot of some of the `fitted_ratios`."""
    if rows.empty:
        return []
    parity, residuals = [], []
    for against, group in rows.groupby("against_id"):
        values, fitted, name = group.value.to_numpy(), group.fitted.to_numpy(), visit.lookup.phases[against].name
        if by_solvent:
            names = [visit.lookup.phases[key].name for key in group.solvent_id.tolist()]
        else:
            names = visit.lookup.solute_names(group.solute_id.to_numpy())
        labels = [f"{each}: measured {value:.2f}" for each, value in zip(names, values.tolist(), strict=True)]
        links = [visit.record_link("measurement", key) for key in group.id.tolist()]
        parity.append(Points(fitted, values, f"against {name}", labels, links))
        residuals.append(replace(parity[-1], y=values - fitted))
    across = "log K by the equation"
    return [
        plot(parity, title="Measured against calculated log K", x_label=across, y_label="measured log K", parity=True),
        plot(residuals, title="Residuals", x_label=across, y_label="measured − calculated", guides=[Guide()]),
    ]


def descriptor_plot(visit: Visit, name: str) -> SafeString | None:
    """Each solute's measured descriptor against the default model's estimate when fitted without it."""
    from predictions.methods.best.descriptors import DESCRIPTORS as RECIPE

    try:
        left_out = visit.snapshot.model(RECIPE.name, RECIPE.model).left_out
    except SnapshotError:
        return None
    sets = visit.snapshot.records.descriptors
    estimates = pd.Series(left_out.values[:, MODELLED.index(name)], left_out.forms).reindex(sets.form)
    ids = sets.solute_id.tolist()
    points = Points(
        estimates, sets[name], "", visit.lookup.solute_names(ids), [visit.record_link("solute", key) for key in ids]
    )
    title = f"Measured against estimated {name}"
    return plot(
        [points], title=title, x_label=f"{name} estimated without the solute", y_label=f"measured {name}", parity=True
    )

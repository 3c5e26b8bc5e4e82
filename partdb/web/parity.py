"""Plots of measured values against what the equations and models make of them. Each point leads to its record."""

from dataclasses import replace

import pandas as pd
from django.utils.safestring import SafeString

from partdb.web.context import SnapshotContext
from predictions.reports.plots import Guide, Points, plot
from predictions.science.lfer.equations import MODELLED
from predictions.snapshots.parts import SnapshotError


def calibration_plots(context: SnapshotContext, rows: pd.DataFrame, by_solvent: bool = False) -> list[SafeString]:
    """A parity plot and a residual plot of some of the `fitted_ratios`."""
    if rows.empty:
        return []
    parity, residuals = [], []
    for against, group in rows.groupby("against_id"):
        values, fitted, name = group.value.to_numpy(), group.fitted.to_numpy(), context.lookup.phases[against].name
        if by_solvent:
            names = [context.lookup.phases[key].name for key in group.solvent_id.tolist()]
        else:
            names = context.lookup.solute_names(group.solute_id.to_numpy())
        labels = [f"{each}: measured {value:.2f}" for each, value in zip(names, values.tolist(), strict=True)]
        links = [context.record_link("measurement", key) for key in group.id.tolist()]
        parity.append(Points(fitted, values, f"against {name}", labels, links))
        residuals.append(replace(parity[-1], y=values - fitted))
    across = "log K by the equation"
    return [
        plot(parity, title="Measured against calculated log K", x_label=across, y_label="measured log K", parity=True),
        plot(residuals, title="Residuals", x_label=across, y_label="measured − calculated", guides=[Guide()]),
    ]


def descriptor_plot(context: SnapshotContext, name: str) -> SafeString | None:
    """Each solute's measured descriptor against the default model's estimate when fitted without it."""
    from predictions.methods.best.descriptors import DESCRIPTOR_RECIPE

    try:
        left_out = context.snapshot.model(DESCRIPTOR_RECIPE.name, DESCRIPTOR_RECIPE.model).left_out
    except SnapshotError:
        return None
    sets = context.snapshot.records.descriptors
    estimates = pd.Series(left_out.values[:, MODELLED.index(name)], left_out.forms).reindex(sets.form)
    ids = sets.solute_id.tolist()
    points = Points(
        estimates, sets[name], "", context.lookup.solute_names(ids), [context.record_link("solute", key) for key in ids]
    )
    title = f"Measured against estimated {name}"
    return plot(
        [points], title=title, x_label=f"{name} estimated without the solute", y_label=f"measured {name}", parity=True
    )

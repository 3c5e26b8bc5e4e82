"""The recipe of the enthalpy equations, from series of log K, measured enthalpies and published equations."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from curation.domain.abraham import COEFFICIENTS, DESCRIPTORS
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.directions import towards
from curation.domain.phases import AIR, WATER
from curation.domain.quantities import BUILT_IN_QUANTITIES, H_SOLVATION, H_VAPORISATION, LOG_VP
from curation.domain.records import Records, at_temperature
from predictions.methods.evidence.verdicts import UNDISPUTED
from predictions.methods.systems import SYSTEMS, Systems, at_any_temperature, published_system
from predictions.science.estimator import FitResult
from predictions.science.lfer.cycles import net_coefficients
from predictions.science.lfer.equations import Equation
from predictions.science.temperature import series
from predictions.science.temperature.enthalpies import SCATTER, Enthalpies
from predictions.science.temperature.fitting import Measured, fit_phase, fit_rule, fit_vaporisation, fit_water
from predictions.snapshots.recipes import Recipe, Rows, Sieve
from predictions.snapshots.snapshot import BORROWED, Snapshot

LARGEST_ERROR = 10.0
"""kJ/mol. A series whose slope is less sure is left out."""
PUBLISHED_RMSE = 3.0
"""For a pinned equation that states none."""
COLUMNS = list(DESCRIPTORS)


def measured_enthalpies(records: Records) -> pd.DataFrame:
    """Return the enthalpies of transfer at 25 °C: the slope of each publication's series, and those on record.

    The columns are form, solvent, against, enthalpy, precision and the solute's measured descriptors.
    """
    sets = records.complete_descriptors.dropna(subset="E")[["solute_id", "form", *COLUMNS]]
    ratios = towards(records.partition_ratios, (AIR, WATER)).rename(columns={"temperature": "kelvin"})
    by = ["solute_id", "solvent", "against", "reference_id"]
    ratios = ratios[ratios.against.isin([AIR, WATER]) & (ratios.groupby(by).kelvin.transform("nunique") > 1)]
    slopes = series.lines(ratios.merge(sets, on="solute_id"), by).reset_index()
    plain = records.plain_measurements
    direct = records.with_phase_keys(
        plain[(plain.property == H_SOLVATION) & at_temperature(plain, STANDARD_TEMPERATURE)]
    )
    errors = direct.uncertainty.where(direct.uncertainty > 0, BUILT_IN_QUANTITIES[H_SOLVATION].assumed_error)
    direct = direct.assign(enthalpy=direct.value, precision=errors**-2, against=AIR).dropna(subset="solvent")
    rows = pd.concat([each[[*by[:3], "enthalpy", "precision"]] for each in (slopes, direct)])
    return rows[rows.precision > LARGEST_ERROR**-2].merge(sets, on="solute_id").drop(columns="solute_id")


def _rows(records: Records) -> Rows:
    pressures = records.property_values(LOG_VP)
    liquids = {
        "log_vp": pressures[pressures.state == "liquid"].groupby("solute_id").value.median(),
        "enthalpy": records.property_values(H_VAPORISATION).groupby("solute_id").value.median(),
    }
    published = records.with_phase_keys(records["enthalpy_equations"])
    return {
        "enthalpies": measured_enthalpies(records),
        "published": published[
            [
                "id",
                "name",
                "form",
                *COEFFICIENTS,
                "covariance",
                "n",
                "rmse",
                "temperature",
                "pinned",
                "solvent",
                "against",
            ]
        ],
        "liquids": records.complete_descriptors.set_index("solute_id")[COLUMNS]
        .assign(**liquids)
        .dropna()
        .reset_index(drop=True),
    }


def _fit(systems: str, rows: Rows, upstream: Mapping[str, Any]) -> FitResult[Enthalpies]:
    known: list[Systems] = [upstream[name] for name in (systems, BORROWED + SYSTEMS.name) if name in upstream]
    tree, table, published = (
        at_any_temperature(each for some in known for each in some.systems),
        rows["enthalpies"],
        rows["published"],
    )
    equations = {row.Index: published_system(row).equation for row in published.itertuples()}

    def measured(phase: str, water: Equation | None) -> Measured:
        own, legs = table[table.solvent == phase], tree.path(phase, AIR)
        descriptors, values, variances = own[COLUMNS].to_numpy(), own.enthalpy.to_numpy(), 1 / own.precision.to_numpy()
        if water:
            in_water = (own.against == WATER).to_numpy()
            values = values + in_water * water.log_k(descriptors)
            variances = variances + in_water * water.variance(descriptors)
        others = [equations[row] for row in published.index[published.solvent == phase]]
        return Measured(net_coefficients(legs) if legs else None, descriptors, values, variances, others)

    pinned = {row.solvent: _as_pinned(equations[row.Index]) for row in published[published.pinned].itertuples()}
    water = pinned.get(WATER) or fit_water(measured(WATER, None))
    phases = {phase: measured(phase, water) for phase in sorted({*table.solvent, *published.solvent} - {WATER})}
    liquids = rows["liquids"]
    vaporisation = fit_vaporisation(liquids[COLUMNS].to_numpy(), liquids.log_vp.to_numpy(), liquids.enthalpy.to_numpy())
    by_rule = Enthalpies({WATER: water}, fit_rule(phases), vaporisation)
    own = {phase: fit_phase(each, by_rule.by_rule(phase, each.to_air)) for phase, each in phases.items()}
    model = Enthalpies({WATER: water, **own, **pinned}, by_rule.rule, vaporisation)
    figures = {
        "n": len(table),
        "phases": len(model.equations),
        "published": len(published),
        "n_vaporisation": len(liquids),
    }
    if with_equation := {
        phase: each for phase, each in phases.items() if each.to_air is not None and len(each.enthalpies)
    }:
        for name, equation_of in {"fitted": model.of, "by_rule": by_rule.by_rule}.items():
            misses = [
                equation_of(phase, each.to_air).log_k(each.descriptors) - each.enthalpies
                for phase, each in with_equation.items()
            ]
            figures[f"mae_{name}"] = np.abs(np.concatenate(misses)).mean()
    return FitResult(model, figures)


def _as_pinned(equation: Equation) -> Equation:
    return replace(equation, rmse=PUBLISHED_RMSE if np.isnan(equation.rmse) else max(equation.rmse, SCATTER))


def enthalpy_recipe(name: str, systems: str, sieve: Sieve | None) -> Recipe[Enthalpies]:
    """`systems` names the equations for log K that the rule is learnt from."""
    optional = (BORROWED + SYSTEMS.name,)
    return Recipe(name, Enthalpies, _rows, partial(_fit, systems), {"revision": 1}, (systems,), optional, sieve=sieve)


ENTHALPIES = enthalpy_recipe("enthalpies", SYSTEMS.name, UNDISPUTED)


def enthalpies_of(snapshot: Snapshot) -> Enthalpies:
    """Return the snapshot's enthalpy equations. One that has none goes by the defaults."""
    return snapshot.model(ENTHALPIES.name, Enthalpies) if ENTHALPIES.name in snapshot else Enthalpies()

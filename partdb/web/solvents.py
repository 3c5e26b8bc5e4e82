"""The pages of solvents and other phases, and of systems: pairs of phases, with their equations."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
from django.http import Http404, HttpResponse

from curation.domain.abraham import COEFFICIENTS
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.phases import AIR
from curation.models import Solvent, SystemParameters
from partdb.web.context import SnapshotContext, page
from partdb.web.evidence import steps_of
from partdb.web.history import history
from partdb.web.lookup import Named
from partdb.web.parity import calibration_plots
from partdb.web.records import measurement_table
from predictions.calculators.results import Interval
from predictions.methods.systems import published_system
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.reports.parity import fitted_ratios
from predictions.science.lfer.equations import Equation
from predictions.science.lfer.shared_errors import summed_covariance


@dataclass(frozen=True)
class EquationRow:
    """An equation for log K(solvent/against), on record or as the predictor puts it together."""

    solvent: Named
    against: Named
    coefficients: list[Interval | None]
    """None for a term that it lacks."""
    origin: str
    temperature: float | None
    n: int | None = None
    rmse: float | None = None
    reference: Named | None = None
    name: str = ""
    """What to type, as the solvent, to ask for this very equation."""
    level: int = 0


@page
def solvent(context: SnapshotContext, key: int) -> HttpResponse:
    lookup, predictor = context.lookup, context.predictor()
    record, phase = lookup.get("solvents", key), predictor.phases.on_record[key]
    others = [other for other in (predictor.phases.air, predictor.phases.water) if other.record_id not in (None, key)]
    routes = [route for other in others if (route := predictor.exact_routes([phase], other)[0]).legs]
    measured = lookup.where("measurements", solvent_id=key, against_id=key)
    published, fitted = lookup.where("systems", solvent_id=key), fitted_ratios(predictor)
    twins = [each for each in lookup.where("solvents", compound_id=record.compound_id).tolist() if each != key]
    return context.render(
        "solvent",
        record=record,
        name=lookup.phases[key].name,
        phase=phase,
        smiles=phase.compound.structure.smiles
        if phase.compound
        else record.cation and f"{record.cation}.{record.anion}",
        synonyms=record.synonyms.splitlines(),
        twins=[lookup.phases[each] for each in twins] if record.compound_id else [],
        used=[_used(context, route) for route in routes],
        uncalibrated=predictor.why_uncalibrated(phase, predictor.phases.air, STANDARD_TEMPERATURE if routes else None),
        notes=list(dict.fromkeys(note for route in routes for note in route.notes)),
        published=_published(context, predictor, published),
        enthalpies=_enthalpies(context, predictor, key, routes),
        coefficients=COEFFICIENTS,
        plots=calibration_plots(context, fitted[fitted.solvent_id == key]),
        sources=lookup.sources(solvents=[key], measurements=measured, systems=published),
        history=history(context, {Solvent: [key]}),
        **measurement_table(context, lookup.by_solute_name("measurements", measured)),
    )


@page
def system(context: SnapshotContext, solvent: int, against: int) -> HttpResponse:
    lookup, predictor = context.lookup, context.predictor()
    phases = predictor.phases.on_record
    if solvent == against or solvent not in phases or against not in phases:
        raise Http404
    (route,) = predictor.exact_routes([phases[solvent]], phases[against])
    measured, published = (
        reduce(np.intersect1d, (lookup.where(table, solvent_id=end, against_id=end) for end in (solvent, against)))
        for table in ("measurements", "systems")
    )
    fitted = fitted_ratios(predictor)
    # A dry liquid's equation against air is calibrated on its values against water too.
    is_pooled = route.against.key == AIR and route.solvent.can_be_wet and not route.wet
    fitted = fitted[fitted.solvent_id == solvent if is_pooled else fitted.id.isin(measured)]
    steps = steps_of(context, predictor, route)
    return context.render(
        "system",
        solvent=lookup.phases[solvent],
        against=lookup.phases[against],
        route=route,
        steps=steps,
        used=[_used(context, route)] if route.legs else [],
        notes=route.notes,
        published=_published(context, predictor, published),
        coefficients=COEFFICIENTS,
        plots=calibration_plots(context, fitted),
        plotted=len(fitted),
        scatter=float(np.sqrt(np.mean((fitted.value - fitted.fitted) ** 2))) if len(fitted) else None,
        sources=lookup.sources(measurements=measured, systems=published),
        history=history(context, {SystemParameters: published.tolist()}),
        **measurement_table(context, lookup.by_solute_name("measurements", measured)),
    )


def _used(context: SnapshotContext, route: Route) -> EquationRow:
    solvent, against = (context.lookup.phases[phase.record_id or 0] for phase in (route.solvent, route.against))
    equations = [leg.system.equation for leg in route.all_legs]
    terms = np.any([*(equation.form.terms for equation in equations), route.coefficients != 0], axis=0)
    coefficients = _intervals(route.coefficients, summed_covariance(route.all_legs), terms)
    origin, level = "estimated" if route.is_estimated else "derived", route.level
    row = EquationRow(solvent, against, coefficients, origin, route.temperature, level=level)
    own, *others = equations
    return row if others else replace(row, origin=own.origin, n=own.n, rmse=own.rmse)


def _published(context: SnapshotContext, predictor: Predictor, ids: np.ndarray) -> list[EquationRow]:
    lookup, rows = context.lookup, []
    equations: dict[int, Equation] = {system.record_id: system.equation for system in predictor.systems}
    for row in lookup.rows("systems", ids).itertuples():
        if equation := equations.get(row.id):
            rows.append(
                EquationRow(
                    lookup.phases[row.solvent_id],
                    lookup.phases[row.against_id],
                    _intervals(equation.coefficients, equation.covariance, equation.form.terms),
                    equation.origin,
                    equation.temperature,
                    equation.n,
                    row.rmse if pd.notna(row.rmse) else None,
                    lookup.references[row.reference_id],
                    row.name,
                )
            )
    return rows


def _enthalpies(context: SnapshotContext, predictor: Predictor, key: int, routes: list[Route]) -> list[EquationRow]:
    """The phase's equation for the enthalpy of solvation as partdb uses it, and then the published ones."""
    lookup, phase, air = context.lookup, predictor.phases.on_record[key], predictor.phases.air.record_id
    if not air or key == air or not routes:
        return []
    ends, own = (
        (lookup.phases[key], lookup.phases[air]),
        predictor.reconciler.finder.enthalpy(phase.key, routes[0].legs),
    )
    used = _intervals(own.coefficients, own.covariance, own.coefficients != 0)
    rows = [EquationRow(*ends, used, own.origin, STANDARD_TEMPERATURE, own.n, own.rmse)]
    published = predictor.records.with_phase_keys(
        lookup.rows("enthalpy_equations", lookup.where("enthalpy_equations", solvent_id=key))
    )
    for row in published.itertuples():
        each = published_system(row).equation
        coefficients, rmse = (
            _intervals(each.coefficients, each.covariance, each.form.terms),
            row.rmse if pd.notna(row.rmse) else None,
        )
        rows.append(
            EquationRow(
                *ends, coefficients, each.origin, each.temperature, each.n, rmse, lookup.references[row.reference_id]
            )
        )
    return rows


def _intervals(values: np.ndarray, covariance: np.ndarray, terms: np.ndarray) -> list[Interval | None]:
    errors = np.sqrt(np.diag(covariance))
    return [Interval.about(*pair) if has else None for *pair, has in zip(values, errors, terms, strict=True)]

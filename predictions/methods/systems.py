"""The equations of a snapshot: those calibrated from its measurements, and the published ones on record."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from curation.domain.abraham import COEFFICIENTS, DESCRIPTORS, EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature, temperature_groups
from curation.domain.directions import between, towards
from curation.domain.phases import AIR, LIQUID_KINDS, WATER
from curation.domain.records import Records, at_temperature
from predictions.methods.equation_changes import wrecked_equations
from predictions.methods.evidence.verdicts import UNDISPUTED
from predictions.science.estimator import FitResult
from predictions.science.lfer.calibration import MIN_SOLUTES, OUTLIER_RESIDUAL, CannotCalibrate, calibrate
from predictions.science.lfer.cycles import PhaseTree, System
from predictions.science.lfer.equations import Equation, Origin
from predictions.science.temperature import series
from predictions.snapshots.guards import CLEARLY_WORSE, Figures, Guard
from predictions.snapshots.recipes import Recipe, Rows

ASSUMED_RMSE = 0.45
"""For a published equation with no stated RMSE and no measurements to check it against: about what the published
equations for wet octanol and air/water score on outside data (0.30 and 0.63)."""
COLUMNS = list(DESCRIPTORS)
MOSTLY = 0.9
"""An equation in E is tried if this share of the rows' solutes have one."""
MOST_CARRYING_ERROR = 0.2
"""Log units. A series that is less sure than this of its value at 25 °C calibrates nothing."""
STEADY_MEDIAN = 15
"""With fewer equations, a change to one of them can move the median RMSE far."""


@dataclass(frozen=True)
class Uncalibrated:
    """Two phases, by key, whose measurements at one temperature (K) do not determine an equation."""

    solvent: str
    against: str
    temperature: float
    reason: str


@dataclass(frozen=True)
class Systems:
    """Most preferred first: equations that a curator pinned, then calibrated ones, then other published ones."""

    systems: tuple[System, ...]
    uncalibrated: tuple[Uncalibrated, ...] = ()

    @property
    def calibrated(self) -> tuple[System, ...]:
        return tuple(system for system in self.systems if system.equation.origin is Origin.CALIBRATED)


def calibration_rows(records: Records) -> pd.DataFrame:
    """Each measured log K against air or water whose solute has measured S, A, B and L.

    Columns: id (of the measurement), solute_id, form, solvent, against (phase keys), temperature, value, the solute's
    descriptors, `in_liquid`, and `pooled`: whether the row counts towards the solvent's equation against air. That
    holds for a dry liquid at 25 °C, through the cycle with water/air if it was measured against water. A solute's
    series in a pure organic liquid against air gives one row at 25 °C, with the id of its nearest point.
    """
    phases, sets = records.phases, records.complete_descriptors.set_index("solute_id")[COLUMNS]
    rows = towards(records.partition_ratios, (AIR, WATER))
    rows = rows[rows.against.isin([AIR, WATER])]
    rows = rows[["id", "solute_id", "form", "solvent", "against"]].assign(
        temperature=temperature_groups(rows.temperature), value=rows.value, kelvin=rows.temperature
    )
    rows = _brought_to_25(rows.join(sets, on="solute_id", how="inner"), set(phases.form[phases.key == phases.form]))
    dry = phases.key[phases.kind.isin(LIQUID_KINDS) & ~phases.wet]
    rows["pooled"] = (rows.temperature == STANDARD_TEMPERATURE) & rows.solvent.isin(dry)
    rows["in_liquid"] = rows.solvent.isin(phases.key[phases.kind.isin(LIQUID_KINDS)])
    return rows.drop(columns="kelvin").reset_index(drop=True)


def _brought_to_25(rows: pd.DataFrame, pure_liquids: set[str]) -> pd.DataFrame:
    """A pure liquid has one equation against air. Its other temperatures count where a solute has no value at 25 °C."""
    is_elsewhere = rows.solvent.isin(pure_liquids) & (rows.against == AIR) & (rows.temperature != STANDARD_TEMPERATURE)
    stay, pair = rows[~is_elsewhere], ["solute_id", "solvent"]
    known = pd.MultiIndex.from_frame(stay[pair][stay.temperature == STANDARD_TEMPERATURE])
    others = rows[is_elsewhere & (rows.solvent != WATER) & ~pd.MultiIndex.from_frame(rows[pair]).isin(known)]
    if others.empty:
        return stay
    values, errors = series.at_25(series.lines(others, pair))
    nearest = others.sort_values("kelvin", key=lambda each: (each - STANDARD_TEMPERATURE).abs(), kind="stable")
    nearest = nearest.drop_duplicates(pair).drop(columns="value").assign(temperature=STANDARD_TEMPERATURE)
    return pd.concat([stay, nearest.join(values[errors <= MOST_CARRYING_ERROR].rename("value"), on=pair, how="inner")])


def through_cycle(rows: pd.DataFrame, water: Equation | None) -> pd.DataFrame:
    """Calibration rows, with the pooled ones against water shifted to air by the `water`/air equation."""
    shifted = rows.pooled & (rows.against == WATER)
    if water is None:
        return rows.assign(pooled=rows.pooled & ~shifted)
    shift = water.log_k(rows[COLUMNS].fillna(0).to_numpy())
    return rows.assign(value=rows.value + shift * shifted, against=rows.against.mask(shifted, AIR))


def _rows(records: Records) -> Rows:
    phases, systems = records.phases, records["systems"]
    own = records.descriptors.drop_duplicates("form").set_index("form")[COLUMNS]
    return {
        "ratios": calibration_rows(records).drop(columns=["id", "solute_id"]),
        "solvents": own[own.index.isin(phases.form)].sort_index(),
        "published": systems[["id", "name", "form", *COEFFICIENTS, "covariance", "n", "rmse", "temperature", "pinned"]]
        .assign(
            solvent=phases.key.reindex(systems.solvent_id).array, against=phases.key.reindex(systems.against_id).array
        )
        .sort_values(["n", "id"], ascending=[False, True]),
    }


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[Systems]:
    ratios, published = rows["ratios"], rows["published"]
    literature = [_checked(published_system(row), ratios) for row in published.itertuples()]
    pinned = [system for system, is_pinned in zip(literature, published.pinned, strict=True) if is_pinned]
    others = [system for system, is_pinned in zip(literature, published.pinned, strict=True) if not is_pinned]

    is_water = ratios.solvent == WATER
    of_water, water_gaps = _calibrations(ratios[is_water], rows["solvents"])
    water = water_equation([*pinned, *of_water, *others])
    of_others, gaps = _calibrations(through_cycle(ratios[~is_water], water), rows["solvents"])
    calibrated = [*of_water, *of_others]
    errors = [system.equation.rmse for system in calibrated]
    figures = {"calibrated": len(errors), "median_rmse": float(np.median(errors))} if errors else {}
    return FitResult(Systems((*pinned, *calibrated, *others), (*water_gaps, *gaps)), figures)


def water_equation(systems: list[System] | tuple[System, ...]) -> Equation | None:
    """The first equation for water/air at 25 °C, in either direction, as log K(water/air)."""
    for system in systems:
        equation = system.equation
        if {system.solvent, system.against} == {WATER, AIR} and covers(equation, STANDARD_TEMPERATURE):
            return equation if system.solvent == WATER else replace(equation, coefficients=-equation.coefficients)
    return None


def at_any_temperature(systems: Iterable[System]) -> PhaseTree:
    """Return one tree for every temperature. An equation that holds at another than 25 °C joins only what is left."""
    return PhaseTree(
        sorted(
            systems,
            key=lambda each: bool(each.equation.temperature) and not covers(each.equation, STANDARD_TEMPERATURE),
        )
    )


def covers(equation: Equation, temperature: float) -> bool:
    return equation.temperature is not None and is_same_temperature(equation.temperature, temperature)


def _calibrations(ratios: pd.DataFrame, solvents: pd.DataFrame) -> tuple[list[System], list[Uncalibrated]]:
    """Return the equation of each pair of phases and temperature, or why it has none, the best supported first."""
    calibrated, uncalibrated = [], []
    descriptors, values = ratios[COLUMNS].to_numpy(), ratios.value.to_numpy()
    labels = ratios.form.factorize()[0]
    groups = ratios.groupby(["solvent", "against", "temperature"]).indices
    for (solvent, against, temperature), members in sorted(groups.items(), key=lambda group: -len(group[1])):
        own = solvents.loc[solvent].to_numpy() if against == AIR and solvent in solvents.index else None
        try:
            rows = descriptors[members], values[members], labels[members]
            equation = calibrate(*rows, solvent=own, temperature=float(temperature)).equation
            with_e = members[np.isfinite(descriptors[members, 0])]
            if not ratios.in_liquid.iloc[members[0]] and len(with_e) >= MOSTLY * len(members):
                rows = descriptors[with_e], values[with_e], labels[with_e]
                with suppress(CannotCalibrate):
                    other = calibrate(*rows, form=EquationType.CONDENSED, temperature=float(temperature)).equation
                    equation = _closer_fit(equation, other, *rows[:2])
        except CannotCalibrate as error:
            uncalibrated.append(Uncalibrated(solvent, against, float(temperature), str(error)))
        else:
            calibrated.append(System(solvent, against, equation))
    return calibrated, uncalibrated


def _closer_fit(one: Equation, other: Equation, descriptors: np.ndarray, values: np.ndarray) -> Equation:
    """Of a sorbent's or a tissue's equations of two types, take the one that fits better, and widen it by their gap.

    E, V and L go together in the compounds that such phases are measured with, so the two types fit almost alike. They
    part for siloxanes and fluorinated compounds, and there neither is to be trusted.
    """
    # Each has left out other rows, so their own RMSE cannot be compared.
    closer = min(one, other, key=lambda each: np.abs(each.log_k(descriptors) - values).mean())
    gap = one.coefficients - other.coefficients
    return replace(closer, covariance=closer.covariance + np.outer(gap, gap))


def published_system(row: Any) -> System:
    stated = np.array(json.loads(row.covariance or "null") or np.zeros(len(COEFFICIENTS)), dtype=float)
    equation = Equation(
        coefficients=np.nan_to_num([getattr(row, name) for name in COEFFICIENTS]),
        covariance=np.nan_to_num(np.diag(stated**2) if stated.ndim == 1 else stated),
        rmse=float(row.rmse),
        origin=Origin.LITERATURE,
        form=EquationType(row.form),
        n=None if np.isnan(row.n) else int(row.n),
        temperature=None if np.isnan(row.temperature) else float(row.temperature),
    )
    return System(row.solvent, row.against, equation, int(row.id), row.name)


def _checked(system: System, ratios: pd.DataFrame) -> System:
    """The published system, with an RMSE no better than it scores on the measurements on record."""
    equation = system.equation
    rows = between(ratios, system.solvent, system.against)
    rows = rows[at_temperature(rows, equation.temperature or STANDARD_TEMPERATURE)]
    rows = rows.dropna(subset=list(equation.form.value))
    if rows.form.nunique() >= MIN_SOLUTES:
        misses = equation.log_k(rows[COLUMNS].fillna(0).to_numpy()) - rows.value.to_numpy()
        equation = replace(equation, rmse=float(np.fmax(equation.rmse, np.sqrt(np.mean(misses**2)))))
    elif np.isnan(equation.rmse):
        note = f"The equation's source states no error here, so an RMSE of {ASSUMED_RMSE} is assumed."
        equation = replace(equation, rmse=ASSUMED_RMSE, notes=(note,))
    return replace(system, equation=equation)


def _is_of_the_same_many_equations(live: Figures, new: Figures) -> bool:
    return live["calibrated"] == new["calibrated"] >= STEADY_MEDIAN


SYSTEMS = Recipe(
    "systems",
    Systems,
    _rows,
    _fit,
    settings={"revision": 5, "min_solutes": MIN_SOLUTES, "outlier_residual": OUTLIER_RESIDUAL},
    sieve=UNDISPUTED,
    guards=(Guard("median_rmse", CLEARLY_WORSE, _is_of_the_same_many_equations),),
    regressions=lambda live, new, records: wrecked_equations(live.systems, new.systems, records),
)


def recipes(records: Records) -> list[Recipe]:
    return [SYSTEMS]

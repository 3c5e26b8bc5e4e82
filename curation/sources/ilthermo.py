"""Activity coefficients at infinite dilution in ionic liquids, as log K(liquid/air) at 25 °C.

A series is one publication's points for one solute in one liquid. Each gives one value, marked as derived, and its
slope gives the enthalpy of solvation.
"""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

from curation.chemistry.structures import standardise
from curation.domain import handbooks
from curation.domain.conditions import GAS_CONSTANT, STANDARD_TEMPERATURE
from curation.domain.entries import (
    AIR,
    CompoundEntry,
    MeasurementEntry,
    PhaseEntry,
    Publication,
    Refused,
    Row,
    ionic_liquid,
)
from curation.domain.origins import ValueOrigin
from curation.domain.quantities import H_SOLVATION
from curation.domain.units import PARTITIONING, ConversionInputs, derivation_from_activity, parse_unit
from curation.sources.molar_volumes import MolarVolume, molar_volumes
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

MAX_EXTRAPOLATION = 40.0
"""Kelvin, from 25 °C to the nearest point."""
MAX_ERROR = 0.15
"""Log units: the largest standard error of γ at 25 °C, and the largest scatter about the line."""
LEAST_SPAN = 15.0
"""Kelvin. A shorter series gives no enthalpy."""
CONFLICT = 0.3
"""Log units between a series and the median of the publications on that solute and liquid."""


@dataclass
class _Series:
    label: str
    liquid: str
    liquid_name: str
    solute: CompoundEntry
    reference: str
    points: set[tuple[float, float]] = field(default_factory=set)
    """Temperature and γ."""


class Unusable(Exception):
    """A series gives no value. The message says why."""


def read(grouped: Path, single: Path, densities: Path) -> Iterator[Row]:
    series = _series(grouped, single)
    volumes = molar_volumes({each.liquid: each.liquid_name for each in series}, densities)
    phase, pressure = cache(ionic_liquid), cache(_vapour_pressure)
    pairs: dict[tuple[PhaseEntry, CompoundEntry], list[tuple[_Series, MeasurementEntry]]] = defaultdict(list)
    for each in series:
        liquid = phase(each.liquid, each.liquid_name)
        try:
            measured = _measured(each, liquid, volumes.get(each.liquid), pressure(each.solute.entered))
        except Unusable as reason:
            yield Row(each.label, Refused(str(reason)))
        else:
            pairs[liquid, each.solute].append((each, measured))
    for rivals in pairs.values():
        middle = median(measured.value for _, measured in rivals)
        for each, measured in rivals:
            # Of two that conflict, neither can be preferred, and both are then this far from their middle.
            if abs(measured.value - middle) > CONFLICT:
                note = f"It conflicts with other publications: the median of all {len(rivals)} is {middle:.2f}."
                outlier = replace(measured, outlier=True, derivation=f"{measured.derivation} {note}")
                yield Row(each.label, outlier, note)
            else:
                yield Row(each.label, measured)
                if enthalpy := _enthalpy(each, measured):
                    yield Row(f"{each.label}, slope", enthalpy)


def _series(grouped: Path, single: Path) -> list[_Series]:
    """One file has a row for each point. The other has a row for each pair, with a list in every cell."""
    columns = ("SMILES_IL", "IL_name", "SMILES_solute", "solute_name", "ref", "temperature", "gamma")
    points = [
        (f"{grouped.name}, {label.lower()}", point)
        for label, row in csv_rows(grouped)
        for point in zip(*(ast.literal_eval(row[column]) for column in columns), strict=True)
    ]
    points += [(f"{single.name}, {label.lower()}", tuple(map(row.get, columns))) for label, row in csv_rows(single)]
    series: dict[tuple[str, str, str], _Series] = {}
    for label, (liquid, liquid_name, solute, solute_name, reference, temperature, gamma) in points:
        first = _Series(label, liquid, liquid_name, CompoundEntry(solute, solute_name), reference)
        series.setdefault((liquid, solute, reference), first).points.add((float(temperature), float(gamma)))
    return list(series.values())


def _vapour_pressure(smiles: str) -> float | None:
    return handbooks.vapour_pressure(standardise(smiles).inchikey, STANDARD_TEMPERATURE)


def _measured(
    series: _Series, liquid: PhaseEntry, volume: MolarVolume | None, pressure: float | None
) -> MeasurementEntry:
    if pressure is None:
        raise Unusable(f"No vapour pressure at 25 °C is known for liquid {series.solute.name}.")
    if volume is None:
        raise Unusable("The liquid has no measured density, and its molar volume cannot be estimated.")
    gamma, error = gamma_at_25(sorted(series.points))
    conditions = ConversionInputs(vapour_pressure=pressure, molar_volume=volume.value)
    temperatures = [temperature for temperature, _ in series.points]
    cited = ast.literal_eval(series.reference)
    origin = f"is estimated from the structure (± {volume.error:.0%})" if volume.error else "is from a measured density"
    return MeasurementEntry(
        series.solute,
        parse_unit("gamma", PARTITIONING).to_standard(gamma, conditions),
        Publication.cited(f"{cited['full']} {cited['title']}"),
        liquid,
        AIR,
        reported_value=f"{gamma:.4g}",
        reported_unit="gamma",
        uncertainty=error and math.hypot(error, volume.error / math.log(10)),
        derivation=f"{derivation_from_activity(conditions)} V {origin}. γ at 25 °C is from {len(temperatures)} of "
        f"the publication's points, {min(temperatures):g}–{max(temperatures):g} K, with ln γ linear in 1/T.",
    )


def _enthalpy(series: _Series, at_25: MeasurementEntry) -> MeasurementEntry | None:
    """The enthalpy of solvation is the excess enthalpy, R·d ln γ/d(1/T), less the solute's enthalpy of vaporisation."""
    temperatures, gammas = np.array(sorted(series.points)).T
    vaporisation = _vaporisation(series.solute.entered)
    if len(temperatures) < 3 or np.ptp(temperatures) < LEAST_SPAN or vaporisation is None:
        return None
    excess = GAS_CONSTANT * float(np.polyfit(1 / temperatures, np.log(gammas), 1)[0]) / 1000
    return MeasurementEntry(
        series.solute,
        round(excess - vaporisation, 2),
        at_25.reference,
        at_25.solvent,
        property=H_SOLVATION,
        origin=ValueOrigin.INDIRECT,
        derivation=f"From the slope of ln γ against 1/T, {temperatures[0]:g}–{temperatures[-1]:g} K, which gives "
        f"{excess:.2f} kJ/mol, less an enthalpy of vaporisation of {vaporisation:.2f}.",
    )


@cache
def _vaporisation(smiles: str) -> float | None:
    """In kJ/mol at 25 °C, by Clausius and Clapeyron from the handbook's vapour pressure."""
    cold, warm = STANDARD_TEMPERATURE, STANDARD_TEMPERATURE + 1
    low, high = (handbooks.vapour_pressure(standardise(smiles).inchikey, kelvin) for kelvin in (cold, warm))
    return GAS_CONSTANT * math.log(high / low) / (1 / cold - 1 / warm) / 1000 if low and high else None


def gamma_at_25(points: Sequence[tuple[float, float]]) -> tuple[float, float | None]:
    """γ at 25 °C from points of (T, γ), and the standard error of its logarithm, where they can show one."""
    temperatures, gammas = np.array(points).T
    gap = np.abs(temperatures - STANDARD_TEMPERATURE).min()
    if gammas.min() <= 0:
        raise Unusable("An activity coefficient is not above zero.")
    logs, span = np.log10(gammas), np.ptp(temperatures)
    if span < 2 and gap < 1:
        if np.ptp(logs) > 2 * MAX_ERROR:
            raise Unusable("The publication's points at 25 °C conflict with one another.")
        return float(10 ** logs.mean()), None
    if gap > min(MAX_EXTRAPOLATION, 3 * span):
        raise Unusable("The points lie too far from 25 °C, or too close together, to extrapolate from.")
    design = np.column_stack([np.ones(len(logs)), 1000 / temperatures - 1000 / STANDARD_TEMPERATURE])
    inverse = np.linalg.pinv(design)
    line = inverse @ logs
    if len(logs) == 2:
        return float(10 ** line[0]), None
    scatter = math.sqrt(((logs - design @ line) ** 2).sum() / (len(logs) - 2))
    error = scatter * float(np.linalg.norm(inverse[0]))
    if max(scatter, error) > MAX_ERROR:
        raise Unusable("The publication's points conflict with one another: ln γ is not linear in 1/T.")
    return float(10 ** line[0]), error


SOURCE = Source(
    "ilthermo",
    "log K and enthalpies of solvation in 70 ionic liquids, derived from 10,945 activity coefficients",
    "NIST ILThermo, and each value's own reference.",
    "NIST's own terms were not seen. These copies are from MIT-licensed repositories.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/HedayatHaddadi/ILThermo_Activity/20a6c4d5dd6ef48684a8c7da2a5787fade0e4978/"
            "gh_filtered_activity_data_multiple1.csv",
            "e2de0b1c3bc70e467a9bb8640bfd19c0c5541c0a018d140e0960eec0620aff8c",
        ),
        PinnedFile(
            f"{GITHUB}/HedayatHaddadi/ILThermo_Activity/2d7d8cf4b3865f609dcc24d974d5b91ff68a7ee0/Data/"
            "removed_dicationic_rows.csv",
            "1bf42f68f793e682aa3f1092e713879c86318e8e6f7f18eb63b1577e8dd34684",
        ),
        PinnedFile(
            f"{GITHUB}/wesleybeckner/salty/ef17a97aea3e4f81fcd0359ce85b3438c0e6499b/salty/data/density.csv",
            "55203e84197c60c87f3d3307105e7dbc7498a2b693092ebc8ab5d93c094bbb9b",
        ),
    ],
    edition=lambda: "with enthalpies",
)

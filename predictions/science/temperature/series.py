"""Reduces a series of log K at several temperatures to a straight line."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curation.domain.abraham import DESCRIPTORS
from curation.domain.phases import AIR
from predictions.science.lfer.equations import design_matrix
from predictions.science.temperature import vant_hoff

POINT_ERROR = 0.03
"""Log units: the usual scatter of one series. A series' own scatter is drawn to it as if by two more points."""
ROUGH_CONSTANT, ROUGH_ERROR = -7.5, 5.0
"""With nothing else known, ΔH in an organic liquid is ROUGH_CONSTANT − COMPENSATION·log K, in kJ/mol."""


def lines(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Return a line for each group of rows, which have solvent, against, kelvin, value and the descriptors.

    `enthalpy` is that of transfer at 25 °C, and `precision` is 1 over its variance, or 0 for a single temperature.
    The line passes through the log K `level` where `per_enthalpy` is `centre`.
    """
    capacities = {phase: vant_hoff.heat_capacity(phase) for phase in {*rows.solvent, *rows.against}}
    into, out_of = (
        np.array([capacities[phase] for phase in end]).reshape(-1, 7) for end in (rows.solvent, rows.against)
    )
    capacity = np.vecdot(into - out_of, design_matrix(rows[list(DESCRIPTORS)].fillna(0).to_numpy()))
    curve = capacity * vant_hoff.per_heat_capacity(rows.kelvin)
    curve += (rows.against == AIR).to_numpy() * vant_hoff.for_concentrations(rows.kelvin)
    points = rows[list(by)].assign(x=vant_hoff.per_enthalpy(rows.kelvin), y=rows.value - curve)
    x, y = (points[name] - points.groupby(list(by))[name].transform("mean") for name in "xy")
    groups = points.assign(xx=x * x, xy=x * y, yy=y * y).groupby(list(by))
    sums, counts = groups[["xx", "xy", "yy"]].sum(), groups.size()
    slopes = (sums.xy / sums.xx).where(sums.xx > 1e-9, 0)
    variances = (sums.yy - slopes * sums.xy + 2 * POINT_ERROR**2) / counts.clip(lower=2)
    found = {"enthalpy": -slopes, "precision": sums.xx / variances, "level": groups.y.mean(), "centre": groups.x.mean()}
    return pd.DataFrame(found)


def at_25(found: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return log K(organic liquid/air) at 25 °C along some `lines`, and the standard error of carrying it there."""
    shrinking = 1 + vant_hoff.COMPENSATION * found.centre
    rough = (ROUGH_CONSTANT - vant_hoff.COMPENSATION * found.level) / shrinking
    precision = found.precision + (shrinking / ROUGH_ERROR) ** 2
    enthalpy = rough + (found.enthalpy - rough) * found.precision / precision
    return found.level + enthalpy * found.centre, found.centre.abs() / np.sqrt(precision)

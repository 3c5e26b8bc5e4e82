"""Finds the calibrated equations that have left the published one for the same two phases and temperature."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from curation.checks.queue import BY_HAND, FindingCandidate, Kind, severity_between
from curation.domain.abraham import COEFFICIENTS
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.directions import between
from curation.domain.records import Records, at_temperature
from predictions.methods.equation_changes import MOVED_LOG_UNITS, facing, preferred_systems, unexplained_shift
from predictions.methods.system_names import SystemNames
from predictions.methods.systems import COLUMNS, SYSTEMS, calibration_rows, through_cycle, water_equation
from predictions.science.lfer.cycles import System
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS

FEWEST_SOLUTES = 5
"""A source's solutes are judged as a group from this many. Fewer are a matter for the check of residuals."""
NAMED_SHIFT = 0.1
"""A coefficient is named if its change alone moves a typical log K by this much."""
NAMED_SHARE = 0.2
"""A source is named if its rows have this share of the pull."""
MOST_LINKED = 20


def departed_equations(systems: Sequence[System], records: Records) -> Iterator[FindingCandidate]:
    """Yield a candidate for each calibrated one of `systems` that has moved from the preferred published equation.

    The shift is judged on typical solutes, and on each source's own: a cluster of large solutes can bend an equation
    far, and yet leave the typical ones nearly where they were.
    """
    published, names = _as_published(records), SystemNames(records)
    on_record = preferred_systems(published)
    calibrated = preferred_systems([each for each in systems if each.equation.origin is Origin.CALIBRATED])
    rows = through_cycle(calibration_rows(records), water_equation([*systems, *published]))
    rows = rows.join(records["measurements"].set_index("id").source.replace("", BY_HAND), on="id")
    for pair, system in calibrated.items():
        if pair not in on_record:
            continue
        record, old, new = on_record[pair], facing(on_record[pair], system), system.equation
        fitted = _fitted_rows(rows, system, old)
        shifts = _shifts(old, new, fitted)
        whose = max(shifts, key=shifts.__getitem__)
        if not shifts[whose]:
            continue
        shares = fitted.groupby("source").pull.sum() / fitted.pull.sum()
        shares = shares[shares >= min(NAMED_SHARE, shares.max())].sort_values(ascending=False)
        pulling = fitted[fitted.source.isin(shares.index)]
        strongest = pulling[pulling.pull > 0].nlargest(MOST_LINKED, "pull")
        typical = _root_mean_square(new.log_k(TYPICAL_DESCRIPTORS) - old.log_k(TYPICAL_DESCRIPTORS))
        sentences = [
            f"The equation calibrated for {names.of(system.solvent, system.against, new.temperature)} differs from "
            f"the published one by {typical:.2f} log units for typical solutes"
            + (f", and by {shifts[whose]:.2f} for those of {whose}." if whose else "."),
            _moved_coefficients(old, new),
            _pulling_sources(shares),
        ]
        reported = records["measurements"][records["measurements"].id.isin(pulling.id)].sort_values("id")
        yield FindingCandidate(
            Kind.EQUATION,
            severity_between(50, 95, shifts[whose] / MOVED_LOG_UNITS),
            " ".join(filter(None, sentences)),
            (record.record_id, *record.equation.coefficients.tolist(), *zip(reported.id, reported.value, strict=True)),
            measurements=tuple(strongest.id),
            system=record.record_id,
        )


def _as_published(records: Records) -> tuple[System, ...]:
    """Return the equations on record with their stated errors.

    A snapshot raises an equation's RMSE to what it scores on the measurements, which would excuse any departure.
    """
    unmeasured = records.replace(measurements=records["measurements"].iloc[:0])
    return SYSTEMS.fit(SYSTEMS.rows(unmeasured), {}).model.systems


def _fitted_rows(rows: pd.DataFrame, system: System, published: Equation) -> pd.DataFrame:
    """Return the rows that the system's equation rests on, which are the n closest to it.

    A row's `pull` is how much smaller its squared residual is than under the published equation, or else 0.
    """
    equation = system.equation
    rows = between(rows, system.solvent, system.against)
    rows = rows[at_temperature(rows, equation.temperature or STANDARD_TEMPERATURE)]
    new, old = ((rows.value - each.log_k(rows[COLUMNS].fillna(0).to_numpy())) ** 2 for each in (equation, published))
    rows = rows.assign(miss=new, pull=(old - new).clip(lower=0)).nsmallest(equation.n or len(rows), "miss")
    return rows.dropna(subset=list(published.form.value))


def _shifts(published: Equation, calibrated: Equation, fitted: pd.DataFrame) -> dict[str, float]:
    """Return the unexplained shift of typical solutes under "", or if there is none, of each source's by its name."""
    if typical := unexplained_shift(published, calibrated):
        return {"": typical}
    solutes = fitted.drop_duplicates(["source", "form"])
    return {"": 0.0} | {
        source: unexplained_shift(published, calibrated, own[COLUMNS].fillna(0).to_numpy())
        for source, own in solutes.groupby("source")
        if len(own) >= FEWEST_SOLUTES
    }


def _moved_coefficients(published: Equation, calibrated: Equation) -> str:
    """Return a sentence on the coefficients whose change matters, the one that moves a typical log K most first."""
    if published.form is not calibrated.form:
        return "The two have different forms, so their coefficients cannot be compared."
    old, new = published.coefficients + 0.0, calibrated.coefficients  # Adding zero clears the sign of −0.
    shifts = np.array([_root_mean_square(term) for term in (design_matrix(TYPICAL_DESCRIPTORS) * (new - old)).T])
    moved = [
        f"{COEFFICIENTS[at]} from {old[at]:.2f} to {new[at]:.2f} ({shifts[at]:.2f})"
        for at in np.argsort(-shifts)
        if shifts[at] >= min(NAMED_SHIFT, shifts.max())
    ]
    return f"Moved, with what each does to a typical log K: {', '.join(moved)}."


def _pulling_sources(shares: pd.Series) -> str:
    named = ", ".join(f"{source} ({share:.0%})" for source, share in shares.items())
    return f"The pull comes from the rows of {named}." if named else ""


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))

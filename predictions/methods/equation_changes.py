"""Finds the equations that a refit has wrecked, by comparing each with the live one for the same two phases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.records import Records
from predictions.methods.system_names import SystemNames
from predictions.science.lfer.cycles import System
from predictions.science.lfer.equations import Equation, Origin
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS
from predictions.snapshots.guards import Margin

SCATTERED = Margin(2, 0.2)
SCATTERED_WITH_MORE_ROWS = Margin(3, 0.6)
"""A few like solutes fit deceptively well, so an equation's RMSE may rise further as it gains measurements."""
MOVED_LOG_UNITS = 0.5
MOVED_STANDARD_ERRORS = 3.0
"""An equation has moved when log K of typical solutes shifts by more than both of these, as a root mean square."""


def wrecked_equations(live: Sequence[System], new: Sequence[System], records: Records) -> Iterator[str]:
    """Yield a sentence for each preferred equation that scatters far more than the live one, or has moved far from it.

    Values with the wrong sign or unit fit as closely as the right ones, so the RMSE alone would not show them. An
    equation that only one side has is not judged: solvents come and go by a curator's decision.
    """
    before, names = preferred_systems(live), SystemNames(records)
    for pair, system in preferred_systems(new).items():
        if pair not in before:
            continue
        old, equation = facing(before[pair], system), system.equation
        name = names.of(system.solvent, system.against, equation.temperature)
        if _is_scattered(old, equation):
            yield f"The RMSE of the equation for {name} rose from {old.rmse:.3f} to {equation.rmse:.3f}."
        elif shift := unexplained_shift(old, equation):
            yield f"The equation for {name} moved by {shift:.2f} log units for typical solutes."


def preferred_systems(systems: Sequence[System]) -> dict[tuple[frozenset[str], int], System]:
    """Return the first system for each pair of phases, in either direction, and each whole kelvin."""
    return {
        (frozenset((each.solvent, each.against)), round(each.equation.temperature or STANDARD_TEMPERATURE)): each
        for each in reversed(systems)
    }


def facing(system: System, other: System) -> Equation:
    """Return the system's equation, turned to the direction of the other system."""
    equation = system.equation
    return equation if system.solvent == other.solvent else replace(equation, coefficients=-equation.coefficients)


def _is_scattered(live: Equation, new: Equation) -> bool:
    """A published equation's RMSE is of its authors' own solutes, so only two calibrations are compared."""
    margin = SCATTERED_WITH_MORE_ROWS if (new.n or 0) > (live.n or 0) else SCATTERED
    return live.origin is new.origin is Origin.CALIBRATED and margin.is_exceeded(live.rmse, new.rmse)


def unexplained_shift(live: Equation, new: Equation, descriptors: np.ndarray = TYPICAL_DESCRIPTORS) -> float:
    """Return the root mean square shift in log K of these solutes, or 0 if it is small or within the errors."""
    squares = (new.log_k(descriptors) - live.log_k(descriptors)) ** 2
    variances = live.variance(descriptors) + new.variance(descriptors)
    has_moved = squares.mean() > max(MOVED_LOG_UNITS**2, MOVED_STANDARD_ERRORS**2 * variances.mean())
    return float(np.sqrt(squares.mean())) if has_moved else 0.0

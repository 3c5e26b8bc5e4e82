"""Whether a compound is solid, liquid or gas, from its measured melting and boiling points.

A state that follows from these is never stored, so it changes when they are corrected.
"""

import numpy as np
import pandas as pd

from curation.domain.conditions import ZERO_CELSIUS
from curation.domain.phases import State
from curation.domain.quantities import BOILING_POINT, MELTING_POINT


def transition_points(measurements: pd.DataFrame) -> pd.DataFrame:
    """By solute id, the median `mp` and `bp` in °C, given trusted values in the columns solute_id, key and value."""
    points = measurements[measurements.key.isin([MELTING_POINT, BOILING_POINT])].astype({"value": float})
    return points.pivot_table("value", "solute_id", "key", aggfunc="median").reindex(
        columns=[MELTING_POINT, BOILING_POINT]
    )


def states_at(points: pd.DataFrame, solutes: pd.Series, celsius: pd.Series | float) -> pd.Series:
    """Each solute's state: solid, liquid, gas, or "" where `transition_points` do not tell."""
    own = points.reindex(solutes).set_axis(solutes.index)
    conditions = [own.mp > celsius, own.bp < celsius, own.mp.notna() & own.bp.notna()]
    return pd.Series(np.select(conditions, [State.SOLID, State.GAS, State.LIQUID], ""), solutes.index, "str")


def measured_states(measurements: pd.DataFrame, points: pd.DataFrame, are_open: pd.Series) -> pd.Series:
    """The column `state`, filled in for the rows of `are_open` that give none."""
    likely = states_at(points, measurements.solute_id, measurements.temperature - ZERO_CELSIUS)
    unstated = are_open & (measurements.state == "") & (likely != State.GAS)
    return measurements.state.mask(unstated, likely)

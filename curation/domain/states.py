"""Whether a compound is solid, liquid or gas, from its measured melting and boiling points.

A state that follows from these is never stored, so it changes when they are corrected.
"""

import numpy as np
import pandas as pd

from curation.readers.units import ZERO_CELSIUS

ROOM_TEMPERATURE = 25.0
"""°C."""
DEPEND_ON_STATE = ("log_s", "log_vp")
"""The properties whose value differs between the solid and the subcooled liquid."""


def transition_points(measurements: pd.DataFrame) -> pd.DataFrame:
    """By solute id, the median `mp` and `bp` in °C, given trusted values in the columns solute_id, key and value."""
    points = measurements[measurements.key.isin(["mp", "bp"])].astype({"value": float})
    return points.pivot_table("value", "solute_id", "key", aggfunc="median").reindex(columns=["mp", "bp"])


def states_at(points: pd.DataFrame, solutes: pd.Series, celsius: pd.Series | float) -> pd.Series:
    """Each solute's state: solid, liquid, gas, or "" where `transition_points` do not tell."""
    own = points.reindex(solutes).set_axis(solutes.index)
    conditions = [own.mp > celsius, own.bp < celsius, own.mp.notna() & own.bp.notna()]
    return pd.Series(np.select(conditions, ["solid", "gas", "liquid"], ""), solutes.index, "str")


def measured_states(measurements: pd.DataFrame, points: pd.DataFrame, is_published: pd.Series) -> pd.Series:
    """The column `state`, filled in for the published solubilities and vapour pressures that give none.

    The published sources give the compound as it is. A user's value may be of the subcooled liquid.
    """
    likely = states_at(points, measurements.solute_id, measurements.temperature - ZERO_CELSIUS)
    unstated = is_published & measurements.key.isin(DEPEND_ON_STATE) & (measurements.state == "") & (likely != "gas")
    return measurements.state.mask(unstated, likely)

"""The conditions of a measurement or a question, and when two temperatures count as one."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

ZERO_CELSIUS = 273.15
STANDARD_TEMPERATURE = 298.15
"""Kelvin."""
ROOM_TEMPERATURE = 25.0
"""The same in °C."""
BODY_TEMPERATURE = 310.15
GAS_CONSTANT = 8.314462618
"""J/(mol K)."""
PH_SCALE = (-2, 16)

_SAME_WITHIN = 1.0


def is_same_temperature(first: Any, second: Any) -> Any:
    """Whether two temperatures in kelvin, or arrays of them, count as one. They do within 1 K: 298 K is 25 °C."""
    return abs(first - second) < _SAME_WITHIN


def temperature_groups(kelvin: "pd.Series") -> "pd.Series":
    """The temperature that stands for each, to group measurements by: 25 °C if it counts as that, else a whole °C."""
    offset = round(ZERO_CELSIUS % 1, 2)
    return ((kelvin - offset).round() + offset).mask(
        is_same_temperature(kelvin, STANDARD_TEMPERATURE), STANDARD_TEMPERATURE
    )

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
COVERED_TEMPERATURES = (253.15, 423.15)
"""An answer is carried to any temperature from −20 to 150 °C."""
PH_SCALE = (-2, 16)

_SAME_WITHIN = 1.0


def is_same_temperature(first: Any, second: Any) -> Any:
    """Whether two temperatures in kelvin, or arrays of them, count as one. They do within 1 K: 298 K is 25 °C."""
    return abs(first - second) < _SAME_WITHIN


def temperature_group(kelvin: float) -> float:
    """The temperature to group a measurement by: 25 °C if it counts as that, else a whole °C."""
    offset = round(ZERO_CELSIUS % 1, 2)
    return (
        STANDARD_TEMPERATURE if is_same_temperature(kelvin, STANDARD_TEMPERATURE) else round(kelvin - offset) + offset
    )


def temperature_groups(kelvin: "pd.Series") -> "pd.Series":
    return kelvin.map({each: temperature_group(each) for each in kelvin.dropna().unique().tolist()}).astype(float)


def is_covered(kelvin: float) -> bool:
    low, high = COVERED_TEMPERATURES
    return low - _SAME_WITHIN < kelvin < high + _SAME_WITHIN


def in_celsius(kelvin: float) -> str:
    """Return the temperature as a message gives it, such as "37 °C"."""
    return f"{round(kelvin - ZERO_CELSIUS, 2) + 0.0:g} °C".replace("-", "−")

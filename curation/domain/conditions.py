"""The conditions of a measurement or a question, and when two temperatures count as one."""

from typing import Any

ZERO_CELSIUS = 273.15
STANDARD_TEMPERATURE = 298.15
"""Kelvin."""
ROOM_TEMPERATURE = 25.0
"""The same in °C."""
BODY_TEMPERATURE = 310.15


def is_same_temperature(first: Any, second: Any) -> Any:
    """Whether two temperatures in kelvin, or arrays of them, count as one."""
    return abs(first - second) < 1.0

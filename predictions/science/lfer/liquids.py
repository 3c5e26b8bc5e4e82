"""Whether a compound is a liquid, and a liquid as its own solvent (Brown 2022, equations 9–12)."""

import numpy as np

from curation.domain.conditions import GAS_CONSTANT, ROOM_TEMPERATURE, STANDARD_TEMPERATURE
from curation.domain.phases import State
from predictions.science.lfer.equations import design_matrix

MELTING_POINT = np.array([53.6, 27.8, 107.9, -9.2, 0.0, 7.1, -90.6])
BOILING_POINT = np.array([13.0, 43.8, 59.8, 18.2, 26.9, 29.2, -33.0])
"""Equations 9 and 10, in °C: the factors of E, S, A, B, V and L, and the constant."""

MELTING_MARGIN, BOILING_MARGIN = 77.5, 36.1
"""Section 2.1.3: half the 80 % interval of each equation."""


def melting_point(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) descriptors to °C, by equation 9."""
    return design_matrix(descriptors) @ MELTING_POINT


def boiling_point(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) descriptors to °C, by equation 10."""
    return design_matrix(descriptors) @ BOILING_POINT


def states(
    descriptors: np.ndarray,
    melting: np.ndarray | float = np.nan,
    boiling: np.ndarray | float = np.nan,
    margins: bool = True,
    celsius: float = ROOM_TEMPERATURE,
) -> list[State]:
    """The state at that temperature of compounds with these (n, 6) descriptors.

    `melting` and `boiling` are measured points in °C, NaN where there is none. A measured point counts as it
    is, and outranks an estimate. An estimate counts only where it clears the temperature by its margin; without
    `margins`, the answer is the likelier state.
    """
    above_melting, below_melting = _clears(melting, melting_point(descriptors), MELTING_MARGIN * margins, celsius)
    above_boiling, below_boiling = _clears(boiling, boiling_point(descriptors), BOILING_MARGIN * margins, celsius)
    verdicts = np.select(
        [above_boiling & ~np.isnan(boiling), below_melting, above_boiling, above_melting & below_boiling],
        [State.GAS, State.SOLID, State.GAS, State.LIQUID],
        State.UNSURE,
    )
    return [State(verdict) for verdict in verdicts]


def _clears(
    measured: np.ndarray | float, estimated: np.ndarray, margin: float, celsius: float
) -> tuple[np.ndarray, np.ndarray]:
    """Whether the temperature is surely above the point, and whether it is surely below."""
    point, doubt = np.where(np.isnan(measured), estimated, measured), np.where(np.isnan(measured), margin, 0.0)
    return point + doubt < celsius, point - doubt > celsius


def log_k_from_vapour_pressure(
    pressure: np.ndarray, molar_volume: np.ndarray, temperature: float = STANDARD_TEMPERATURE
) -> np.ndarray:
    """log K(liquid/air) of a liquid in itself, from Pa and L/mol (equation 11, with γ = 1)."""
    return np.log10(1000 * GAS_CONSTANT * temperature / (pressure * molar_volume))


def log_k_from_solubility(solubility: np.ndarray, molar_volume: np.ndarray) -> np.ndarray:
    """log K(liquid/water) of a liquid in itself, from mol/L in water and L/mol (equation 12, with γ = 1)."""
    return -np.log10(solubility * molar_volume)

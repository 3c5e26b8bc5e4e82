"""The van 't Hoff equation with a constant heat capacity, about 25 °C. Enthalpies are in kJ/mol.

    log K(T) = log K(25 °C) − ΔH·per_enthalpy(T) + ΔCp·per_heat_capacity(T) + for_concentrations(T)

ΔH and ΔCp are those of solvation from air. K is a ratio of concentrations, so its slope is the internal energy
ΔH + RT, which is what the last term says.
"""

import numpy as np
from numpy.typing import ArrayLike

from curation.domain.conditions import GAS_CONSTANT, STANDARD_TEMPERATURE
from curation.domain.phases import AIR, WATER

_LOG_UNITS = 1000 / (GAS_CONSTANT * np.log(10))

IN_WATER = np.array([0, -0.13, 0, -0.04, 0.38, 0, 0.08])
IN_ANY_OTHER = np.array([0, 0, 0, 0, 0.045, 0, 0.02])
"""The heat capacity of solvation in kJ/(mol K), as coefficients of E, S, A, B, V, L and 1. These are round figures,
which give benzene 0.28 in water and 0.05 in an organic liquid. The second is also that of condensing."""
HEAT_CAPACITY_ERRORS = (0.25, 0.4)
"""The relative standard errors of those two."""
COMPENSATION = 8.8
"""kJ/mol. Outside water, an enthalpy grows by about this much for each log unit of affinity (Goss and Schwarzenbach
1999). So what an equation misses at 25 °C shrinks as the temperature rises."""


def per_enthalpy(kelvins: ArrayLike) -> np.ndarray:
    """It is above zero in the cold, and below zero in the warm."""
    return _LOG_UNITS * (1 / np.asarray(kelvins, float) - 1 / STANDARD_TEMPERATURE)


def per_heat_capacity(kelvins: ArrayLike) -> np.ndarray:
    ratio = np.asarray(kelvins, float) / STANDARD_TEMPERATURE
    return _LOG_UNITS * (1 / ratio - 1 + np.log(ratio))


def for_concentrations(kelvins: ArrayLike) -> np.ndarray:
    return np.log10(np.asarray(kelvins, float) / STANDARD_TEMPERATURE)


def factors(kelvins: ArrayLike) -> np.ndarray:
    """Return the (…, 3) factors of ΔH, of ΔCp and of 1 in the change of log K."""
    return np.stack([-per_enthalpy(kelvins), per_heat_capacity(kelvins), for_concentrations(kelvins)], axis=-1)


def heat_capacity(phase: str) -> np.ndarray:
    """Return the (7,) coefficients for a phase's key."""
    return IN_WATER if phase == WATER else IN_ANY_OTHER * (phase != AIR)

"""The Abraham descriptors of a solute, and the system parameters that multiply them."""

from enum import StrEnum

import numpy as np

DESCRIPTORS = ("E", "S", "A", "B", "V", "L")
COEFFICIENTS = ("e", "s", "a", "b", "v", "l", "c")


class DescriptorMethod(StrEnum):
    """How a set of descriptors was obtained."""

    EXPERIMENTAL = "experimental"
    FITTED = "fitted"
    PREDICTED = "predicted"


class EquationType(StrEnum):
    """The descriptors that an equation reads (Brown 2022, equations 2–4)."""

    GAS = "ESABL"
    CONDENSED = "ESABV"
    GOSS = "SABVL"

    @property
    def terms(self) -> np.ndarray:
        """Which of COEFFICIENTS such an equation has, as a mask."""
        return np.array([name in self.value for name in DESCRIPTORS] + [True])

"""Equations for log K. All three forms (Brown 2022, equations 2–4) are one, with a coefficient at zero."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from curation.domain.abraham import EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE

DESCRIPTOR_MEANINGS = {
    "E": "excess molar refraction",
    "S": "dipolarity and polarisability",
    "A": "hydrogen-bond acidity",
    "B": "hydrogen-bond basicity",
    "V": "McGowan volume",
    "L": "log K(hexadecane/air)",
}
MODELLED = ("E", "S", "A", "B", "L")
"""The descriptors that need a model. V follows from the formula and the bonds."""


class Origin(StrEnum):
    LITERATURE = "literature"
    CALIBRATED = "calibrated"
    ESTIMATED = "estimated"
    ENTERED = "entered"


def design_matrix(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) descriptors to the (n, 7) factors of COEFFICIENTS."""
    return np.column_stack([descriptors, np.ones(len(descriptors))])


@dataclass(frozen=True)
class Equation:
    """log K = eE + sS + aA + bB + vV + lL + c, between two phases."""

    coefficients: np.ndarray  # (7,), in the order of COEFFICIENTS
    covariance: np.ndarray  # (7, 7)
    rmse: float
    """The scatter of measured log K about the equation, for solutes whose descriptors are measured."""
    origin: Origin
    form: EquationType = EquationType.GOSS
    n: int | None = None
    temperature: float | None = STANDARD_TEMPERATURE
    """In kelvin; None where the source states none."""
    level: int = 0
    """The uncertainty level of an estimated equation, 0–3 or UNSEEN_ATOM."""
    notes: tuple[str, ...] = ()

    def log_k(self, descriptors: np.ndarray) -> np.ndarray:
        """(n, 6) descriptors to (n,) log K."""
        return design_matrix(descriptors) @ self.coefficients

    def variance(self, descriptors: np.ndarray) -> np.ndarray:
        """The equation's own error variance, (n,), for solutes with these (n, 6) descriptors."""
        factors = design_matrix(descriptors)
        return ((factors @ self.covariance) * factors).sum(axis=1) + self.rmse**2

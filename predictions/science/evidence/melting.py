"""The cost of melting: how far a solid's log p and log S lie below those of its subcooled liquid."""

from dataclasses import dataclass

import numpy as np

from curation.domain.conditions import GAS_CONSTANT, STANDARD_TEMPERATURE, ZERO_CELSIUS
from predictions.science.lfer.liquids import MELTING_MARGIN

WALDEN_ENTROPY = 56.5
"""J/(mol K): the usual entropy of fusion."""
MELTING_POINT_ERROR = MELTING_MARGIN / 1.2816
"""One standard error of Brown 2022's equation 9, whose margin is half an 80 % interval."""
MEASURED_ENTROPY_ERROR = 0.2
"""The cost's relative error with a measured enthalpy of fusion. Heat capacity and solid transitions are neglected."""


@dataclass(frozen=True)
class Melting:
    points: np.ndarray
    """In °C where they are measured, and otherwise NaN."""
    enthalpies: np.ndarray
    """In kJ/mol, likewise."""
    estimated_points: np.ndarray
    walden_error: float
    """The cost's relative error by Walden's rule."""
    estimate_factor: float
    """What the spread that follows from an estimated melting point is multiplied by."""

    def costs(self, compounds: np.ndarray, kelvins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cost for each of the compounds at its temperature, and the standard error."""
        points = self.points[compounds]
        entropies = 1000 * self.enthalpies[compounds] / (points + ZERO_CELSIUS).clip(1)
        has_point, has_entropy = np.isfinite(points), np.isfinite(entropies)
        estimated, spread = expected_cost(self.estimated_points[compounds], MELTING_POINT_ERROR, kelvins)
        measured = _cost(np.nan_to_num(points), kelvins, np.where(has_entropy, entropies, WALDEN_ENTROPY))
        costs, shares = (
            np.where(has_point, measured, estimated),
            np.where(has_entropy, MEASURED_ENTROPY_ERROR, self.walden_error),
        )
        return costs, np.hypot(shares * costs, self.estimate_factor * spread * ~has_point)


def expected_cost(
    celsius: np.ndarray, errors: np.ndarray | float, kelvins: np.ndarray | float = STANDARD_TEMPERATURE
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cost of melting and its standard error, for melting points that are uncertain. A liquid's is zero."""
    points = celsius + np.outer([-1.5, -0.5, 0, 0.5, 1.5], np.broadcast_to(errors, len(celsius)))
    costs = _cost(points, kelvins, WALDEN_ENTROPY)
    return costs.mean(axis=0), costs.std(axis=0)


def _cost(celsius: np.ndarray, kelvins: np.ndarray | float, entropies: np.ndarray | float) -> np.ndarray:
    return entropies * (celsius + ZERO_CELSIUS - kelvins).clip(0) / (np.log(10) * GAS_CONSTANT * kelvins)

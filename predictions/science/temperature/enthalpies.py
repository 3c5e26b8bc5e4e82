"""The enthalpy of solvation in any phase, and the enthalpy of vaporisation. All are in kJ/mol, at 25 °C."""

from dataclasses import dataclass, field

import numpy as np

from curation.domain.abraham import EquationType
from curation.domain.phases import WATER, PhaseKind
from predictions.science.lfer.equations import Equation, Origin
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS
from predictions.science.temperature.vant_hoff import COMPENSATION

SCATTER = 2.0
"""What an enthalpy equation misses for a small solute in an organic liquid. The published ones state about this."""
WATER_SCATTER = 4.0
NOT_LIQUID_FACTOR = 2.0
"""The rule is learnt from liquids. For a tissue or a sorbent, its errors count this many times."""
UNKNOWN_SCATTER = 12.0
TYPICAL_PHASE = np.array([0, 1.2, 2.5, 0.8, 0, 0.85, -0.1])
"""The coefficients of log K against air that stand in for those of a phase that has no equation."""
RULE_SPREADS = np.array([2.0, 3.0, 6.0, 4.0, 2.0, 0.5, 1.5])
"""How far a liquid's enthalpy coefficients lie from the rule's, until the records say more."""


def _water() -> Equation:
    """The equation of Mintz et al. 2007, for a snapshot that has none of its own."""
    coefficients = np.array([9.91, 2.836, -32.01, -41.816, 0, -6.354, -13.31])
    return Equation(coefficients, np.diag(RULE_SPREADS / 4) ** 2, WATER_SCATTER, Origin.LITERATURE, EquationType.GAS)


@dataclass(frozen=True)
class Rule:
    """A phase's enthalpy coefficients from those of its log K against air: each times a slope, plus an offset."""

    slopes: np.ndarray = field(default_factory=lambda: np.array([-9.0, -9.0, -13.0, -11.0, -9.0, -9.0, -9.0]))
    offsets: np.ndarray = field(default_factory=lambda: np.array([3.0, 0, 0, 0, 0, -0.5, -6.0]))
    covariance: np.ndarray = field(default_factory=lambda: np.diag(RULE_SPREADS**2))


@dataclass(frozen=True)
class Vaporisation:
    """ΔH = slope·log p + the coefficients times `terms`, with the liquid's p in Pa. The defaults are near those of Goss
    and Schwarzenbach 1999."""

    slope: float = -COMPENSATION
    coefficients: np.ndarray = field(default_factory=lambda: np.array([70.0, 20.0, 0, 0]))
    rmse: float = 4.0

    @staticmethod
    def terms(descriptors: np.ndarray) -> np.ndarray:
        """Return (n, 4) from (n, 6) descriptors: 1, √(A·B) for the liquid's hydrogen bonds, V and E."""
        bonding = np.sqrt(descriptors[:, 2:4].clip(0).prod(axis=1))
        return np.column_stack([np.ones(len(descriptors)), bonding, descriptors[:, 4], descriptors[:, 0]])


@dataclass(frozen=True)
class Enthalpies:
    equations: dict[str, Equation] = field(default_factory=lambda: {WATER: _water()})
    """By the key of each phase that has series, enthalpies or published equations of its own."""
    rule: Rule = field(default_factory=Rule)
    vaporisation: Vaporisation = field(default_factory=Vaporisation)

    def of(self, phase: str, to_air: np.ndarray | None) -> Equation:
        """Return the phase's equation, given the coefficients of its log K against air if it has any."""
        return self.equations.get(phase) or self.by_rule(phase, to_air)

    def by_rule(self, phase: str, to_air: np.ndarray | None) -> Equation:
        coefficients = self.rule.slopes * (TYPICAL_PHASE if to_air is None else to_air) + self.rule.offsets
        factor = 1 if is_liquid(phase) else NOT_LIQUID_FACTOR
        rmse = UNKNOWN_SCATTER if to_air is None else factor * SCATTER
        return Equation(coefficients, factor**2 * self.rule.covariance, rmse, Origin.ESTIMATED)

    def probe(self) -> np.ndarray:
        return np.array([self.of(phase, TYPICAL_PHASE).log_k(TYPICAL_DESCRIPTORS) for phase in (WATER, "")])


def is_liquid(phase: str) -> bool:
    return not phase.startswith((PhaseKind.TISSUE, PhaseKind.SORBENT))


def growth(volumes: np.ndarray) -> np.ndarray:
    """Return how many times an equation's scatter grows for solutes of these McGowan volumes."""
    return (volumes / 0.9).clip(0.7)

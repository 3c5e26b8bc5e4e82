"""Fits each phase's enthalpy equation, and the rule that gives one for any other phase.

It is one hierarchical linear model. A phase's coefficients are drawn from the rule, and its enthalpies and published
equations then move them. So a phase with three series keeps nearly the rule's, and one with hundreds has its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curation.domain.phases import WATER
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS
from predictions.science.temperature.enthalpies import (
    RULE_SPREADS,
    SCATTER,
    WATER_SCATTER,
    Enthalpies,
    Rule,
    Vaporisation,
    growth,
    is_liquid,
)

TAILS = 4
"""The degrees of freedom of Student's distribution, by which a stray enthalpy loses its weight."""
MOST_PUBLISHED_SOLUTES, USUAL_PUBLISHED_SOLUTES = 200, 30
PRIOR_PHASES = 10
"""The rule's covariance is drawn to the default as if by so many phases."""
ROUNDS = 8
FEWEST_VAPORISATIONS = 30

# E and S share a slope, as do V, L and the constant: they trade off against each other within one equation.
_SLOPE_OF = np.eye(4)[[0, 0, 1, 2, 3, 3, 3]]
_RULE_ERRORS = np.concatenate([np.full(4, 3.0), 2 * RULE_SPREADS])


@dataclass(frozen=True)
class Measured:
    """What is known of the enthalpy of solvation in one phase."""

    to_air: np.ndarray | None
    """The coefficients of its log K against air."""
    descriptors: np.ndarray  # (n, 6)
    enthalpies: np.ndarray
    variances: np.ndarray
    published: Sequence[Equation] = ()

    def information(self, coefficients: np.ndarray, scatter: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the (7, 7) precision that all this gives the coefficients, and that times the best ones.

        The enthalpies are weighed by how far they lie from `coefficients`. A published equation counts as its own
        values for the typical solutes.
        """
        design, typical = design_matrix(self.descriptors), design_matrix(TYPICAL_DESCRIPTORS)
        variances = self.variances + (scatter * growth(self.descriptors[:, 4])) ** 2
        weights = _student(self.enthalpies - design @ coefficients, variances)
        precision, pull = design.T * weights @ design, design.T * weights @ self.enthalpies
        for each in self.published:
            count = min(each.n or USUAL_PUBLISHED_SOLUTES, MOST_PUBLISHED_SOLUTES)
            own = typical.T @ typical * count / len(typical) / np.fmax(each.rmse, scatter) ** 2
            precision, pull = precision + own, pull + own @ each.coefficients
        return precision, pull


def fit_water(measured: Measured) -> Equation:
    """Water is like no other liquid, so its prior is the default equation, made loose."""
    prior = Enthalpies().equations[WATER]
    return fit_phase(measured, replace(prior, covariance=np.diag(2 * RULE_SPREADS) ** 2, rmse=WATER_SCATTER))


def fit_phase(measured: Measured, prior: Equation) -> Equation:
    known, coefficients = np.linalg.inv(prior.covariance), prior.coefficients
    for _ in range(ROUNDS):
        precision, pull = measured.information(coefficients, prior.rmse)
        covariance = np.linalg.inv(known + precision)
        coefficients = covariance @ (known @ prior.coefficients + pull)
    return Equation(coefficients, covariance, prior.rmse, Origin.CALIBRATED, n=len(measured.enthalpies))


def fit_rule(phases: Mapping[str, Measured]) -> Rule:
    """Fit the slopes and offsets by generalised least squares, and the covariance by expectation-maximisation."""
    liquids = [(each, each.to_air) for key, each in phases.items() if each.to_air is not None and is_liquid(key)]
    rule = default = Rule()
    start = np.concatenate([np.linalg.lstsq(_SLOPE_OF, default.slopes)[0], default.offsets])
    designs = [np.hstack([to_air[:, None] * _SLOPE_OF, np.eye(7)]) for _, to_air in liquids]
    own = [design @ start for design in designs]
    for _ in range(ROUNDS if liquids else 0):
        known = np.linalg.inv(rule.covariance)
        told = [each.information(found, SCATTER) for (each, _), found in zip(liquids, own, strict=True)]
        covariances = [np.linalg.inv(known + precision) for precision, _ in told]
        curvature, slope = np.diag(_RULE_ERRORS**-2), start / _RULE_ERRORS**2
        for design, (precision, pull), covariance in zip(designs, told, covariances, strict=True):
            through = design.T @ known @ covariance
            curvature, slope = curvature + through @ precision @ design, slope + through @ pull
        parameters, squares = np.linalg.solve(curvature, slope), PRIOR_PHASES * default.covariance
        for at, (design, (_, pull), covariance) in enumerate(zip(designs, told, covariances, strict=True)):
            own[at] = covariance @ (known @ design @ parameters + pull)
            gap = own[at] - design @ parameters
            squares = squares + np.outer(gap, gap) + covariance
        rule = Rule(_SLOPE_OF @ parameters[:4], parameters[4:], squares / (PRIOR_PHASES + len(liquids)))
    return rule


def fit_vaporisation(descriptors: np.ndarray, log_vp: np.ndarray, enthalpies: np.ndarray) -> Vaporisation:
    """Fit the relation to liquids that have all three. With too few, it is the default one."""
    found = Vaporisation()
    if len(enthalpies) < FEWEST_VAPORISATIONS:
        return found
    design, sizes = np.column_stack([log_vp, found.terms(descriptors)]), growth(descriptors[:, 4])
    start = coefficients = np.append(found.slope, found.coefficients)
    known = np.eye(len(start)) / 10**2
    for _ in range(ROUNDS):
        weighed = design.T * _student(enthalpies - design @ coefficients, (SCATTER * sizes) ** 2)
        coefficients = np.linalg.solve(known + weighed @ design, known @ start + weighed @ enthalpies)
    misses = np.abs(enthalpies - design @ coefficients) / sizes
    return Vaporisation(float(coefficients[0]), coefficients[1:], float(max(np.quantile(misses, 0.95) / 2, 1)))


def _student(misses: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return (TAILS + 1) / (TAILS * variances + misses**2)

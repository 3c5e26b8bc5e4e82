"""A liquid's equation against air, from its own solute descriptors (Brown 2021; Brown 2022, section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem

from predictions.science.estimates import Level
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS

PARAMETERS = ("s", "a", "b", "v", "l", "c")
TERMS = ("Er", "Sr", "Ar", "Br", "Lr", "Vr", "Iab", "Ivl", "1")
"""Xr is X/V, Vr is 1/V, Iab is √(Ar·Br) and Ivl is −ln((exp(−Vr) + exp(−Lr))/2)."""

SMALL_S, SMALL_S_UP_TO = 0.26, 0.15
SMALL_A, SMALL_A_UP_TO = 0.54, 0.1
"""Section 3.1: s where Er and Sr are both small, and a where Br is."""

LEVERAGE_LIMITS = (1.5, 3.0)
"""Where levels 1 and 2 begin, in multiples of the mean leverage of the training set."""

HIGHLY_FLUORINATED = 5
"""Fluorine atoms on saturated carbon. The paper puts such solvents outside the domain, but names no count."""

ANCHOR = 0.03
"""The penalty on a refitted weight's squared distance from the published one, against squared errors in log K."""

_ALKYL_FLUORINE = Chem.MolFromSmarts("[F;$(F[CX4])]")
_SILOXANE = Chem.MolFromSmarts("[Si]O[Si]")


def leverage_levels(leverage: np.ndarray, mean: float) -> np.ndarray:
    """Levels 0–3 from leverages, given the mean leverage (terms over rows) of the training set."""
    levels = np.digitize(leverage, mean * np.array(LEVERAGE_LIMITS))
    return np.where(leverage > 1, Level.EXTRAPOLATED, levels).astype(np.int8)


def terms(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) descriptors to the (n, 9) values of TERMS."""
    er, sr, ar, br, one, lr = (descriptors / descriptors[:, [4]]).T
    vr = 1 / descriptors[:, 4]
    iab = np.sqrt(ar.clip(0) * br.clip(0))
    return np.column_stack([er, sr, ar, br, lr, vr, iab, np.log(2) - np.logaddexp(-vr, -lr), one])


def ruled_zero(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) mask of the PARAMETERS that are zero because the solvent lacks the interaction."""
    e, s, a, b = descriptors[:, :4].T
    never = np.zeros(len(descriptors), dtype=bool)
    return np.column_stack([(e <= 0) & (s <= 0), b <= 0, a <= 0, never, never, never])


def ruled_small(descriptors: np.ndarray) -> np.ndarray:
    """(n, 6) mask of the PARAMETERS that the small-value rules set, unless a zero rule does."""
    er, sr, _, br = terms(descriptors)[:, :4].T
    mask = np.zeros((len(descriptors), len(PARAMETERS)), dtype=bool)
    mask[:, 0], mask[:, 1] = (er <= SMALL_S_UP_TO) & (sr <= SMALL_S_UP_TO), br <= SMALL_A_UP_TO
    return mask


def is_always_outside(forms: Sequence[str]) -> np.ndarray:
    """Highly fluorinated solvents and siloxanes, for which the correlations fail whatever the leverage."""

    def outside(form: str) -> bool:
        if "F" not in form and "Si" not in form:
            return False
        molecule = Chem.MolFromSmiles(form)
        fluorines = len(molecule.GetSubstructMatches(_ALKYL_FLUORINE))
        return fluorines >= HIGHLY_FLUORINATED or molecule.HasSubstructMatch(_SILOXANE)

    return np.array([outside(form) for form in forms], dtype=bool)


@dataclass(frozen=True)
class Correlations:
    """Each of s, a, b, v, l and c as a sum of TERMS."""

    weights: np.ndarray  # (6, 9)
    scatter: np.ndarray  # (6, 6)
    """The covariance of calibrated parameters about the correlations. Errors in v, l and c largely cancel."""
    moments: np.ndarray  # (6, 6)
    """The mean products of the training solvents' descriptors, which give the leverage."""
    n: int
    rmse: float
    """The typical scatter of log K about a calibrated equation, which an estimated one has too."""

    def parameters(self, descriptors: np.ndarray, small_values: bool = True) -> np.ndarray:
        """(n, 6) descriptors of solvents to their (n, 6) PARAMETERS."""
        return np.where(ruled_zero(descriptors), 0.0, self._unzeroed(descriptors, small_values))

    def leverage(self, descriptors: np.ndarray) -> np.ndarray:
        return ((descriptors @ np.linalg.pinv(self.moments * self.n, hermitian=True)) * descriptors).sum(axis=1)

    def levels(self, descriptors: np.ndarray, forms: Sequence[str] | None = None) -> np.ndarray:
        """Each solvent's level, 0–3. Without `forms`, fluorinated solvents and siloxanes go unnoticed."""
        levels = leverage_levels(self.leverage(descriptors), len(self.moments) / self.n)
        if forms is None:
            return levels
        return np.maximum(levels, Level.OUT_OF_DOMAIN * is_always_outside(forms)).astype(np.int8)

    def covariance(
        self, descriptors: np.ndarray, covariance: np.ndarray | None = None, small_values: bool = True
    ) -> np.ndarray:
        """The (n, 6, 6) covariance of the parameters: the scatter, plus what the descriptors' own brings.

        Slopes are taken across ± one standard error, since Iab has none at A = 0 and the rules are steps.
        """
        total = np.tile(self.scatter, (len(descriptors), 1, 1))
        if covariance is not None:
            variances, axes = np.linalg.eigh(covariance)
            for step in (axes * np.sqrt(variances.clip(0))[:, None, :]).transpose(2, 0, 1):
                above, below = (self._unzeroed(descriptors + sign * step, small_values) for sign in (1, -1))
                total += np.einsum("ni,nj->nij", above - below, above - below) / 4
        free = ~ruled_zero(descriptors)
        return total * free[:, :, None] * free[:, None, :]

    def equations(
        self,
        descriptors: np.ndarray,
        covariance: np.ndarray | None = None,
        forms: Sequence[str] | None = None,
        small_values: bool = True,
    ) -> list[Equation]:
        """Equations against air for solvents with these (n, 6) descriptors and their (n, 6, 6) covariance."""
        return estimated_equations(
            self.parameters(descriptors, small_values),
            self.covariance(descriptors, covariance, small_values),
            self.levels(descriptors, forms),
            self.rmse,
        )

    def probe(self) -> np.ndarray:
        return self.parameters(TYPICAL_DESCRIPTORS)

    def _unzeroed(self, descriptors: np.ndarray, small_values: bool) -> np.ndarray:
        values = terms(descriptors) @ self.weights.T
        values[:, :3] = values[:, :3].clip(0)
        if small_values:
            values[:, :2] = np.where(ruled_small(descriptors)[:, :2], (SMALL_S, SMALL_A), values[:, :2])
        return values


def estimated_equations(
    parameters: np.ndarray, covariance: np.ndarray, levels: np.ndarray, rmse: float
) -> list[Equation]:
    """Equations from (n, 6) PARAMETERS, their (n, 6, 6) covariance and (n,) levels."""
    coefficients, spreads = np.pad(parameters, ((0, 0), (1, 0))), np.pad(covariance, ((0, 0), (1, 0), (1, 0)))
    return [
        Equation(row, spread, rmse, Origin.ESTIMATED, level=int(level))
        for row, spread, level in zip(coefficients, spreads, levels, strict=True)
    ]


def refit(descriptors: np.ndarray, parameters: np.ndarray, solutes: np.ndarray, rmse: float) -> Correlations:
    """The published terms, weighted anew for solvents with these (n, 6) descriptors and calibrated parameters.

    What is minimised is the error in log K of the (m, 6) `solutes`, and not in each parameter apart, since
    calibration can trade v against l and c. A weight that these solvents say little about stays as published.
    """
    metric = np.linalg.qr(design_matrix(solutes)[:, 1:] / np.sqrt(len(solutes))).R
    which, term = np.nonzero(PUBLISHED.weights)
    zero, small = ruled_zero(descriptors), ruled_small(descriptors)
    ruled = np.where(zero | small, PUBLISHED.parameters(descriptors), 0.0)
    slopes = (terms(descriptors)[:, term] * ~(zero | small)[:, which])[:, None, :] * metric[:, which]
    weights = PUBLISHED.weights.copy()
    slopes = slopes.reshape(-1, len(term))
    misfit = ((parameters - ruled) @ metric.T).ravel() - slopes @ weights[which, term]
    weights[which, term] += np.linalg.solve(slopes.T @ slopes + ANCHOR * np.eye(len(term)), slopes.T @ misfit)

    n = len(descriptors)
    moments = descriptors.T @ descriptors / n
    residuals = parameters - Correlations(weights, PUBLISHED.scatter, moments, n, rmse).parameters(descriptors)
    return Correlations(weights, residuals.T @ residuals / (n - len(term) / len(PARAMETERS)), moments, n, rmse)


PUBLISHED = Correlations(
    weights=np.array(
        [
            [0, 1.327, 0, 0, -0.239, -0.405, -0.507, 0, 1.871],
            [0, -1.582, 0, 2.845, 0.607, 0, 0.421, 0, 0],
            [0, -0.228, 0.747, 0, 0, 0.312, 0.378, 0, 0],
            [-0.583, -0.279, 0, 0, 0, 0, -0.918, 0.980, -0.451],
            [0.215, -0.119, 0, 0, 0, 0, 0.053, -0.152, 0.986],
            [-0.253, 0, 0, -0.296, 0, 0, 0, 0.157, -0.189],
        ]
    ),
    scatter=np.array(
        [
            [0.08738, -0.09278, 0.00254, -0.01129, -0.00882, -0.00755],
            [-0.09278, 0.59103, -0.03350, 0.06693, 0.00171, 0.00224],
            [0.00254, -0.03350, 0.05677, -0.01139, -0.00140, -0.00270],
            [-0.01129, 0.06693, -0.01139, 0.17637, -0.03127, -0.01458],
            [-0.00882, 0.00171, -0.00140, -0.03127, 0.00790, 0.00411],
            [-0.00755, 0.00224, -0.00270, -0.01458, 0.00411, 0.01119],
        ]
    ),
    moments=np.array(
        [
            [0.154878, 0.245224, 0.046085, 0.152377, 0.259682, 1.07987],
            [0.245224, 0.540074, 0.106189, 0.374953, 0.522651, 2.132211],
            [0.046085, 0.106189, 0.063124, 0.099803, 0.122912, 0.475764],
            [0.152377, 0.374953, 0.099803, 0.325918, 0.417004, 1.616209],
            [0.259682, 0.522651, 0.122912, 0.417004, 0.908893, 3.29742],
            [1.07987, 2.132211, 0.475764, 1.616209, 3.29742, 12.308078],
        ]
    ),
    n=66,
    rmse=0.17,
)
"""The weights of Brown 2021 (doi:10.1016/j.fluid.2021.113035). The rest is computed from its training solvents."""

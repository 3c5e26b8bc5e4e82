"""The numbers behind Williams and influence plots (Toots et al. 2022, section 4.6).

They are exact for least squares. For other learners, they pair the learner's residuals with a linear leverage.
"""

import numpy as np

SUSPECT_RESIDUAL, OUTLYING_RESIDUAL = 2.0, 3.0
INFLUENTIAL_COOK = 1.0


def studentised(residuals: np.ndarray, leverage: np.ndarray, terms: int) -> np.ndarray:
    """Training residuals over s·√(1 − h). `terms` counts the intercept."""
    spread = np.sqrt(residuals @ residuals / max(len(residuals) - terms, 1) * _slack(leverage))
    return np.divide(residuals, spread, out=np.zeros(len(residuals)), where=spread > 0)


def cooks_distance(residuals: np.ndarray, leverage: np.ndarray, terms: int) -> np.ndarray:
    return studentised(residuals, leverage, terms) ** 2 * leverage / (terms * _slack(leverage))


def _slack(leverage: np.ndarray) -> np.ndarray:
    return np.maximum(1 - leverage, 1e-9)

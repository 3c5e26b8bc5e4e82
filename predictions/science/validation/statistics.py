"""How well predictions agree with measurements. A statistic that the data do not define is NaN."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from predictions.science.estimates import Z95


@dataclass(frozen=True)
class Agreement:
    n: int
    r2: float
    """1 − Σ(y − ŷ)²/Σ(y − ȳ)², about these compounds' own mean. For unseen compounds this is Q²."""
    rmse: float
    mae: float
    bias: float
    """The mean of predicted less measured."""
    aard: float
    """The mean of |y − ŷ|/|y|, in per cent. It is undefined if a measured value is zero."""
    ccc: float
    """Lin's concordance correlation coefficient."""

    def figures(self, part: str) -> dict[str, float]:
        """Named like `rmse_test`. Outside `train`, R² is named `q2`."""
        names = {"r2": "r2" if part == "train" else "q2"}
        return {f"{names.get(name, name)}_{part}": float(value) for name, value in asdict(self).items()}


def agreement(measured: np.ndarray, predicted: np.ndarray) -> Agreement:
    measured, predicted = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    errors = predicted - measured
    covariance = np.mean((measured - measured.mean()) * (predicted - predicted.mean()))
    return Agreement(
        n=len(measured),
        r2=1 - _ratio(np.mean(errors**2), measured.var()),
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(np.abs(errors).mean()),
        bias=float(errors.mean()),
        aard=float(100 * np.abs(errors / measured).mean()) if measured.all() else np.nan,
        ccc=_ratio(2 * covariance, measured.var() + predicted.var() + errors.mean() ** 2),
    )


def golbraikh_tropsha(measured: np.ndarray, predicted: np.ndarray, q2_cv: float) -> pd.DataFrame:
    """Golbraikh and Tropsha's criteria for a test set: criterion, value, requirement, met.

    k and r₀² belong to the regression of measured on predicted through the origin; k′ and r₀′² to the reverse.
    """
    y, p = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    r2 = _ratio(np.mean((y - y.mean()) * (p - p.mean())) ** 2, y.var() * p.var())
    k, k_reverse = _ratio(y @ p, p @ p), _ratio(y @ p, y @ y)
    r0, r0_reverse = agreement(y, k * p).r2, agreement(p, k_reverse * y).r2
    loss = _ratio(r2 - max(r0, r0_reverse), r2)
    slope = min(k, k_reverse, key=lambda slope: abs(slope - 1))
    rows = [
        ("Q², cross-validated", q2_cv, "> 0.5", q2_cv > 0.5),
        ("r², test set", r2, "> 0.6", r2 > 0.6),
        ("(r² − r₀²)/r² or (r² − r₀′²)/r²", loss, "< 0.1", loss < 0.1),
        ("k or k′", slope, "0.85 to 1.15", 0.85 <= slope <= 1.15),
        ("|r₀² − r₀′²|", abs(r0 - r0_reverse), "< 0.3", abs(r0 - r0_reverse) < 0.3),
    ]
    return pd.DataFrame(rows, columns=["criterion", "value", "requirement", "met"])


def coverage(errors: np.ndarray, standard_errors: np.ndarray) -> float:
    """The share of errors within their 95 % intervals."""
    return float(np.mean(np.abs(errors) <= Z95 * standard_errors))


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else np.nan

"""Validation figures in words. A figure is named by its statistic and its part, such as `rmse_test`."""

from collections.abc import Mapping

PARTS = {"train": "Fit", "cv": "Cross-validation", "loo": "Leave-one-out", "test": "Test set"}
STATISTICS = {
    "n": "n",
    "q2": "R² or Q²",
    "rmse": "RMSE",
    "mae": "MAE",
    "bias": "Bias",
    "aard": "AARD, %",
    "ccc": "CCC",
    "coverage": "Share inside the 95 % interval",
}
_IN_A_SENTENCE = {**STATISTICS, "q2": "Q²", "r2": "R²", "bias": "bias", "coverage": "share inside the 95 % interval"}


def in_words(figures: Mapping[str, float], part: str) -> str:
    """Such as “n = 21; Q² = 0.712; RMSE = 0.183.” Empty if the part has no figures."""
    found = {label: figures[key] for name, label in _IN_A_SENTENCE.items() if (key := f"{name}_{part}") in figures}
    return "; ".join(f"{label} = {number(value)}" for label, value in found.items()) + "." * bool(found)


def number(value: float) -> str:
    """Three significant digits, or a large number whole."""
    return (f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−", value < 0)

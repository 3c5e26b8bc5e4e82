"""Validation figures in words. A figure is named by its statistic and its part, such as `rmse_test`."""

from collections.abc import Iterable, Mapping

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


def in_words(figures: Mapping[str, float], part: str, statistics: Iterable[str] = _IN_A_SENTENCE) -> str:
    """Such as “n = 21; Q² = 0.712; RMSE = 0.183.” Empty if the part has no figures."""
    found = {_IN_A_SENTENCE[name]: figures[key] for name in statistics if (key := f"{name}_{part}") in figures}
    return "; ".join(f"{label} = {number(value)}" for label, value in found.items()) + "." * bool(found)


def by_quantity(figures: Mapping[str, float], statistic: str) -> str:
    """For figures named like `rmse_E`: “E 0.081, S 0.19”."""
    parted = {name.partition("_"): value for name, value in figures.items()}
    return ", ".join(
        f"{name} {number(value)}" for (kind, _, name), value in parted.items() if kind == statistic and name
    )


def number(value: float) -> str:
    """Three significant digits, or a large number whole."""
    return "−" * bool(value < 0) + format(abs(value), ".0f" if abs(value) >= 100 else ".3g")


def listed(values: Iterable[float]) -> str:
    *first, last = map(number, values)
    return f"{', '.join(first)} and {last}"

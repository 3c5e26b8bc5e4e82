"""Scales the state's standard errors until they cover 95 % of the values that were hidden from it.

Real misses have heavier tails than the state allows for, most of all for large polar compounds.
"""

import numpy as np

from predictions.science.evidence.state import Settings
from predictions.science.uncertainty.calibration import IntervalScaler

PREFIX = "interval of "
"""The settings of a kind of quantity's scaler are under its name after this."""
LEAST_FACTOR = 0.85
"""What was learnt on familiar compounds and equations may widen an interval far, but narrow one only a little."""
ANY_RATIO = "log K against water"


def interval_difficulty(
    of_compounds: np.ndarray, errors: np.ndarray, left_by_evidence: np.ndarray, is_measured: np.ndarray
) -> np.ndarray:
    """Return the features that an interval is scaled by.

    `of_compounds` is the state's own difficulty, and `left_by_evidence` the share of the models' variance that the
    compound's values leave.
    """
    return np.column_stack(
        [np.log(errors.clip(0.05, 2)), of_compounds[:, 1:], left_by_evidence.clip(0, 1), is_measured]
    )


def interval_factors(settings: Settings, kinds: np.ndarray, difficulty: np.ndarray) -> np.ndarray:
    """Return what to multiply the errors by. A site's own ratio is scaled as log K against water is."""
    factors = np.ones(len(difficulty))
    for kind in set(kinds.tolist()) - {""}:
        if numbers := settings.get(PREFIX + kind) or settings.get(PREFIX + ANY_RATIO):
            intercept, least, most, *slopes = numbers
            scaler = IntervalScaler(np.array(slopes), intercept, least, most, floor=LEAST_FACTOR)
            factors[kinds == kind] = scaler(difficulty[kinds == kind])
    return factors


def as_settings(kind: str, scaler: IntervalScaler) -> dict[str, list[float]]:
    numbers = np.array([scaler.intercept, scaler.least, scaler.most, *scaler.slopes], float)
    return {PREFIX + kind: (numbers.round(3) + 0.0).tolist()}

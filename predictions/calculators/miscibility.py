"""Whether two liquids mix, judged by how much each prefers itself to the other.

In Flory–Huggins theory, liquids of equal size separate when χ, which is then ln K(itself/the other), passes 2.
Liquids that associate break the symmetry (ethanol shuns hexane far more than hexane shuns ethanol), and the smaller
of the two ratios decides. It must clear its limit by its standard error.
"""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature
from curation.domain.phases import WATER
from predictions.calculators.pairs import log_k_of_pairs
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor

CRITICAL_LOG_K = 2 / np.log(10)
MISCIBLE_LOG_K = 0.7
"""Between the two limits lie pairs of both kinds: water mixes with 2-butoxyethanol, but not with 2-butanone."""


class Miscibility(StrEnum):
    MISCIBLE = "miscible"
    IMMISCIBLE = "immiscible"
    UNSURE = "unsure"


def miscibilities(predictor: Predictor, liquids: Sequence[Phase], other: Phase) -> list[Miscibility]:
    """Whether each pair of liquids mixes at 25 °C."""
    values, errors = self_preferences(predictor, liquids, other)
    verdicts = np.select(
        [(values + errors < MISCIBLE_LOG_K).any(axis=1), (values - errors > CRITICAL_LOG_K).all(axis=1)],
        [Miscibility.MISCIBLE, Miscibility.IMMISCIBLE],
        Miscibility.UNSURE,
    )
    # A liquid has a wet form on record only because it forms a phase of its own beside water.
    separate = [other.key == WATER and predictor.phases.twin(each, wet=True).record_id for each in liquids]
    return [
        Miscibility.MISCIBLE if liquid.key == other.key else Miscibility.IMMISCIBLE if known else Miscibility(verdict)
        for liquid, known, verdict in zip(liquids, separate, verdicts, strict=True)
    ]


def self_preferences(predictor: Predictor, liquids: Sequence[Phase], other: Phase) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) log K(itself/the other) and their errors: of each liquid, and of the other. NaN for an ionic liquid."""
    phases = [predictor.phases.twin(phase, wet=False) for phase in (*liquids, other)]
    routes = predictor.routes(phases[:-1], phases[-1], wet=False)
    pure = [row for row, phase in enumerate(phases) if phase.compound]
    position = {row: position for position, row in enumerate(pure)}
    solutes = predictor.describe([phase.compound for phase in phases if phase.compound])
    values, errors = np.full((2, len(liquids), 2), np.nan)
    for side, (sign, owners) in enumerate([(1, range(len(liquids))), (-1, [len(liquids)] * len(liquids))]):
        asked = {row: position[owner] for row, owner in enumerate(owners) if owner in position}
        answers = log_k_of_pairs(predictor, solutes, list(asked.values()), [routes[row] for row in asked])
        values[list(asked), side], errors[list(asked), side] = sign * answers.values, answers.errors
    return values, errors


def require_two_phases(predictor: Predictor, one: Phase, other: Phase, vouched: bool) -> None:
    """Refuse two liquids that mix, and two that may, unless the user has `vouched` for them."""
    if not all(phase.can_be_wet or phase.key == WATER for phase in (one, other)):
        return
    one, other = (other, one) if one.key == WATER else (one, other)
    verdict = miscibilities(predictor, [one], other)[0]
    if verdict is Miscibility.MISCIBLE:
        raise PredictionError(f"{one.name} and {other.name} mix, so they form no two phases. Choose another solvent.")
    if verdict is Miscibility.UNSURE and not vouched:
        raise PredictionError(
            f"{one.name} and {other.name} may mix. If you know that they form two phases, say so (`two_phases`)."
        )


def miscibility_note(kelvin: float) -> str:
    return "" if is_same_temperature(kelvin, STANDARD_TEMPERATURE) else "Whether liquids mix is judged at 25 °C."

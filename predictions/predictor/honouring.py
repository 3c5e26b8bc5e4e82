"""An input that an answer would not honour is refused, so that nobody gets the answer to another question."""

from collections.abc import Collection

from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature
from predictions.predictor.log_d import PH_NEEDS_SOLVENT
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import keys_asked, quantity
from predictions.predictor.quantities import Quantity
from predictions.predictor.question import Question
from predictions.predictor.rows import RowConditions

_NOT_BOTH = "Ask for a property or for log K in a solvent, not both. A property has its own phases."


def check_question(predictor: Predictor, question: Question, own_phases: Collection[str] = ()) -> None:
    """Raises PredictionError for options that would spoil every row of any table."""
    named = [name for name in (*question.solvents, question.against) if name and name not in own_phases]
    for found in predictor.phases.find_all(named) if named else ():
        if isinstance(found, PredictionError):
            raise found
    quantities = [quantity(predictor, key) for key in keys_asked(predictor, question)]
    if len(quantities) > 1 and (odd := next((each for each in quantities if each.is_of_ionic_liquids), None)):
        raise PredictionError(f"“{odd.name}” is of ionic liquids, and not of solutes. Ask for it alone.")
    if quantities and question.has_ionisation:
        raise PredictionError(PH_NEEDS_SOLVENT)
    for asked in quantities:
        for solvent in question.solvents or ("",):
            phases = ((name,) if name else () for name in (solvent, question.against))
            if reason := _why_not_in_phases(predictor, asked, RowConditions(next(phases), next(phases), question.wet)):
                raise PredictionError(reason)


def why_not_for_property(predictor: Predictor, asked: Quantity, conditions: RowConditions) -> str:
    """Why the property cannot be given under a row's conditions; empty if it can."""
    if conditions.temperature and not is_same_temperature(conditions.temperature, asked.temperature):
        if not asked.has_temperature:
            return f"The {asked.name} does not depend on a temperature. Leave that out."
        return f"This property is modelled at {asked.temperature:g} K, not at {conditions.temperature:g} K."
    return _why_not_in_phases(predictor, asked, conditions)


def why_not_for_descriptors(conditions: RowConditions) -> str:
    """Why a row that names no solvent and no property cannot be given its descriptors; empty if it can."""
    given = {
        "`against`": bool(conditions.against),
        "`wet`": bool(conditions.wet),
        "a temperature": not is_same_temperature(conditions.temperature or STANDARD_TEMPERATURE, STANDARD_TEMPERATURE),
    }
    if unused := [name for name, is_given in given.items() if is_given]:
        return f"Descriptors do not depend on {' or '.join(unused)}. Name a solvent, or leave that out."
    return ""


def _why_not_in_phases(predictor: Predictor, asked: Quantity, conditions: RowConditions) -> str:
    """A solubility in water may be asked for with water as the solvent."""
    if conditions.against or conditions.wet is not None:
        return _NOT_BOTH
    if not conditions.solvent:
        return ""
    if not asked.is_in_water:
        return _NOT_BOTH
    (phase,) = predictor.phases.find_agreed([conditions.solvent])
    if len(conditions.solvent) > 1 and isinstance(phase, PredictionError):
        return str(phase)
    if isinstance(phase, Phase) and phase.key == predictor.phases.water.key:
        return ""
    return f"partdb gives the {asked.name} only, and none in {conditions.solvent[0]}. {_NOT_BOTH}"

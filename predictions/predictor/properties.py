"""Questions about a property or a study, by its key."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from predictions.methods.endpoints import endpoints
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.predicted import PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.quantities import PropertyQuantity, Quantity
from predictions.predictor.question import ALL_PROPERTIES, Question
from predictions.science.neighbours import Neighbour


@dataclass(frozen=True)
class PropertyChoice:
    key: str
    name: str
    unit: str
    has_model: bool
    """Whether it can be estimated: by a model of its own or, for a partition ratio, as log K."""
    is_study: bool = False


def property_choices(predictor: Predictor) -> list[PropertyChoice]:
    """The snapshot's properties, and then its studies."""
    properties = _properties(predictor)
    return [
        PropertyChoice(key, each.name, each.unit, each.has_model(predictor.snapshot), key not in properties)
        for key, each in (properties | _studies(predictor)).items()
    ]


def keys_asked(predictor: Predictor, question: Question) -> list[str]:
    """The keys of the question's properties, each once, with ALL_PROPERTIES spelled out."""
    known = _properties(predictor)
    spelled_out = (known if key == ALL_PROPERTIES and key not in known else [key] for key in question.properties)
    return list(dict.fromkeys(key for keys in spelled_out for key in keys))


def predict_property(predictor: Predictor, solutes: DescribedSolutes, key: str) -> Predictions:
    return quantity(predictor, key).answer(predictor, solutes)


def property_neighbours(predictor: Predictor, key: str, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
    """The training compounds most like each form, nearest first. None where there is no model to ask."""
    return quantity(predictor, key).model.neighbours(predictor.snapshot, forms, count)


def quantity(predictor: Predictor, key: str) -> Quantity:
    """Raises PredictionError for a key that is neither a property's nor a study's."""
    if found := _properties(predictor).get(key) or _studies(predictor).get(key):
        return found
    from predictions.predictor.studies import why_withdrawn

    if reason := why_withdrawn(predictor.records, key):
        raise PredictionError(f"The study {key} cannot answer. {reason}")
    keys = ", ".join(_properties(predictor) | _studies(predictor))
    raise PredictionError(f"There is no property or study “{key}”. Choose from: {keys}.")


# Each quantity keeps its index of measurements for as long as the predictor lives.
_PROPERTIES: WeakKeyDictionary[Predictor, dict[str, Quantity]] = WeakKeyDictionary()
_STUDIES: WeakKeyDictionary[Predictor, dict[str, Quantity]] = WeakKeyDictionary()


def _properties(predictor: Predictor) -> dict[str, Quantity]:
    if predictor not in _PROPERTIES:
        _PROPERTIES[predictor] = {key: PropertyQuantity(each) for key, each in endpoints(predictor.records).items()}
    return _PROPERTIES[predictor]


def _studies(predictor: Predictor) -> dict[str, Quantity]:
    from predictions.predictor.studies import study_quantities

    if predictor not in _STUDIES:
        studies = study_quantities(predictor.undisputed)
        _STUDIES[predictor] = {key: each for key, each in studies.items() if key not in _properties(predictor)}
    return _STUDIES[predictor]

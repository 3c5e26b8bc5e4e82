import pytest

from predictions.calculators.catalogue import CALCULATORS
from predictions.predictor.inputs import build
from predictions.predictor.predictor import Predictor


@pytest.fixture(scope="session")
def predictor(sample_snapshot):
    return Predictor(sample_snapshot)


@pytest.fixture
def calculate(predictor):
    return lambda key, **inputs: CALCULATORS[key].run(predictor, build(CALCULATORS[key].question, inputs))


@pytest.fixture
def log_k(predictor):
    """The predictor's own answer."""

    def answer(solute, solvent, against="air"):
        (route,) = predictor.routes([predictor.phase(solvent)], predictor.phase(against))
        return predictor.log_k(predictor.describe([predictor.compound(solute)]), route)[0]

    return answer

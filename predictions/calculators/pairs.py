"""Asks the predictor about many solutes and phases at once."""

from collections.abc import Sequence

import numpy as np

from curation.chemistry.structures import StructureError
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route


def find_all(predictor: Predictor, texts: Sequence[str]) -> list[Phase]:
    """Raises PredictionError for the first that is no phase."""
    phases = []
    for found in predictor.phases.find_all(texts):
        if isinstance(found, PredictionError):
            raise found
        phases.append(found)
    return phases


def describe_all(predictor: Predictor, texts: list[str]) -> DescribedSolutes:
    """Raises PredictionError for the first text that names no structure."""
    compounds = []
    for number, found in enumerate(predictor.solutes.find_all(texts), 1):
        if isinstance(found, StructureError):
            raise PredictionError(f"Solute {number}: {found}")
        compounds.append(found)
    return predictor.describe(compounds)


def log_k_of_pairs(
    predictor: Predictor, solutes: DescribedSolutes, rows: Sequence[int], routes: Sequence[Route]
) -> Predictions:
    """The predictor's answer for the solute in each of `rows`, along the route beside it."""
    return predictor.log_k_of_pairs(solutes, np.array(rows, int), routes, np.arange(len(routes)))

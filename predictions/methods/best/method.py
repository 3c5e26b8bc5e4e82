"""The default method, as the predictor sees it."""

from collections.abc import Sequence

import numpy as np

from curation.domain.records import Records
from predictions.methods.best.descriptors import (
    DESCRIPTOR_RECIPE,
    ESTIMATES,
    FEATURES,
    HYDROPHOBICITY,
    FittedDescriptors,
    StoredEstimates,
)
from predictions.methods.best.solvents import SOLVENTS, FittedSolvents, SolventModel
from predictions.methods.method import Contribution, DescriptorTable
from predictions.science.estimates import Estimates
from predictions.science.gp.descriptors.model import DescriptorModel
from predictions.science.lfer.correlations import PUBLISHED
from predictions.science.lfer.cycles import Leg
from predictions.science.lfer.equations import Equation
from predictions.science.lfer.propagation import propagate
from predictions.science.neighbours import Neighbour
from predictions.snapshots.recipes import Recipe
from predictions.snapshots.snapshot import Snapshot


def recipes(records: Records) -> list[Recipe]:
    return [FEATURES, HYDROPHOBICITY, DESCRIPTOR_RECIPE, ESTIMATES, SOLVENTS]


class Best:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @staticmethod
    def is_in(snapshot: Snapshot) -> bool:
        return ESTIMATES.name in snapshot

    def descriptors(self, forms: Sequence[str], unseen: bool = True) -> Estimates:
        stored = self._snapshot.model(ESTIMATES.name, StoredEstimates)
        return stored.estimate(forms, otherwise=lambda new: self._model().estimate(new), unseen=unseen)

    def solvents(self, solvents: DescriptorTable, calibrated: Sequence[Equation | None]) -> list[Equation]:
        if SOLVENTS.name in self._snapshot:
            stored = self._snapshot.unchecked_model(SOLVENTS.name, FittedSolvents)
            return stored.equations(solvents, calibrated, otherwise=lambda new: self._solvent_model().equations(new))
        estimated = PUBLISHED.equations(solvents.estimates.values, solvents.estimates.covariance, solvents.forms)
        return [known or estimate for known, estimate in zip(calibrated, estimated, strict=True)]

    def log_k(self, legs: Sequence[Leg], solutes: DescriptorTable) -> Estimates:
        found = propagate(legs, solutes.estimates, solutes.measured)
        return Estimates.single(found.values, np.sqrt(found.variances), found.levels)

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        return self._model().neighbours(forms, count)

    def explain(self, form: str) -> dict[str, list[Contribution]]:
        return {}

    def _solvent_model(self) -> SolventModel:
        return self._snapshot.model(SOLVENTS.name, FittedSolvents).model

    def _model(self) -> DescriptorModel:
        return self._snapshot.model(DESCRIPTOR_RECIPE.name, FittedDescriptors).model

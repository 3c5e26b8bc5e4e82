"""Answers the pKa of the most acidic group, and of the most basic."""

import statistics
from dataclasses import replace

import numpy as np

from curation.chemistry.ionisation import SITE_KINDS
from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature
from curation.domain.quantities import PKA_ACID
from predictions.methods.endpoints import Endpoint
from predictions.methods.evidence.reconciling import Support
from predictions.methods.pka import PKA, pka_model_of
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.ions import KOW
from predictions.predictor.predicted import CALCULATED, ESTIMATED, MEASURED, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.quantities import Quantity
from predictions.predictor.served import ServedModel
from predictions.science.evidence.posterior import INFORMED
from predictions.science.ions.constants import Constants
from predictions.science.pka.model import PkaModel
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot

TYPICAL_NOTE = "This snapshot has no pKa model, so an estimated pKa is only the typical one of its kind of group."
CARRIED_NOTE = "From the value at 25 °C: a base's by Perrin's rule, and an acid's unchanged."


def typical_notes(snapshot: Snapshot, constants: Constants) -> list[str]:
    """Return TYPICAL_NOTE for each compound that has a step which no model estimated, and otherwise nothing."""
    has_estimate = (constants.has_step & ~constants.is_known).any(axis=1)
    return [TYPICAL_NOTE * (each and PKA.name not in snapshot) for each in has_estimate.tolist()]


class ServedPka(ServedModel):
    def load(self, snapshot: Snapshot) -> PkaModel:  # type: ignore[override]
        if model := pka_model_of(snapshot):
            return model
        raise SnapshotError(self.why_absent(snapshot))


class PkaQuantity(Quantity):
    is_at_any_temperature = may_be_absent = reads_ph = True

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(ServedPka(PKA.name, endpoint.name), endpoint.unit)
        self._of_acids = endpoint.key == PKA_ACID

    @property
    def temperature(self) -> float:
        return STANDARD_TEMPERATURE

    def has_model(self, snapshot: Snapshot) -> bool:
        return True

    def answer(self, predictor: Predictor, solutes: DescribedSolutes, kelvin: float | None = None) -> Predictions:
        ions, compounds = solutes.ions, solutes.positions
        is_carried = bool(kelvin) and not is_same_temperature(kelvin, STANDARD_TEMPERATURE)
        constants = ions.refined.take(compounds)
        columns = constants.strongest(self._of_acids)
        cells = np.arange(len(solutes)), columns
        is_informed = constants.errors[cells] ** 2 < INFORMED * ions.measured.errors[compounds, columns] ** 2
        bases = np.select(
            [constants.is_known[cells], is_informed], [CALCULATED if is_carried else MEASURED, CALCULATED], ESTIMATED
        )
        constants = constants.at(kelvin) if kelvin and is_carried else constants
        answers = Predictions(
            constants.values[cells], constants.errors[cells], constants.levels[cells], bases.astype(np.int8)
        )
        for row, (column, kind) in enumerate(zip(columns.tolist(), constants.kinds[cells].tolist(), strict=True)):
            if column < 0:
                answers.refuse(row, f"It has no {'acidic' if self._of_acids else 'basic'} group that ionises in water.")
                continue
            answers.remark(row, f"Of the {SITE_KINDS[kind].name}." if kind >= 0 else "")
            answers.remark(row, CARRIED_NOTE * is_carried)
            if supports := ions.supports(compounds[row], column):
                answers.remark_disputes(row, supports)
                answers.supports[row] = (
                    tuple(replace(each, value=None) for each in supports) if is_carried else supports
                )
            if bases[row] == MEASURED:
                answers.reported[row] = statistics.median(each.value or 0.0 for each in supports if not each.dispute)
        log_d, ids = ions.rows_at_ph(KOW), solutes.estimates.evidence.ids
        for row in np.flatnonzero(is_informed & (columns >= 0)).tolist():
            own = ids[log_d.rows[log_d.compounds == compounds[row]]].tolist()
            answers.supports[row] = tuple(Support(key, "", 1 / len(own)) for key in own)
        return answers

"""Answers a property: a measurement, then log K from measured inputs where that is surer, then its model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from curation.chemistry.structures import StructureError
from curation.domain.conditions import ROOM_TEMPERATURE, STANDARD_TEMPERATURE, is_same_temperature
from curation.domain.phases import State
from curation.domain.quantities import MELTING_POINT
from predictions.methods.endpoints import Endpoint, endpoints
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.measured import Measured, MeasuredValues, error_share
from predictions.predictor.predicted import BASES, DISAGREEMENT, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.served import ServedModel
from predictions.predictor.solutes import Compound, Subject
from predictions.science.estimates import Z95, Basis
from predictions.snapshots.snapshot import Snapshot

MIRROR_FORM_NOTE = (
    "It was measured on another mirror form. A racemate and an enantiomer can melt and dissolve differently."
)
STATE_NOTES = {
    State.SOLID: "Of the solid, not the subcooled liquid.",
    State.LIQUID: "Of the liquid.",
    State.GAS: "This is a gas at 25 °C: a solubility is under about 1 atm of it, and a pressure is over its liquid.",
    State.UNSURE: "Of the solid if it melts above 25 °C, which is uncertain; not of a subcooled liquid.",
}
SUBCOOLED_NOTE = "Of the subcooled liquid, not the solid."
_MEASURED, _CALCULATED = BASES.index(Basis.MEASURED), BASES.index(Basis.CALCULATED)


class Quantity(ABC):
    """What a key stands for."""

    has_temperature = True
    is_in_water = False
    """Whether it is a solubility in water."""
    is_of_ionic_liquids = False
    """Whether what it is asked about is an ionic liquid, and not a solute."""

    def __init__(self, model: ServedModel, unit: str) -> None:
        self.model, self.name, self.unit = model, model.title, unit

    @property
    @abstractmethod
    def temperature(self) -> float:
        """In kelvin."""

    @abstractmethod
    def answer(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions: ...

    def has_model(self, snapshot: Snapshot) -> bool:
        return self.model.name in snapshot

    def find_all(self, predictor: Predictor, texts: Sequence[Subject]) -> list[Compound | StructureError]:
        return predictor.solutes.find_all(texts)

    def remark_temperature(self, answers: Predictions) -> None:
        if not is_same_temperature(self.temperature, STANDARD_TEMPERATURE):
            for row in range(len(answers.values)):
                remark(answers, row, f"At {self.temperature:g} K.")


class PropertyQuantity(Quantity):
    def __init__(self, endpoint: Endpoint, model: ServedModel | None = None) -> None:
        super().__init__(model or ServedModel(endpoint.model_name, endpoint.name), endpoint.unit)
        self.endpoint = endpoint
        self.is_in_water, self.has_temperature = endpoint.spec.is_solubility_in_water, endpoint.spec.has_temperature
        self._is_of_crystals = endpoint.spec.key == MELTING_POINT or self.is_in_water

    @property
    def temperature(self) -> float:
        return self.endpoint.temperature

    def has_model(self, snapshot: Snapshot) -> bool:
        return self.model.name in snapshot or self.endpoint.phases is not None

    def answer(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions:
        endpoint, answers = self.endpoint, self.without_measurements(predictor, solutes)
        remarks = [""] * len(solutes)
        if endpoint.spec.depends_on_state:
            remarks = [STATE_NOTES[state] for state in self._states(predictor, solutes)]
        for row in solutes.on_record:
            tiers = solutes.compounds[row].tiers
            if found := self._measured.of(tiers):
                self._prefer(answers, row, found)
                if self._is_of_crystals and found == self._measured.of([solutes.compounds[row].mirror_forms]):
                    remarks[row] = f"{remarks[row]} {MIRROR_FORM_NOTE}".lstrip()
            elif (found := self._subcooled.of(tiers)) and row in answers.refusals:
                self._prefer(answers, row, found)
                remarks[row] = SUBCOOLED_NOTE
            elif found:
                remarks[row] += f" A measurement of the subcooled liquid gives {found.value:.2f}."
        self.remark_temperature(answers)
        for row, compound in enumerate(solutes.compounds):
            if compound.structure.is_salt and not endpoint.is_partitioning:
                reason = f"A salt does not share its {endpoint.name} with its neutral form, and only that is modelled."
                answers.refuse(row, f"{reason} For the neutral form, ask for {compound.form}")
            remark(answers, row, remarks[row])
        return answers

    def without_measurements(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions:
        """The next-best route. A partition ratio with no model is answered as log K, measurements and all."""
        answers = self.model.estimated(predictor.snapshot, solutes)
        has_failed = len(answers.refusals) == len(solutes)
        ratio = self._as_log_k(predictor, solutes) if has_failed or solutes.on_record else None
        if ratio is None or has_failed:
            return ratio or answers
        for row in np.flatnonzero((ratio.bases == _CALCULATED) & (ratio.errors < answers.errors)).tolist():
            ids, note = ratio.measurement_ids.get(row, ()), ratio.notes.get(row, "")
            answers.prefer(row, Measured(ratio.values[row], ratio.errors[row], ids, note), Basis.CALCULATED)
        return answers

    def _prefer(self, answers: Predictions, row: int, found: Measured) -> None:
        if answers.bases[row] == _MEASURED and row not in answers.refusals:
            answers.errors[row] = found.error
        elif self.endpoint.is_logarithm:
            answers.prefer(row, found, tolerance=DISAGREEMENT)
        else:
            answers.prefer(row, found, tolerance=Z95 * math.hypot(found.error, answers.errors[row]))

    def _as_log_k(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions | None:
        phases = [predictor.phases.on_record.get(phase) for phase in self.endpoint.phases or ()]
        # The property says which of a liquid's two phases it means, wet or dry.
        named = [replace(phase, wetness_named=True) for phase in phases if phase]
        if len(named) < 2:
            return None
        (route,) = predictor.routes(named[:1], named[1], estimate=solutes.estimate)
        if not is_same_temperature(route.temperature or STANDARD_TEMPERATURE, self.temperature):
            (route,) = predictor.routes(named[:1], named[1], None, self.temperature, solutes.estimate)
        answers = predictor.log_k(solutes, route)
        for row in np.flatnonzero(answers.bases != _MEASURED).tolist():
            remark(answers, row, " ".join(route.notes))
        return answers

    def _states(self, predictor: Predictor, solutes: DescribedSolutes) -> list[State]:
        """By the melting point, measured or estimated, where there is one. Else by the descriptors alone."""
        states = predictor.states(solutes)
        if self._melting is None:
            return states
        points, room = self._melting.answer(predictor, solutes), ROOM_TEMPERATURE
        estimated = np.isfinite(points.values) & (points.bases != _MEASURED)
        verdicts = np.select([points.low > room, points.high < room], [State.SOLID, State.LIQUID], State.UNSURE)
        return [
            State(verdict) if is_estimated and state is not State.GAS else state
            for state, verdict, is_estimated in zip(states, verdicts, estimated, strict=True)
        ]

    @cached_property
    def _melting(self) -> "PropertyQuantity | None":
        melting = endpoints(self.endpoint.records).get(MELTING_POINT)
        return PropertyQuantity(melting) if melting else None

    @cached_property
    def _measured(self) -> MeasuredValues:
        endpoint = self.endpoint
        share = error_share(*endpoint.records.phases.key[list(endpoint.phases)]) if endpoint.phases else 0
        return MeasuredValues(endpoint.rows, endpoint.assumed_error, share)

    @cached_property
    def _subcooled(self) -> MeasuredValues:
        rows = self.endpoint.all_rows
        return MeasuredValues(rows[rows.subcooled], self.endpoint.assumed_error)


def remark(answers: Predictions, row: int, text: str) -> None:
    if text and row not in answers.refusals:
        answers.notes[row] = f"{answers.notes.get(row, '')} {text}".strip()

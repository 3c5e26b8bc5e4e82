"""Answers a property or a study: a measurement, then log K from measured inputs where that is surer, then the model."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from predictions.estimates import Z95, Basis
from predictions.lfer import liquids
from predictions.lfer.equations import STANDARD_TEMPERATURE
from predictions.methods.endpoints import OF_A_STATE, Endpoint, endpoints
from predictions.predictor.answers import BASES, DISAGREEMENT, Answers, PredictionError
from predictions.predictor.descriptors import Solutes
from predictions.predictor.measured import Measured, MeasuredValues
from predictions.predictor.predictor import Predictor
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.records import SAME_TEMPERATURE

_STATE_NOTES = {
    liquids.State.SOLID: "Of the solid, not the subcooled liquid.",
    liquids.State.LIQUID: "Of the liquid.",
    liquids.State.GAS: "This is a gas at 25 °C: a solubility is under about 1 atm of it, a pressure over its liquid.",
    liquids.State.UNSURE: "Of the solid if it melts above 25 °C, which is uncertain; not of a subcooled liquid.",
}
SUBCOOLED_NOTE = "Of the subcooled liquid, not the solid."
_MEASURED = BASES.index(Basis.MEASURED)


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
    return [question.choice for question in _questions(predictor).values()]


def predict_property(predictor: Predictor, solutes: Solutes, key: str) -> Answers:
    """Raises PredictionError for a key that is neither a property's nor a study's."""
    return _question(predictor, key).answer(predictor, solutes)


class _Property:
    def __init__(self, endpoint: Endpoint, has_model: bool) -> None:
        self.endpoint = endpoint
        self.choice = PropertyChoice(endpoint.key, endpoint.name, endpoint.unit, has_model or bool(endpoint.phases))

    def answer(self, predictor: Predictor, solutes: Solutes) -> Answers:
        endpoint, answers = self.endpoint, self._modelled(predictor, solutes)
        remarks = [""] * len(solutes)
        if endpoint.key in OF_A_STATE:
            remarks = [_STATE_NOTES[state] for state in _states(predictor, solutes)]
        for row in solutes.on_record:
            tiers = solutes.compounds[row].tiers
            found = self._measured.of(tiers)
            if found and answers.bases[row] == _MEASURED and row not in answers.refusals:
                answers.errors[row] = found.error
            elif found:
                answers.prefer(row, found, tolerance=self._tolerance(found, answers.errors[row]))
            elif found := self._subcooled.of(tiers):
                note = f"A measurement of the subcooled liquid gives {found.value:.2f}."
                if row in answers.refusals:
                    answers.prefer(row, found)
                    remarks[row] = SUBCOOLED_NOTE
                else:
                    remarks[row] += f" {note}"
        if abs(endpoint.temperature - STANDARD_TEMPERATURE) >= SAME_TEMPERATURE:
            remarks = [f"At {endpoint.temperature:g} K. {remark}" for remark in remarks]
        for row, (compound, remark) in enumerate(zip(solutes.compounds, remarks, strict=True)):
            if compound.structure.is_salt and not endpoint.is_partitioning:
                reason = f"A salt does not share its {endpoint.name} with its neutral form, and only that is modelled."
                answers.refuse(row, f"{reason} For the neutral form, ask for {compound.form}.")
            _remark(answers, row, remark)
        return answers

    def _modelled(self, predictor: Predictor, solutes: Solutes) -> Answers:
        name, ratio = self.endpoint.model_name, self._as_log_k(predictor, solutes)
        if name not in predictor.snapshot:
            return ratio or Answers.refused(len(solutes), _why_no_model(predictor, name, self.endpoint.name))
        from predictions.methods.properties import PropertyModel

        try:
            model = predictor.snapshot.model(name, PropertyModel)
        except SnapshotError as error:
            return ratio or Answers.refused(len(solutes), str(error))
        answers = Answers.of(model.estimate(solutes.described.forms))
        for row, reason in solutes.refusals.items():
            answers.refuse(row, reason)
        if ratio:
            surer = (ratio.bases == BASES.index(Basis.CALCULATED)) & (ratio.errors < answers.errors)
            for row in np.flatnonzero(surer).tolist():
                ids, note = ratio.measurement_ids.get(row, ()), ratio.notes.get(row, "")
                answers.prefer(row, Measured(ratio.values[row], ratio.errors[row], ids, note), Basis.CALCULATED)
        return answers

    def _as_log_k(self, predictor: Predictor, solutes: Solutes) -> Answers | None:
        """The answers of the property's pair of phases, if it has one and they can be of use."""
        endpoint = self.endpoint
        if not endpoint.phases or (endpoint.model_name in predictor.snapshot and not solutes.on_record):
            return None
        solvent, against = (predictor.phases.on_record.get(phase) for phase in endpoint.phases)
        if not solvent or not against:
            return None
        # The property says which of a liquid's two phases it means, wet or dry.
        solvent, against = (replace(phase, wetness_named=True) for phase in (solvent, against))
        (route,) = predictor.routes([solvent], against, estimate=solutes.estimate)
        if route.temperature and abs(route.temperature - endpoint.temperature) >= SAME_TEMPERATURE:
            return None
        answers = predictor.log_k(solutes, route)
        if route.notes:
            for row in np.flatnonzero(answers.bases != _MEASURED).tolist():
                _remark(answers, row, " ".join(route.notes))
        return answers

    def _tolerance(self, measured: Measured, model_error: float) -> float:
        """How far a model may be from a measurement before both are shown."""
        return DISAGREEMENT if self.endpoint.is_logarithm else Z95 * math.hypot(measured.error, model_error)

    @cached_property
    def _measured(self) -> MeasuredValues:
        return MeasuredValues(self.endpoint.rows, self.endpoint.assumed_error)

    @cached_property
    def _subcooled(self) -> MeasuredValues:
        rows = self.endpoint.all_rows
        return MeasuredValues(rows[rows.subcooled], self.endpoint.assumed_error)


_QUESTIONS: WeakKeyDictionary[Predictor, dict[str, _Property]] = WeakKeyDictionary()


def _questions(predictor: Predictor) -> dict[str, _Property]:
    if predictor not in _QUESTIONS:
        _QUESTIONS[predictor] = {
            key: _Property(endpoint, endpoint.model_name in predictor.snapshot)
            for key, endpoint in endpoints(predictor.records).items()
        }
    return _QUESTIONS[predictor]


def _question(predictor: Predictor, key: str) -> _Property:
    questions = _questions(predictor)
    if key not in questions:
        raise PredictionError(f"There is no property or study “{key}”. Choose from: {', '.join(questions)}.")
    return questions[key]


def _remark(answers: Answers, row: int, remark: str) -> None:
    if remark and row not in answers.refusals:
        answers.notes[row] = f"{answers.notes.get(row, '')} {remark}".strip()


def _why_no_model(predictor: Predictor, name: str, title: str) -> str:
    if failure := predictor.snapshot.manifest.failures.get(name):
        return f"The model of {title} could not be fitted: {failure}"
    return f"There is no model of {title} yet: it has too few approved measurements, or is still being trained."


def _states(predictor: Predictor, solutes: Solutes) -> list[liquids.State]:
    """As the predictor's own, but the melting point model decides wherever its interval clears 25 °C."""
    states = predictor.states(solutes)
    if melting := _questions(predictor).get("mp"):
        points = melting.answer(predictor, solutes)
        estimated = points.bases == BASES.index(Basis.ESTIMATED)
        for row in np.flatnonzero(estimated & (points.low > liquids.ROOM_TEMPERATURE)):
            states[row] = liquids.State.SOLID if states[row] is liquids.State.UNSURE else states[row]
        for row in np.flatnonzero(estimated & (points.high < liquids.ROOM_TEMPERATURE)):
            states[row] = states[row] if states[row] is liquids.State.GAS else liquids.State.LIQUID
    return states

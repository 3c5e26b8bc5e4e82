"""The prediction pages: a partition ratio, a property, and the user's own equation."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.http import HttpResponse

from curation.chemistry.structures import StructureError
from partdb.web.find import near_names
from partdb.web.predict_forms import EquationForm, PropertyForm, RatioForm, SoluteForm
from partdb.web.visits import Visit, page
from partdb.web.workings import Ratio, analogues, descriptors_of, evidence_for, other_wetness, ratio_along
from predictions.calculators.log_d import Ionisation
from predictions.calculators.results import distinct
from predictions.lfer.cycles import WATER
from predictions.predictor.answers import Answer, PredictionError
from predictions.predictor.descriptors import Solutes
from predictions.predictor.phases import entered_phase
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import (
    PropertyChoice,
    find_subjects,
    predict_property,
    property_choices,
    property_neighbours,
)
from predictions.predictor.routes import Route

Shown = dict[str, Any]


@dataclass(frozen=True)
class PropertyValue:
    choice: PropertyChoice
    answer: Answer | None
    problem: str


@page
def ratio(visit: Visit) -> HttpResponse:
    return visit.render("predict", **answered(visit))


@page
def properties(visit: Visit) -> HttpResponse:
    return visit.render("predict", **_answered(visit, PropertyForm(visit), _properties))


@page
def own_equation(visit: Visit) -> HttpResponse:
    return visit.render("predict", **_answered(visit, EquationForm(visit), _own_equation))


def answered(visit: Visit) -> Shown:
    """All that the page shows for the ratio, property or descriptors that the address asks for."""
    if visit.request.GET.get("property"):
        return _answered(visit, PropertyForm(visit), _properties)
    return _answered(visit, RatioForm(visit), _ratio)


def _answered(visit: Visit, form: SoluteForm, answer: Callable[[Visit, Predictor, Any, Solutes], Shown]) -> Shown:
    shown: Shown = {}
    if form.is_valid():
        asked = form.cleaned_data
        predictor = visit.predictor(asked["method"])
        try:
            key, texts = asked.get("property"), [asked["smiles"]]
            (compound,) = find_subjects(predictor, key, texts) if key else predictor.solutes.find_all(texts)
            if isinstance(compound, StructureError):
                raise PredictionError(f"Solute: {compound}") from compound
            solutes = predictor.describe([compound], asked["estimate"])
            shown = {"compound": compound, "method": predictor.method_name, **answer(visit, predictor, form, solutes)}
            shown["descriptors"] = descriptors_of(predictor, solutes)
            shown["notes"] = distinct(compound.notes, shown.get("notes", ()), predictor.notes)
        except PredictionError as error:
            shown = {"problem": error}
            if isinstance(error.__cause__, StructureError):
                shown["meant"] = [(name, visit.here(smiles=name)) for name in near_names(visit, asked["smiles"])]
    return {"form": form, "tab": type(form).__name__, **shown}


def _ratio(visit: Visit, predictor: Predictor, form: RatioForm, solutes: Solutes) -> Shown:
    asked = form.cleaned_data
    if not asked["solvent"]:
        if asked["against"] or any(asked[name] is not None for name in ("wet", "temperature", "ph")):
            raise PredictionError("Name a solvent. For the descriptors alone, clear the conditions too.")
        if solutes.refusals:
            raise PredictionError(solutes.refusals[0])
        nearest = analogues(visit, predictor, solutes.compounds[0], predictor.method.neighbours)
        evidence = evidence_for(visit, solutes, [])
        return {"only_descriptors": True, "evidence": evidence, "analogues": nearest, "report": _report(visit, form)}
    solvent, against = predictor.phase(asked["solvent"]), predictor.phase(asked["against"] or "air")
    route = predictor.routes([solvent], against, asked["wet"], asked["temperature"], solutes.estimate)[0]
    other = other_wetness(predictor, route, asked["temperature"], solutes.estimate)
    return _along(visit, predictor, form, solutes, route, other) | {"report": _report(visit, form)}


def _own_equation(visit: Visit, predictor: Predictor, form: EquationForm, solutes: Solutes) -> Shown:
    asked, equation = form.cleaned_data, form.equation()
    against = predictor.phase(asked["against"] or "air")
    other = predictor.phase(asked["answer_against"]) if asked["answer_against"] else against
    route = predictor.routes([entered_phase(equation, against)], other, None, equation.temperature, solutes.estimate)[0]
    return _along(visit, predictor, form, solutes, route)


def _along(
    visit: Visit, predictor: Predictor, form: SoluteForm, solutes: Solutes, route: Route, other: Route | None = None
) -> Shown:
    ionisation = form.answers_to(Ionisation)

    def worked(route: Route) -> Ratio:
        found = ratio_along(visit, predictor, solutes, route)
        return found if ionisation.ph is None else replace(found, log_d=ionisation.log_d(found.answer, route))

    ratios = [worked(route)]
    with suppress(PredictionError):
        ratios += [worked(other)] if other else []
    first, compound = ratios[0], solutes.compounds[0]
    neutral = solutes.ionisation_notes[0]
    if neutral and ionisation.ph is None:
        neutral += " For log D, give a pKa and a pH."
    unrecorded = [phase for phase in (route.solvent, route.against) if not phase.record_id and phase.key != WATER]
    solvent_notes = [f"Solvent: {note}" for phase in unrecorded if phase.compound for note in phase.compound.notes]
    return {
        "ratios": ratios,
        "ratio": first,
        "twin_link": visit.here(wet="no" if route.wet else "yes") if not route.solvent.wetness_named else "",
        "ph": ionisation.ph,
        "new_solvents": [phase for phase in unrecorded if phase.compound],
        "notes": [neutral, ionisation.note, *solvent_notes, *(route.notes if first.by_equation else ())],
        "evidence": evidence_for(visit, solutes, [each.answer for each in ratios], first.steps),
        "analogues": analogues(
            visit, predictor, compound, predictor.method.neighbours, partial(predictor.log_k, route=route)
        ),
    }


def _properties(visit: Visit, predictor: Predictor, form: PropertyForm, solutes: Solutes) -> Shown:
    key, values = form.cleaned_data["property"], []
    for choice in property_choices(predictor):
        if choice.key == key or not (key or choice.is_study):
            answers = predict_property(predictor, solutes, choice.key)
            values.append(PropertyValue(choice, None if answers.refusals else answers[0], answers.refusals.get(0, "")))
    shown: Shown = {
        "evidence": evidence_for(visit, solutes, [each.answer for each in values if each.answer]),
        "notes": solutes.ionisation_notes,
    }
    if not key:
        return shown | {"values": [(each, visit.here(property=each.choice.key)) for each in values]}
    if values[0].problem:
        raise PredictionError(values[0].problem)
    nearest, ask = partial(property_neighbours, predictor, key), partial(predict_property, predictor, key=key)
    return shown | {
        "single": values[0],
        "analogues": analogues(visit, predictor, solutes.compounds[0], nearest, ask),
        "report": _report(visit, form),
    }


def _report(visit: Visit, form: SoluteForm) -> str:
    """The address of the same prediction's QPRF."""
    names = ("smiles", "solvent", "against", "wet", "property", "method")
    asked, kelvin = {name: form.data.get(name) for name in names}, form.cleaned_data.get("temperature")
    estimate = "yes" if form.cleaned_data["estimate"] else None
    return visit.link("qprf", **asked, temperature=kelvin and f"{kelvin:g} K", estimate=estimate, snapshot=visit.number)

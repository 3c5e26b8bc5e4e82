"""The prediction pages: a partition ratio, a property, and the user's own equation."""

from typing import Any

from django.http import HttpResponse

from curation.chemistry.structures import StructureError
from partdb.web.evidence import evidence_for, steps_of
from partdb.web.find import near_names
from partdb.web.predict_forms import EquationForm, PropertyForm, RatioForm, SoluteForm
from partdb.web.visits import Visit, page
from predictions.predictor.answering import answer_one
from predictions.predictor.explanation import explain
from predictions.predictor.predicted import PredictionError

Shown = dict[str, Any]


@page
def ratio(visit: Visit) -> HttpResponse:
    return visit.render("predict", **answered(visit))


@page
def properties(visit: Visit) -> HttpResponse:
    return visit.render("predict", **_answered(visit, PropertyForm(visit)))


@page
def own_equation(visit: Visit) -> HttpResponse:
    return visit.render("predict", **_answered(visit, EquationForm(visit)))


def answered(visit: Visit) -> Shown:
    """All that the page shows for the ratio, property or descriptors that the address asks for."""
    return _answered(visit, PropertyForm(visit) if visit.request.GET.get("property") else RatioForm(visit))


def _answered(visit: Visit, form: SoluteForm) -> Shown:
    shown: Shown = {"form": form, "tab": type(form).__name__}
    if not form.is_valid():
        return shown
    try:
        return shown | _rendered(visit, form)
    except PredictionError as error:
        names = near_names(visit, form.cleaned_data["smiles"]) if isinstance(error.__cause__, StructureError) else ()
        return shown | {"problem": error, "meant": [(name, visit.here(smiles=name)) for name in names]}


def _rendered(visit: Visit, form: SoluteForm) -> Shown:
    predictor, question = visit.predictor(form.cleaned_data["method"]), form.question()
    answer = answer_one(predictor, form.cleaned_data["smiles"], question, form.own_phases(predictor))
    explanation = explain(answer)
    ratios, values, neighbours = explanation.ratios, explanation.properties, explanation.neighbours
    steps = steps_of(visit, predictor, ratios[0].route) if ratios and ratios[0].by_equation else []
    used = [*(each.answer for each in ratios), *(each.answer for each in values if each.answer)]
    shown: Shown = {
        "compound": explanation.compound,
        "method": predictor.method_name,
        "descriptors": explanation.descriptors,
        "notes": explanation.notes,
        "evidence": evidence_for(visit, answer.solutes, used, steps),
        "analogues": list(zip(visit.lookup.solutes([each.solute_id for each in neighbours]), neighbours, strict=True)),
        "only_descriptors": not (ratios or values),
    }
    if len(values) > 1:
        return shown | {"values": [(each, visit.here(property=each.choice.key)) for each in values]}
    if not isinstance(form, EquationForm):
        shown["report"] = _report(visit, form)
    if ratios:
        route = ratios[0].route
        twin_link = "" if route.solvent.wetness_named else visit.here(wet="no" if route.wet else "yes")
        return shown | {"ratios": ratios, "ratio": ratios[0], "steps": steps, "twin_link": twin_link, "ph": question.ph}
    return shown | {"single": values[0] if values else None}


def _report(visit: Visit, form: SoluteForm) -> str:
    """The address of the same prediction's QPRF."""
    asked = {name: visit.request.GET.get(name) for name in form.fields.keys() - {"snapshot"}}
    return visit.link("qprf", **dict(sorted(asked.items())), snapshot=visit.number)

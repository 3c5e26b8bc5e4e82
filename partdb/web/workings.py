"""An answer together with how it came about: its equations, their terms, its measurements and its neighbours."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from partdb.web.lookup import MeasurementRow, Named, SetRow
from partdb.web.visits import Visit
from predictions.estimates import Basis
from predictions.lfer.cycles import WATER, Leg
from predictions.lfer.equations import COEFFICIENTS, DESCRIPTORS, Equation
from predictions.methods.method import Contribution
from predictions.predictor.answers import Answer, Answers
from predictions.predictor.descriptors import Solutes
from predictions.predictor.phases import Phase
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.predictor.solutes import Compound
from predictions.reports.cards import DESCRIPTOR_MEANINGS
from predictions.snapshots.parts import SnapshotError

NEIGHBOURS = 4
_SHOWN_AS_ZERO = 0.005


@dataclass(frozen=True)
class Descriptor:
    name: str
    meaning: str
    answer: Answer
    fragments: list[Contribution]
    """Of an estimate, by a method that sums fragments."""


@dataclass(frozen=True)
class Term:
    name: str
    coefficient: float | None
    descriptor: Answer | None
    product: float


@dataclass(frozen=True)
class Step:
    """One equation of a route."""

    sign: int
    title: str
    equation: Equation
    link: str
    reference: Named | None
    record_id: int


@dataclass(frozen=True)
class Ratio:
    route: Route
    answer: Answer
    by_equation: Answer | None
    """What the route's equations give. It is the answer itself, unless a measurement is."""
    terms: list[Term]
    steps: list[Step]
    log_d: Answer | None = None


@dataclass(frozen=True)
class Analogue:
    solute: Named
    smiles: str
    similarity: float
    answer: Answer | None


@dataclass(frozen=True)
class Evidence:
    """The records behind some answers, and the credit and terms that come with them."""

    measurements: list[MeasurementRow] = field(default_factory=list)
    sets: list[SetRow] = field(default_factory=list)
    sources: list[Any] = field(default_factory=list)


def descriptors_of(predictor: Predictor, solutes: Solutes) -> list[Descriptor]:
    """Of the first solute. Empty if it can have none, as the ionic liquids of a study cannot."""
    if solutes.refusals or "." in solutes.compounds[0].form:
        return []
    answers = {name: solutes.descriptor(name)[0] for name in DESCRIPTORS}
    estimated = [name for name, answer in answers.items() if answer.basis is Basis.ESTIMATED]
    fragments = predictor.method.explain(solutes.compounds[0].form) if estimated else {}
    return [
        Descriptor(name, DESCRIPTOR_MEANINGS[name], answer, fragments.get(name, []) if name in estimated else [])
        for name, answer in answers.items()
    ]


def ratio_along(visit: Visit, predictor: Predictor, solutes: Solutes, route: Route) -> Ratio:
    """Raises PredictionError."""
    answer = predictor.log_k(solutes, route)[0]
    if not route.legs or solutes.refusals:
        return Ratio(route, answer, None, [], [])
    # The descriptors stay as they are, but no log K is looked up.
    modelled = predictor.log_k(replace(solutes, estimate=True), route)[0] if answer.measurement_ids else answer
    return Ratio(route, answer, modelled, _terms(solutes, route, modelled), steps_of(visit, predictor, route))


def other_wetness(predictor: Predictor, route: Route, temperature: float | None, estimate: bool) -> Route | None:
    """Against water, the route for the wet liquid if this one is dry, and the other way round."""
    if WATER in (route.solvent.key, route.against.key) and (route.solvent.can_be_wet or route.against.can_be_wet):
        solvent, against = (replace(phase, wetness_named=False) for phase in (route.solvent, route.against))
        return predictor.routes([solvent], against, not route.wet, temperature, estimate)[0]
    return None


def exact_routes(predictor: Predictor, solvents: list[Phase], against: Phase) -> list[Route]:
    """Between these very phases: a dry one stays dry. A model that refuses to answer becomes the routes' problem."""
    *solvents, against = (replace(phase, wetness_named=True) for phase in (*solvents, against))
    try:
        return predictor.routes(solvents, against)
    except SnapshotError as error:
        return [Route(solvent, against, None, problem=str(error)) for solvent in solvents]


def steps_of(visit: Visit, predictor: Predictor, route: Route) -> list[Step]:
    def phase(key: str) -> Phase | None:
        return next((end for end in (route.solvent, route.against) if end.key == key), predictor.phases.with_key(key))

    def step(leg: Leg) -> Step:
        system, link, reference = leg.system, "", None
        ends = [phase(key) for key in (system.solvent, system.against)]
        ids = [end.record_id if end else None for end in ends]
        for row in visit.lookup.rows("systems", [system.record_id]).itertuples():
            ids, reference = [row.solvent_id, row.against_id], visit.lookup.references[row.reference_id]
        if all(ids):
            link = visit.link("system", *ids)
        names = [end.label if end else key for end, key in zip(ends, (system.solvent, system.against), strict=True)]
        title = system.name if reference and system.name else " / ".join(names)
        return Step(leg.sign, title, system.equation, link, reference, system.record_id)

    return [step(leg) for leg in route.legs]


def _terms(solutes: Solutes, route: Route, total: Answer) -> list[Term]:
    *slopes, constant = route.coefficients.tolist()
    terms = []
    for letter, name, slope in zip(COEFFICIENTS, DESCRIPTORS, slopes, strict=False):
        if slope:
            descriptor = solutes.descriptor(name)[0]
            terms.append(Term(f"{letter}·{name}", slope, descriptor, slope * descriptor.value))
    terms.append(Term("c", constant, None, constant))
    if abs(rest := total.value - sum(term.product for term in terms)) >= _SHOWN_AS_ZERO:
        terms.append(Term("learned correction", None, None, rest))
    return terms


def analogues(
    visit: Visit,
    predictor: Predictor,
    compound: Compound,
    nearest: Callable[[list[str], int], Iterable[Iterable[Any]]],
    ask: Callable[[Solutes], Answers] | None = None,
) -> list[Analogue]:
    """The compound's nearest neighbours among those that a model was trained on, each with its own answer."""
    found = []
    # A model that fails its self-check names no neighbours, but its stored estimates still answer.
    with suppress(SnapshotError):
        (neighbours,) = nearest([compound.form], NEIGHBOURS + 1)
        found = [
            (ids[0], each)
            for each in neighbours
            if each.form != compound.form and (ids := predictor.solutes.with_form(each.form))
        ][:NEIGHBOURS]
    if not found:
        return []
    keys = [key for key, _ in found]
    answers = ask(predictor.describe([predictor.solutes.of_record(key) for key in keys])) if ask else None
    return [
        Analogue(solute, each.form, each.similarity, answers[row] if answers and row not in answers.refusals else None)
        for row, (solute, (_, each)) in enumerate(zip(visit.lookup.solutes(keys), found, strict=True))
    ]


def evidence_for(visit: Visit, solutes: Solutes, answers: Iterable[Answer], steps: Iterable[Step] = ()) -> Evidence:
    lookup, sets = visit.lookup, solutes.set_ids.get(0, ())
    measured = list(dict.fromkeys(key for answer in answers for key in answer.measurement_ids))
    sources = lookup.sources(measurements=measured, descriptor_sets=sets, systems=[step.record_id for step in steps])
    return Evidence(lookup.measurements(measured) if measured else [], lookup.descriptor_sets(sets), sources)

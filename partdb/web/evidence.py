"""The records behind an answer, named and linked for a page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from partdb.web.context import SnapshotContext
from partdb.web.lookup import MeasurementRow, Named, SetRow
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictedValue
from predictions.predictor.predictor import Predictor
from predictions.predictor.routes import Route
from predictions.science.lfer.cycles import Leg
from predictions.science.lfer.equations import Equation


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
class Evidence:
    """The records behind some answers, and the credit and terms that come with them."""

    measurements: list[MeasurementRow] = field(default_factory=list)
    sets: list[SetRow] = field(default_factory=list)
    sources: list[Any] = field(default_factory=list)


def steps_of(context: SnapshotContext, predictor: Predictor, route: Route) -> list[Step]:
    def phase(key: str) -> Phase | None:
        return next((end for end in (route.solvent, route.against) if end.key == key), predictor.phases.with_key(key))

    def step(leg: Leg) -> Step:
        system, link, reference = leg.system, "", None
        ends = [phase(key) for key in (system.solvent, system.against)]
        ids = [end.record_id if end else None for end in ends]
        for row in context.lookup.rows("systems", [system.record_id]).itertuples():
            ids, reference = [row.solvent_id, row.against_id], context.lookup.references[row.reference_id]
        if all(ids):
            link = context.link("system", *ids)
        names = [end.label if end else key for end, key in zip(ends, (system.solvent, system.against), strict=True)]
        title = system.name if reference and system.name else " / ".join(names)
        return Step(leg.sign, title, system.equation, link, reference, system.record_id)

    return [step(leg) for leg in route.legs]


def evidence_for(
    context: SnapshotContext, solutes: DescribedSolutes, answers: Iterable[PredictedValue], steps: Iterable[Step] = ()
) -> Evidence:
    lookup, sets = context.lookup, solutes.set_ids.get(0, ())
    measured = list(dict.fromkeys(key for answer in answers for key in answer.measurement_ids))
    sources = lookup.sources(measurements=measured, descriptor_sets=sets, systems=[step.record_id for step in steps])
    return Evidence(lookup.measurements(measured) if measured else [], lookup.descriptor_sets(sets), sources)

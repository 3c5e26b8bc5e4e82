"""The one predictor. It finds solutes, phases and routes in a snapshot, and answers from all the evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from curation.chemistry.structures import StructureError
from curation.domain.conditions import STANDARD_TEMPERATURE, is_same_temperature
from curation.domain.phases import State
from curation.domain.records import Records
from predictions.methods.catalogue import DEFAULT_METHOD, method_named
from predictions.methods.evidence.observables import Observable
from predictions.methods.evidence.verdicts import Verdicts, verdicts_of
from predictions.methods.method import Method
from predictions.methods.systems import SYSTEMS, Systems, Uncalibrated
from predictions.predictor.citations import Citations
from predictions.predictor.descriptors import DescribedSolutes, PreferredDescriptors
from predictions.predictor.estimates import CompoundEstimates, Reconciler
from predictions.predictor.measured import MeasuredRatios
from predictions.predictor.phases import Phase, PhaseIndex
from predictions.predictor.predicted import BASES, PredictionError, Predictions
from predictions.predictor.reconciled import ReconciledRatios, reconciled_descriptor
from predictions.predictor.routes import Route, Router
from predictions.predictor.solutes import Compound, SoluteIndex
from predictions.predictor.solvent_equations import SolventEquations
from predictions.predictor.states import SoluteStates
from predictions.science.estimates import Basis
from predictions.science.lfer.cycles import Leg, System
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import STARTER_NUMBER, Snapshot

T = TypeVar("T")

STARTER_METHOD = "brown2022"


class Predictor:
    """Answers from one snapshot by one method. It keeps what it has read, so reuse it; threads may share it."""

    def __init__(self, snapshot: Snapshot, method: str = DEFAULT_METHOD) -> None:
        self.snapshot = snapshot
        self.records = snapshot.records
        self.method_name, self.method, self.notes = _choose_method(snapshot, method)
        self.is_as_published = method != DEFAULT_METHOD
        """Whether log K is a plain measurement or else the equations' value, with no weighing of evidence."""

    @cached_property
    def verdicts(self) -> Verdicts:
        return verdicts_of(self.snapshot)

    @cached_property
    def undisputed(self) -> Records:
        """The records less their disputed values."""
        return self.verdicts.undisputed(self.records)

    @cached_property
    def reconciler(self) -> Reconciler:
        """It goes by the default method, whichever this predictor's is."""
        if self.is_as_published:
            return Predictor(self.snapshot).reconciler
        return Reconciler(self.snapshot, self.method, self.verdicts, self._legs)

    @cached_property
    def citations(self) -> Citations:
        return Citations(self.records)

    @cached_property
    def solutes(self) -> SoluteIndex:
        return SoluteIndex(self.records)

    @cached_property
    def phases(self) -> PhaseIndex:
        return PhaseIndex(self.records, self.solutes, self.systems)

    @cached_property
    def systems(self) -> tuple[System, ...]:
        """The snapshot's equations, most preferred first, and then the starter's calibrated ones."""
        own = self.snapshot.model(SYSTEMS.name, Systems).systems if SYSTEMS.name in self.snapshot else ()
        if SYSTEMS.name not in (borrowed := self.snapshot.borrowed):
            return own
        note = "An equation comes from the starter snapshot, since this site has too few measurements to fit it."
        starters = borrowed.model(SYSTEMS.name, Systems).calibrated
        return (*own, *(replace(each, equation=replace(each.equation, notes=(note,))) for each in starters))

    @cached_property
    def uncalibrated(self) -> tuple[Uncalibrated, ...]:
        """These pairs of phases have measurements that do not determine an equation. The best measured come first."""
        return self.snapshot.model(SYSTEMS.name, Systems).uncalibrated if SYSTEMS.name in self.snapshot else ()

    def why_uncalibrated(self, solvent: Phase, against: Phase, temperature: float | None = None) -> str:
        """Say why the measurements in these phases give them no equation, if there are any. The temperature is in K."""
        return self._router.why_uncalibrated(solvent, against, temperature)

    def compound(self, text: str) -> Compound:
        """The compound of a name, CAS number, SMILES, InChI, InChIKey or molfile. Raises StructureError."""
        return _only(self.solutes.find_all([text]))

    def phase(self, text: str) -> Phase:
        """The phase of a name, CAS number or SMILES. Raises PredictionError."""
        return _only(self.phases.find_all([text]))

    def describe(self, compounds: Sequence[Compound], estimate: bool = False) -> DescribedSolutes:
        """The compounds with their descriptors. With `estimate`, no measured value of theirs is used, now or later."""
        return self._sets.describe(compounds, self.method, CompoundEstimates(self.reconciler, compounds, estimate))

    def routes(
        self,
        solvents: Sequence[Phase],
        against: Phase,
        wet: bool | None = None,
        temperature: float | None = None,
        estimate: bool = False,
    ) -> list[Route]:
        """How to get log K for each solvent. Without a temperature (K), that of the equations is taken."""
        return self._router.routes(solvents, against, wet, temperature, estimate)

    def exact_routes(self, solvents: Sequence[Phase], against: Phase) -> list[Route]:
        """Between these very phases: a dry one stays dry. A model that refuses becomes the routes' problem."""
        *solvents, against = (replace(phase, wetness_named=True) for phase in (*solvents, against))
        try:
            return self.routes(solvents, against)
        except SnapshotError as error:
            return [Route(solvent, against, None, problem=str(error)) for solvent in solvents]

    def route_at(self, solvent: Phase, against: Phase, temperature: float, estimate: bool = False) -> Route:
        """Between these very phases, at that temperature. An equation that states none is taken to hold at 25 °C."""
        return self._routes_at([solvent], against, temperature, estimate)[0]

    def log_k(self, solutes: DescribedSolutes, route: Route) -> Predictions:
        return self.log_k_of_pairs(solutes, np.arange(len(solutes)), [route], np.zeros(len(solutes), int))

    def log_k_of_pairs(
        self, solutes: DescribedSolutes, rows: np.ndarray, routes: Sequence[Route], chosen: np.ndarray
    ) -> Predictions:
        """The answer for the solute in each of `rows`, along the route that is `chosen` for it."""
        answers, ratios = Predictions.refused(len(rows), ""), self._reconciled
        is_weighed = np.array([not self.is_as_published and ratios.can_answer(solutes, each) for each in routes], bool)
        if len(pairs := np.flatnonzero(is_weighed[chosen])):
            weighed, among = np.unique(chosen[pairs], return_inverse=True)
            try:
                answers.put(pairs, ratios.log_k(solutes, rows[pairs], [routes[each] for each in weighed], among))
            except SnapshotError as error:
                answers.put(pairs, Predictions.refused(len(pairs), str(error)))
        for number in np.flatnonzero(~is_weighed).tolist():
            pairs = np.flatnonzero(chosen == number)
            answers.put(pairs, self._plain_log_k(solutes.take(rows[pairs]), routes[number]))
        return answers

    def descriptor(self, solutes: DescribedSolutes, name: str) -> Predictions:
        """A published descriptor as it is. Any other is estimated, from the compound's measurements too."""
        return solutes.descriptor(name) if self.is_as_published else reconciled_descriptor(solutes, name)

    def states(self, solutes: DescribedSolutes, margins: bool = True) -> list[State]:
        """Each compound's state at 25 °C, from its measured melting and boiling points, or else its descriptors."""
        return self._states.of(solutes, margins)

    def by_equations(self, solutes: DescribedSolutes, route: Route) -> Predictions:
        """What the route's equations give from the solutes' descriptors, with no other evidence."""
        if route.problem:
            return Predictions.refused(len(solutes), route.problem)
        answers = Predictions.of(self.method.log_k(route.legs, solutes.described))
        if not route.is_estimated:
            from_measured = solutes.described.measured[:, route.coefficients[:-1] != 0].all(axis=1)
            answers.bases[from_measured] = BASES.index(Basis.CALCULATED)
        for row, reason in solutes.refusals.items():
            answers.refuse(row, reason)
        return answers

    def _plain_log_k(self, solutes: DescribedSolutes, route: Route) -> Predictions:
        try:
            answers = self.by_equations(solutes, route)
        except SnapshotError as error:
            answers = Predictions.refused(len(solutes), str(error))
        if solutes.on_record and route.measurable:
            kelvin = route.temperature or STANDARD_TEMPERATURE
            measured = self._ratios.between(route.solvent.key, route.against.key, kelvin)
            for row in solutes.on_record:
                if measured and (found := measured.of(solutes.compounds[row].tiers)):
                    answers.prefer(row, found)
        return answers

    def _routes_at(self, solvents: Sequence[Phase], against: Phase, kelvin: float, estimate: bool) -> list[Route]:
        *solvents, against = (replace(phase, wetness_named=True) for phase in (*solvents, against))
        return [
            route
            if is_same_temperature(route.temperature or STANDARD_TEMPERATURE, kelvin)
            else self.routes([route.solvent], against, None, kelvin, estimate)[0]
            for route in self.routes(solvents, against, estimate=estimate)
        ]

    def _legs(self, ratios: Sequence[Observable]) -> list[Sequence[Leg] | None]:
        """Solvents against the same phase are routed together, so that their equations are one batch."""
        batches: dict[tuple[str, float], dict[Observable, Phase]] = defaultdict(dict)
        for ratio in ratios:
            if solvent := self.phases.with_key(ratio.solvent):
                batches[ratio.against, ratio.temperature][ratio] = solvent
        found: dict[Observable, Route] = {}
        for (key, kelvin), solvents in batches.items():
            if against := self.phases.with_key(key):
                found |= zip(solvents, self._routes_at(list(solvents.values()), against, kelvin, False), strict=True)
        return [found[ratio].legs or None if ratio in found else None for ratio in ratios]

    @cached_property
    def _reconciled(self) -> ReconciledRatios:
        return ReconciledRatios(self.reconciler)

    @cached_property
    def _sets(self) -> PreferredDescriptors:
        return PreferredDescriptors(self.records.replace(descriptor_sets=self.verdicts.undisputed_sets(self.records)))

    @cached_property
    def _router(self) -> Router:
        equations = SolventEquations(self.method, self.describe, self._states)
        return Router(self.systems, self.phases, self.uncalibrated, equations)

    @cached_property
    def _ratios(self) -> MeasuredRatios:
        return MeasuredRatios(self.undisputed)

    @cached_property
    def _states(self) -> SoluteStates:
        return SoluteStates(lambda: self.undisputed)


def _choose_method(snapshot: Snapshot, name: str) -> tuple[str, Method, tuple[str, ...]]:
    """The method asked for, or else the published one; the site's own fit, or else the starter's."""
    for chosen in dict.fromkeys([name, STARTER_METHOD]):
        method = method_named(chosen)
        for source in (snapshot, snapshot.borrowed):
            if method.is_in(source):
                notes: tuple[str, ...] = ()
                if source is not snapshot or snapshot.number == STARTER_NUMBER:
                    notes = (f"Estimates are by the starter snapshot ({chosen}) until this site has trained its own.",)
                elif chosen != name:
                    notes = (f"Estimates are by {chosen}, since this snapshot has no model for {name}.",)
                return chosen, method(source), notes
    raise SnapshotError(f"Snapshot {snapshot.number} has no descriptor model.")


def _only(found: Sequence[T | StructureError | PredictionError]) -> T:
    if isinstance(result := found[0], StructureError | PredictionError):
        raise result
    return result

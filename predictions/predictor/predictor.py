"""The one predictor. It takes the best basis that it has: a measurement, then measured inputs, then estimates."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from curation.chemistry.structures import StructureError
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.phases import AIR, WATER, State
from predictions.methods.catalogue import DEFAULT_METHOD, method_named
from predictions.methods.method import Method
from predictions.methods.systems import SYSTEMS, Systems, Uncalibrated
from predictions.predictor.descriptors import DescribedSolutes, PreferredDescriptors
from predictions.predictor.measured import Measured, MeasuredRatios, MeasuredValues
from predictions.predictor.phases import Phase, PhaseIndex
from predictions.predictor.predicted import BASES, PredictionError, Predictions
from predictions.predictor.routes import Route, Router
from predictions.predictor.solutes import Compound, SoluteIndex
from predictions.predictor.solvent_equations import SolventEquations
from predictions.predictor.states import SoluteStates
from predictions.science.estimates import Basis
from predictions.science.lfer.cycles import System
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
        return self._sets.describe(compounds, self.method, estimate)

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

    def log_k(self, solutes: DescribedSolutes, route: Route) -> Predictions:
        try:
            answers = self._by_equations(solutes, route)
        except SnapshotError as error:
            answers = Predictions.refused(len(solutes), str(error))
        if solutes.on_record and route.measurable:
            self._prefer_measured(answers, solutes, route)
        return answers

    def states(self, solutes: DescribedSolutes, margins: bool = True) -> list[State]:
        """Each compound's state at 25 °C, from its measured melting and boiling points, or else its descriptors."""
        return self._states.of(solutes, margins)

    def _by_equations(self, solutes: DescribedSolutes, route: Route) -> Predictions:
        if route.problem:
            return Predictions.refused(len(solutes), route.problem)
        answers = Predictions.of(self.method.log_k(route.legs, solutes.described))
        if not route.is_estimated:
            from_measured = solutes.described.measured[:, route.coefficients[:-1] != 0].all(axis=1)
            answers.bases[from_measured] = BASES.index(Basis.CALCULATED)
        for row, reason in solutes.refusals.items():
            answers.refuse(row, reason)
        return answers

    def _prefer_measured(self, answers: Predictions, solutes: DescribedSolutes, route: Route) -> None:
        between = partial(self._ratios.between, temperature=route.temperature or STANDARD_TEMPERATURE)
        solvent, against = route.solvent.key, route.against.key
        direct = between(solvent, against)
        cycles = [
            (first, second)
            for third in (AIR, WATER)
            if (first := between(solvent, third)) and (second := between(third, against))
        ]
        for row in solutes.on_record if direct or cycles else ():
            tiers = solutes.compounds[row].tiers
            if direct and (found := direct.of(tiers)):
                answers.prefer(row, found)
            elif row in answers.refusals or BASES[answers.bases[row]] is Basis.ESTIMATED:
                for closed in _closed_cycles(cycles, tiers):
                    answers.prefer(row, closed, Basis.CALCULATED)
                    break

    @cached_property
    def _sets(self) -> PreferredDescriptors:
        return PreferredDescriptors(self.records)

    @cached_property
    def _router(self) -> Router:
        equations = SolventEquations(self.method, self._sets, self._states)
        return Router(self.systems, self.phases, self.uncalibrated, equations)

    @cached_property
    def _ratios(self) -> MeasuredRatios:
        return MeasuredRatios(self.records)

    @cached_property
    def _states(self) -> SoluteStates:
        return SoluteStates(self.records)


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


def _closed_cycles(
    cycles: Iterable[tuple[MeasuredValues, MeasuredValues]], tiers: Sequence[Sequence[int]]
) -> Iterable[Measured]:
    for first, second in cycles:
        if (one := first.of(tiers)) and (two := second.of(tiers)):
            note = "From two measurements, through the thermodynamic cycle."
            yield Measured(one.value + two.value, math.hypot(one.error, two.error), one.ids + two.ids, note)


def _only(found: Sequence[T | StructureError | PredictionError]) -> T:
    if isinstance(result := found[0], StructureError | PredictionError):
        raise result
    return result

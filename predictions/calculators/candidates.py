"""The liquids to choose a solvent from, with what the filters ask about them."""

from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np

from curation.domain.conditions import STANDARD_TEMPERATURE, in_celsius, is_same_temperature
from curation.domain.phases import WATER, State
from curation.domain.quantities import BOILING_POINT, MELTING_POINT
from predictions.calculators.miscibility import Miscibility, miscibilities
from predictions.calculators.results import Interval
from predictions.predictor.inputs import InputSchema, input_field, temperature_field
from predictions.predictor.phases import Phase, liquid_phase
from predictions.predictor.predicted import BASES
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import predict_property
from predictions.predictor.routes import Route
from predictions.science.estimates import Basis
from predictions.science.lfer.liquids import BOILING_MARGIN, boiling_point

REMEMBERED_PHASES = 8
Z80 = 1.2816
ORGANIC = r"C(?:[^adeflmorsu]|$)|c1"
"""Finds a carbon atom in a SMILES."""


@dataclass(frozen=True)
class Liquid:
    name: str
    smiles: str
    """Empty for an ionic liquid or a mixture."""
    solvent_id: int | None
    solute_id: int | None
    boiling_point: Interval | None
    """In °C."""
    boiling_point_basis: Basis | None
    with_water: Miscibility


class LeastBasis(StrEnum):
    ANY = "any"
    CALCULATED = "calculated"
    MEASURED = "measured"

    def admits(self, basis: Basis) -> bool:
        return self is LeastBasis.ANY or basis in (Basis.MEASURED, self.value)


@dataclass(frozen=True, kw_only=True)
class Filters(InputSchema):
    temperature: float | None = temperature_field()
    min_boiling_point: float | None = input_field("Boils above (°C)", default=None, within=(-273, 1000))
    max_boiling_point: float | None = input_field("Boils below (°C)", default=None, within=(-273, 1000))
    with_water: Miscibility | None = input_field("With water", "Whether the solvent mixes with water.", default=None)
    only_solvents: bool = input_field(
        "Only known solvents", "Leaves out liquids that have no solvent record.", default=False
    )
    basis: LeastBasis = input_field("Basis", "“calculated” leaves out estimates.", default=LeastBasis.ANY)
    max_level: int = input_field(
        "Highest uncertainty level",
        "Above 1 is outside the models' domain.",
        default=1,
        within=(0, 6),
    )
    limit: int = input_field("Solvents to show", default=50, within=(1, 10_000))

    def admits(self, liquid: Liquid) -> bool:
        boils, above, below = liquid.boiling_point, self.min_boiling_point, self.max_boiling_point
        return (
            self.with_water in (None, liquid.with_water)
            and (liquid.solvent_id is not None or not self.only_solvents)
            and (above is None or (boils is not None and boils.value >= above))
            and (below is None or (boils is not None and boils.value <= below))
        )


class SolventCandidates:
    """The solvents on record that are liquid at 25 °C, and the organic solutes that are known to be."""

    def __init__(self, predictor: Predictor) -> None:
        self.phases = liquid_phases(predictor)
        self.liquids = _described(predictor, self.phases)
        self._routes: dict[tuple[str, float | None], list[Route]] = {}

    def routes(self, predictor: Predictor, against: Phase, temperature: float | None = None) -> list[Route]:
        if (routes := self._routes.get((against.key, temperature))) is None:
            routes = predictor.routes(self.phases, against, temperature=temperature)
            self._routes = dict([*self._routes.items(), ((against.key, temperature), routes)][-REMEMBERED_PHASES:])
        return routes


def is_liquid_there(route: Route) -> bool:
    """Whether a candidate, which is a liquid at 25 °C, is one at the route's temperature too."""
    return not route.carrying or route.solvent.key not in route.not_liquid


def temperature_note(temperature: float | None) -> str:
    if temperature is None or is_same_temperature(temperature, STANDARD_TEMPERATURE):
        return ""
    return f"At {in_celsius(temperature)}, among the solvents that are liquid both there and at 25 °C."


_SHELVES: WeakKeyDictionary[Predictor, SolventCandidates] = WeakKeyDictionary()


def candidates_of(predictor: Predictor) -> SolventCandidates:
    if predictor not in _SHELVES:
        _SHELVES[predictor] = SolventCandidates(predictor)
    return _SHELVES[predictor]


def liquid_phases(predictor: Predictor) -> list[Phase]:
    records = predictor.records
    solvents = {
        phase.key: phase
        for phase in predictor.phases.on_record.values()
        if (phase.can_be_wet or phase.key == WATER) and not phase.wet
    }
    # Their state must rest on something measured: their descriptors, or both their melting and boiling points.
    melted, boiled = (set(records.property_values(key).solute_id) for key in (MELTING_POINT, BOILING_POINT))
    known = records.neutral_solutes.loc[sorted(set(records.complete_descriptors.solute_id) | (melted & boiled))]
    known = known[~known.form.isin(list(solvents)) & known.form.str.contains(ORGANIC)].drop_duplicates("form")
    others = [liquid_phase(predictor.solutes.of_record(key)) for key in known.index]

    unstated = [phase for phase in (*solvents.values(), *others) if phase.compound and not phase.state]
    states = predictor.states(predictor.describe([phase.compound for phase in unstated if phase.compound]))
    state = {phase.key: each for phase, each in zip(unstated, states, strict=True)}
    return [
        *(phase for key, phase in solvents.items() if state.get(key, phase.state) not in (State.SOLID, State.GAS)),
        *(phase for phase in others if state[phase.key] is State.LIQUID),
    ]


def _described(predictor: Predictor, phases: list[Phase]) -> list[Liquid]:
    compounds = {phase.key: phase.compound for phase in phases if phase.compound}
    solutes = predictor.describe(list(compounds.values()))
    answers = predict_property(predictor, solutes, BOILING_POINT)
    rough = boiling_point(solutes.described.estimates.values)
    points, bases = {}, {}
    for row, key in enumerate(compounds):
        if row not in answers.refusals:
            points[key] = Interval.about(answers.values[row], answers.errors[row])
            bases[key] = BASES[answers.bases[row]]
        elif np.isfinite(rough[row]):
            points[key], bases[key] = Interval.about(rough[row], BOILING_MARGIN / Z80), Basis.ESTIMATED
    return [
        Liquid(
            phase.name,
            phase.compound.form if phase.compound else "",
            phase.record_id,
            phase.compound.record_id if phase.compound else None,
            points.get(phase.key),
            bases.get(phase.key),
            with_water,
        )
        for phase, with_water in zip(phases, miscibilities(predictor, phases, predictor.phases.water), strict=True)
    ]

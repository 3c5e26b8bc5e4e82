"""Says when a route's liquid would be frozen or boiling at the route's temperature."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from curation.domain.conditions import STANDARD_TEMPERATURE, ZERO_CELSIUS, in_celsius, is_same_temperature
from curation.domain.phases import WATER, PhaseKind, State
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.phases import Phase
from predictions.predictor.routes import Route
from predictions.predictor.solutes import Compound
from predictions.predictor.states import SoluteStates
from predictions.science.lfer.equations import Origin

DENATURING = 50.0
"""°C."""
_OF_THE_LIQUID = "The equation is for the liquid."
_HYPOTHETICAL = "The value is for a hypothetical liquid, and its interval is wider."


def of_water(kelvin: float) -> str:
    """Return a note if water is no liquid at that temperature and 1 atm."""
    if kelvin < ZERO_CELSIUS:
        return f"At {in_celsius(kelvin)}, water is frozen. The value is for supercooled water, and not for ice."
    if kelvin > ZERO_CELSIUS + 100:
        return f"At {in_celsius(kelvin)}, water boils. The value is for the liquid under pressure."
    return ""


class LiquidStates:
    def __init__(self, describe: Callable[[Sequence[Compound]], DescribedSolutes], states: SoluteStates) -> None:
        self._describe, self._states = describe, states

    def remarked(self, routes: Sequence[Route]) -> list[Route]:
        """Return the routes with a note on each such end. An equation that is estimated for one is hypothetical."""
        asked: dict[float, dict[str, Phase]] = defaultdict(dict)
        for route in routes:
            for end in (route.solvent, route.against) if route.legs else ():
                if end.compound and end.key != WATER and not _goes_by_record(route, end):
                    asked[route.kelvin][end.key] = end
        found = self._found(asked)
        return [self._remarked(route, found) for route in routes]

    def _found(self, asked: dict[float, dict[str, Phase]]) -> dict[tuple[float, str], tuple[str, bool]]:
        """Return the likelier state of each liquid at each temperature, and whether it is sure."""
        compounds = {key: end.compound for ends in asked.values() for key, end in ends.items() if end.compound}
        if not compounds:
            return {}
        solutes, rows = self._describe(list(compounds.values())), {key: at for at, key in enumerate(compounds)}
        found: dict[tuple[float, str], tuple[str, bool]] = {}
        for kelvin, ends in asked.items():
            some = solutes.take(np.array([rows[key] for key in ends]))
            sure, likely = (self._states.of(some, margins, kelvin - ZERO_CELSIUS) for margins in (True, False))
            found |= {
                (kelvin, key): (str(state), state == other)
                for key, state, other in zip(ends, likely, sure, strict=True)
            }
        return found

    def _remarked(self, route: Route, found: dict[tuple[float, str], tuple[str, bool]]) -> Route:
        notes, is_hypothetical = {}, False
        for end in (route.solvent, route.against) if route.legs else ():
            state, is_sure = found.get((route.kelvin, end.key), (end.state, True))
            if end.key == WATER:
                notes[end.key] = of_water(route.kelvin)
            elif end.kind == PhaseKind.TISSUE and route.carrying and route.kelvin > ZERO_CELSIUS + DENATURING:
                notes[end.key] = f"Above {DENATURING:g} °C a tissue does not stay as it was measured."
            elif end.compound and state in (State.SOLID, State.GAS):
                # A liquid that boils has an equation as good as at 25 °C. One that is a gas there has not.
                is_guessed = _is_estimated(route, end) and (
                    state == State.SOLID or route.kelvin < STANDARD_TEMPERATURE + 1
                )
                is_hypothetical |= is_guessed
                verb, outcome = "is" if is_sure else "is probably", _HYPOTHETICAL if is_guessed else _OF_THE_LIQUID
                notes[end.key] = f"At {in_celsius(route.kelvin)}, {end.name} {verb} a {state}, not a liquid. {outcome}"
        if not (notes := {key: note for key, note in notes.items() if note}):
            return route
        return replace(
            route, notes=(*route.notes, *notes.values()), not_liquid=tuple(notes), is_hypothetical=is_hypothetical
        )


def _goes_by_record(route: Route, end: Phase) -> bool:
    """A phase's record gives its state at 25 °C. One that has an equation of its own there is a liquid."""
    return is_same_temperature(route.kelvin, STANDARD_TEMPERATURE) and (
        bool(end.state) or not _is_estimated(route, end)
    )


def _is_estimated(route: Route, end: Phase) -> bool:
    return any(leg.system.solvent == end.key and leg.system.equation.origin is Origin.ESTIMATED for leg in route.legs)

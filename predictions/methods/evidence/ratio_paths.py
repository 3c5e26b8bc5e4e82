"""Finds the equations along which a measured log K is read, and each phase's enthalpy equation."""

from collections.abc import Callable, Sequence

from curation.domain.phases import AIR, WATER
from predictions.science.evidence.paths import Path, Scatter, unknown_leg
from predictions.science.lfer.cycles import Leg, net_coefficients, reverse
from predictions.science.lfer.equations import Equation
from predictions.science.temperature.enthalpies import Enthalpies

Pair = tuple[str, str]
"""The keys of a solvent and of the phase that it is set against."""
LegFinder = Callable[[Sequence[Pair]], list[Sequence[Leg] | None]]
"""Gives the equations that sum to each log K, each at its own temperature, or None where there are none."""


class PathFinder:
    """The path of any log K. It keeps those that it has found."""

    def __init__(self, find_legs: LegFinder, enthalpies: Enthalpies) -> None:
        self._find_legs, self.enthalpies = find_legs, enthalpies
        self._legs: dict[Pair, Sequence[Leg] | None] = {}

    def paths(self, pairs: Sequence[Pair]) -> list[Path]:
        """Where no equations join the two phases, each is linked to air by a stand-in, so that cycles still close."""
        self._look_up(pairs)
        return [Path(*pair, self._legs[pair] or self._through_air(*pair)) for pair in pairs]

    def enthalpy(self, phase: str, legs: Sequence[Leg]) -> Equation:
        """Return the phase's enthalpy equation. A liquid that is not on record has its log K among the legs."""
        if phase in self.enthalpies.equations:
            return self.enthalpies.equations[phase]
        own = [Leg(leg.system) for leg in legs if (leg.system.solvent, leg.system.against) == (phase, AIR)]
        path = Path(phase, AIR, own or self._to_air(phase))
        return self.enthalpies.by_rule(phase, None if path.has(Scatter.UNKNOWN) else net_coefficients(path.legs))

    def _look_up(self, pairs: Sequence[Pair]) -> None:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._legs]
        apart = [pair for pair in new if pair[0] != pair[1]]
        self._legs |= dict.fromkeys(new) | dict(zip(apart, self._find_legs(apart) if apart else (), strict=True))

    def _through_air(self, solvent: str, against: str) -> list[Leg]:
        return [*self._to_air(solvent), *reverse(self._to_air(against))]

    def _to_air(self, phase: str) -> Sequence[Leg]:
        if phase == AIR:
            return ()
        self._look_up([(phase, AIR), (phase, WATER)])
        if legs := self._legs[phase, AIR]:
            return legs
        if legs := self._legs[phase, WATER]:
            return [*legs, *self._to_air(WATER)]
        return [unknown_leg(phase)]

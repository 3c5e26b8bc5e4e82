"""Finds the equations along which a measured log K is read."""

from collections.abc import Callable, Sequence

from curation.domain.phases import AIR, WATER
from predictions.methods.evidence.observables import Observable
from predictions.science.evidence.paths import Path, unknown_leg
from predictions.science.lfer.cycles import Leg, reverse

LegFinder = Callable[[Sequence[Observable]], list[Sequence[Leg] | None]]
"""Gives the equations that sum to each log K, or None where there are none."""


class PathFinder:
    """The path of any log K. It keeps those that it has found."""

    def __init__(self, find_legs: LegFinder) -> None:
        self._find_legs = find_legs
        self._legs: dict[Observable, Sequence[Leg] | None] = {}

    def paths(self, ratios: Sequence[Observable]) -> list[Path]:
        """Where no equations join the two phases, each is linked to air by a stand-in, so that cycles still close."""
        self._look_up(ratios)
        unjoined = [each for each in ratios if self._legs[each] is None]
        ends = [(phase, each.temperature) for each in unjoined for phase in (each.solvent, each.against, WATER)]
        self._look_up([Observable("", phase, other, kelvin) for phase, kelvin in ends for other in (AIR, WATER)])
        return [Path(each.solvent, each.against, self._legs[each] or self._through_air(each)) for each in ratios]

    def _look_up(self, ratios: Sequence[Observable]) -> None:
        new = [each for each in dict.fromkeys(ratios) if each not in self._legs]
        apart = [each for each in new if each.solvent != each.against]
        self._legs |= dict.fromkeys(new) | dict(zip(apart, self._find_legs(apart) if apart else (), strict=True))

    def _through_air(self, ratio: Observable) -> list[Leg]:
        first, second = (self._to_air(phase, ratio.temperature) for phase in (ratio.solvent, ratio.against))
        return [*first, *reverse(second)]

    def _to_air(self, phase: str, kelvin: float) -> Sequence[Leg]:
        if phase == AIR:
            return ()
        if legs := self._legs[Observable("", phase, AIR, kelvin)]:
            return legs
        if legs := self._legs[Observable("", phase, WATER, kelvin)]:
            return [*legs, *self._to_air(WATER, kelvin)]
        return [unknown_leg(phase, kelvin)]

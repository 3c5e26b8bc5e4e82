"""Each dry liquid's equation against air: estimated where it has none, and refined where it is calibrated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from curation.domain.phases import State
from predictions.methods.method import Method
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.phases import Phase
from predictions.predictor.solutes import Compound
from predictions.predictor.states import SoluteStates
from predictions.science.estimates import Level
from predictions.science.lfer.equations import Equation, Origin

NOT_LIQUID_ERROR = 0.5
"""Log units added, in quadrature, to an equation estimated for a solid or a gas: no such solvent was calibrated."""


class SolventEquations:
    def __init__(
        self, method: Method, describe: Callable[[Sequence[Compound], bool], DescribedSolutes], states: SoluteStates
    ) -> None:
        self._method, self._describe, self._states = method, describe, states
        self._kept: dict[tuple[int | None, bool], Equation] = {}

    def of(self, liquids: Sequence[Phase], calibrated: Sequence[Equation | None], estimate: bool) -> list[Equation]:
        """Return an equation for each liquid, given the calibrated one of each that has one.

        With `estimate`, the liquids' own measured descriptors are not used. The equations of liquids on record are
        cached, since most questions are about those.
        """
        keys = [(liquid.record_id, estimate) for liquid in liquids]
        equations = {row: self._kept[key] for row, key in enumerate(keys) if key in self._kept}
        if rows := [row for row in range(len(liquids)) if row not in equations]:
            new = self._new([liquids[row] for row in rows], [calibrated[row] for row in rows], estimate)
            equations |= zip(rows, new, strict=True)
            self._kept |= {keys[row]: equations[row] for row in rows if liquids[row].record_id}
        return [equations[row] for row in range(len(liquids))]

    def _new(self, liquids: Sequence[Phase], calibrated: Sequence[Equation | None], estimate: bool) -> list[Equation]:
        compounds = [liquid.compound for liquid in liquids if liquid.compound]
        solvents = self._describe(compounds, estimate)
        equations = self._method.solvents(solvents.described, calibrated)
        unstated = [not liquid.state and known is None for liquid, known in zip(liquids, calibrated, strict=True)]
        sure, likely = (self._states.of(solvents, margins) if any(unstated) else [] for margins in (True, False))
        for row, liquid in enumerate(liquids):
            state = likely[row] if unstated[row] else liquid.state
            if state in (State.SOLID, State.GAS):
                verb = "is probably" if unstated[row] and sure[row] != state else "is"
                note = f"At 25 °C, {liquid.name} {verb} a {state}, not a liquid."
                equations[row] = _for_non_liquid(equations[row], note)
        return equations


def _for_non_liquid(equation: Equation, note: str) -> Equation:
    if equation.origin is not Origin.ESTIMATED:
        return replace(equation, notes=(*equation.notes, f"{note} The equation is for the liquid."))
    return replace(
        equation,
        rmse=math.hypot(equation.rmse, NOT_LIQUID_ERROR),
        level=max(equation.level, Level.OUT_OF_DOMAIN),
        notes=(*equation.notes, f"{note} The value is for a hypothetical liquid, and its interval is wider."),
    )

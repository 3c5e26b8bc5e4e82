"""Intervals of log K, scaled on the measurements on record with the solute, the solvent, both or neither left out.

Propagation takes the equations' scatter as independent and the same for every solute. It is neither: a solute that is
misjudged in water is misjudged alike in ethanol, and a large polar one more than an alkane.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise, product
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from curation.domain.abraham import DESCRIPTORS
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.phases import AIR, WATER
from curation.domain.records import Records
from predictions.methods.best import descriptors
from predictions.methods.best.solvents import SOLVENTS, FittedSolvents
from predictions.methods.method import typical_compounds
from predictions.methods.systems import SYSTEMS, calibration_rows, covers
from predictions.science.estimates import Estimates, Level
from predictions.science.estimator import FitResult
from predictions.science.lfer.correlations import estimated_equations
from predictions.science.lfer.cycles import Leg, PhaseTree, System, net_coefficients
from predictions.science.lfer.equations import MODELLED, Equation, Origin
from predictions.science.lfer.propagation import Propagated, propagate
from predictions.science.uncertainty.calibration import IntervalScaler
from predictions.snapshots.guards import FAR_WORSE, Guard
from predictions.snapshots.recipes import Recipe, Rows

FEWEST_SOLUTES, FEWEST_NEW_SOLVENTS = 150, 15
"""With fewer, the propagated errors stand as they are."""
SMALL_VOLUME = 0.6
ROW_WEIGHT = 0.3
"""The rows of one solute, or of one solvent, err together, so each is worth less than an independent one."""


class Path(StrEnum):
    """The kinds of path that err differently."""

    WATER_AIR = "water/air"
    LIQUID_AIR = "liquid/air"
    LIQUID_WATER = "liquid/water"
    LIQUID_LIQUID = "liquid/liquid"
    DIRECT = "calibrated against water"


@dataclass(frozen=True)
class Case:
    path: Path
    new_solvent: bool
    new_solute: bool

    @classmethod
    def of(cls, legs: Sequence[Leg], new_solute: bool) -> "Case | None":
        """None for a path of no kind that the records can test, such as one with a published equation."""
        origins = {leg.system.equation.origin for leg in legs}
        if not origins <= {Origin.CALIBRATED, Origin.ESTIMATED}:
            return None
        ends, has_water = [leg.system.against for leg in legs], any(leg.system.solvent == WATER for leg in legs)
        if ends == [AIR]:
            path = Path.WATER_AIR if has_water else Path.LIQUID_AIR
        elif ends == [AIR, AIR]:
            path = Path.LIQUID_WATER if has_water else Path.LIQUID_LIQUID
        elif ends == [WATER]:
            path = Path.DIRECT
        else:
            return None
        return cls(path, Origin.ESTIMATED in origins, new_solute)

    def __str__(self) -> str:
        return self.path + ", new solvent" * self.new_solvent + ", new solute" * self.new_solute


class Intervals(msgspec.Struct, frozen=True):
    scalers: dict[str, IntervalScaler] = msgspec.field(name="widths")
    """The scaler of each Case, by its text."""

    def log_k(self, legs: Sequence[Leg], solutes: Estimates, measured: np.ndarray) -> Estimates:
        found = propagate(legs, solutes, measured)
        errors = np.sqrt(found.variances)
        for new_solute in (False, True):
            rows = (found.from_descriptors > 0) == new_solute
            if rows.any() and (case := Case.of(legs, new_solute)) and (scaler := self.scalers.get(str(case))):
                scaled = errors * scaler(_difficulty(legs, found, solutes))
                # What was learnt in the domain may widen an interval far outside it, but not narrow one.
                scaled = np.where(found.levels >= Level.EXTRAPOLATED, np.maximum(scaled, errors), scaled)
                errors = np.where(rows, scaled, errors)
        return Estimates(found.values[:, None], np.square(errors)[:, None, None], found.levels[:, None])

    def probe(self) -> np.ndarray:
        """Return the standard errors of log K of the typical solutes, along a made-up path for each Case."""
        solutes = [typical_compounds(measured) for measured in (True, False)]
        trials = product(_made_up_paths(), solutes)
        return np.hstack([self.log_k(legs, each.estimates, each.measured).errors for legs, each in trials])


def _made_up_paths() -> Iterator[list[Leg]]:
    """Yield a path of each kind. Stored probes were made along them, so they must not change."""

    def leg(solvent: str, against: str, origin: Origin, size: float, sign: int = 1) -> Leg:
        equation = Equation(size * np.array([0, 1.0, 2.0, 1.5, -0.5, 0.6, -0.2]), 0.001 * np.eye(7), 0.15, origin)
        return Leg(System(solvent, against, equation), sign)

    yield [leg(WATER, AIR, Origin.CALIBRATED, 2)]
    yield [leg("liquid", WATER, Origin.CALIBRATED, -1)]
    for origin in (Origin.CALIBRATED, Origin.ESTIMATED):
        liquid = leg("liquid", AIR, origin, 1)
        yield [liquid]
        yield from ([liquid, leg(other, AIR, Origin.CALIBRATED, 2, sign=-1)] for other in (WATER, "other liquid"))


def _difficulty(legs: Sequence[Leg], found: Propagated, solutes: Estimates) -> np.ndarray:
    """Return features that may tell a larger residual from a smaller one. The last picks out permanent gases."""
    variances = found.variances.clip(1e-6)
    return np.column_stack(
        [
            np.log(variances) / 2,
            found.from_descriptors / variances,
            found.from_coefficients / variances,
            np.full(len(variances), np.log(0.3 + np.linalg.norm(net_coefficients(legs)))),
            np.log(0.5 + solutes.values[:, 1:5].clip(0)),
            2 * (1 - solutes.values[:, DESCRIPTORS.index("V")] / SMALL_VOLUME).clip(0),
        ]
    )


def _rows(records: Records) -> Rows:
    ratios = calibration_rows(records)
    ratios = ratios[ratios.temperature == STANDARD_TEMPERATURE]
    return {"ratios": ratios[["form", "solvent", "against", "value", *DESCRIPTORS]].fillna({"E": 0})}


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[Intervals]:
    ratios = _with_liquid_pairs(rows["ratios"])
    found: dict[Case, list[tuple[np.ndarray, ...]]] = defaultdict(list)
    for case, members, legs, solutes, measured in _trials(ratios, upstream):
        propagated = propagate(legs, solutes, measured)
        misses = propagated.values - ratios.value.to_numpy()[members]
        found[case].append((members, np.sqrt(propagated.variances), _difficulty(legs, propagated, solutes), misses))

    scalers, figures = {}, {}
    for case, parts in found.items():
        members, errors, difficulty, misses = map(np.concatenate, zip(*parts, strict=True))
        known = np.isfinite(misses) & (errors > 0)
        tried = ratios.iloc[members[known]]
        solvents_suffice = not case.new_solvent or tried.solvent.nunique() >= FEWEST_NEW_SOLVENTS
        if tried.form.nunique() >= FEWEST_SOLUTES and solvents_suffice:
            scalers[str(case)] = IntervalScaler.fit(errors[known], difficulty[known], misses[known], ROW_WEIGHT)
            figures[f"RMSE of {case}"] = float(np.sqrt(np.mean(misses[known] ** 2)))
    return FitResult(Intervals(scalers), figures)


def _with_liquid_pairs(ratios: pd.DataFrame) -> pd.DataFrame:
    """Adds log K between liquids, each against the next, for the solutes that are measured in both against air."""
    to_air = ratios[(ratios.against == AIR) & (ratios.solvent != WATER)].drop_duplicates(["solvent", "form"])
    following = dict(pairwise(sorted(set(to_air.solvent))))
    others = to_air[["form", "solvent", "value"]].rename(columns={"solvent": "against", "value": "other"})
    pairs = to_air.assign(against=to_air.solvent.map(following).astype("str")).merge(others, on=["form", "against"])
    return pd.concat([ratios, pairs.assign(value=pairs.value - pairs.other)[ratios.columns]], ignore_index=True)


def _trials(
    ratios: pd.DataFrame, upstream: Mapping[str, Any]
) -> Iterator[tuple[Case, np.ndarray, Sequence[Leg], Estimates, np.ndarray]]:
    """Each pair of phases in each case: its rows, its legs, and its solutes' descriptors with which are measured."""
    count, modelled = len(ratios), [DESCRIPTORS.index(name) for name in MODELLED]
    values = ratios[list(DESCRIPTORS)].to_numpy()
    known = Estimates(values, np.zeros((*values.shape, len(DESCRIPTORS))), np.zeros(values.shape, np.int8))
    estimated = Estimates(values.copy(), known.covariance.copy(), known.levels)
    left_out = upstream[descriptors.DESCRIPTOR_RECIPE.name].left_out.estimate(ratios.form.tolist())
    estimated.values[:, modelled] = np.nan_to_num(left_out.values)
    estimated.covariance[np.ix_(range(count), modelled, modelled)] = np.nan_to_num(left_out.covariance)

    systems = [each for each in upstream[SYSTEMS.name].systems if covers(each.equation, STANDARD_TEMPERATURE)]
    solvents: FittedSolvents = upstream[SOLVENTS.name]
    forms = solvents.model.forms
    unmeasured = estimated_equations(*solvents.model.process.left_out(), np.zeros(len(forms)), solvents.model.scatter)
    trees = [
        PhaseTree(_refined(each, solvents) for each in systems),
        PhaseTree([*(System(form, AIR, each) for form, each in zip(forms, unmeasured, strict=True)), *systems]),
    ]
    for (solvent, against), members in ratios.groupby(["solvent", "against"]).indices.items():
        for new_solvent, tree in enumerate(trees):
            legs = tree.path(solvent, against) or ()
            for new_solute, solutes in ((False, known), (True, estimated)):
                if (case := Case.of(legs, new_solute)) and case.new_solvent == new_solvent:
                    measured = np.full((len(members), len(DESCRIPTORS)), not new_solute)
                    yield case, members, legs, solutes.take(members), measured


def _refined(system: System, solvents: FittedSolvents) -> System:
    if system.against != AIR or system.equation.origin is not Origin.CALIBRATED:
        return system
    return replace(system, equation=solvents.refined(system.solvent, system.equation))


INTERVALS = Recipe(
    "best/intervals",
    Intervals,
    _rows,
    _fit,
    {"revision": 4},
    upstream=(SYSTEMS.name, descriptors.DESCRIPTOR_RECIPE.name, SOLVENTS.name),
    guards=(Guard("RMSE of *", FAR_WORSE),),
)

"""What the solvent models learn from: the refitted correlations, and the expanded table of systems (section 2.1.3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curation.domain import handbooks
from curation.domain.abraham import DESCRIPTORS, EquationType
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.phases import AIR, WATER, State
from curation.domain.quantities import BOILING_POINT, LOG_S, LOG_VP, MELTING_POINT
from curation.domain.records import Records
from predictions.methods.brown2022 import names
from predictions.methods.systems import SYSTEMS, Systems, covers
from predictions.science.brown2022.splits import TrainValidationSplit
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.lfer import liquids
from predictions.science.lfer.correlations import PARAMETERS, Correlations, is_always_outside, refit
from predictions.science.lfer.cycles import System
from predictions.science.lfer.equations import Equation
from predictions.snapshots.recipes import Rows

FEWEST_SOLUTES = 40
"""An equation calibrated on fewer predicts log K well enough, but its single parameters are too loose to learn from."""
FEWEST_SOLVENTS = 20
MISCIBLE = 0.0
"""log mol/L. A liquid more soluble than this mixes with water, so equation 12 does not hold for it."""
COLUMNS = list(DESCRIPTORS)


@dataclass(frozen=True)
class ExpandedSystems:
    """Equations against air for the solutes on record that are liquids inside the correlations' domain.

    They are estimates, never records. A solvent with a well-founded equation of its own is not among them.
    """

    forms: tuple[str, ...]
    descriptors: np.ndarray  # (n, 6)
    correlations: Correlations

    @property
    def systems(self) -> list[System]:
        equations = self.correlations.equations(self.descriptors, forms=self.forms)
        return [System(form, AIR, equation) for form, equation in zip(self.forms, equations, strict=True)]


def founded_equations(systems: Systems) -> dict[str, Equation]:
    """By phase key, the preferred equation against air at 25 °C in the form of equation 4, if it has enough solutes."""
    return {
        system.solvent: equation
        for system in reversed(systems.systems)
        if system.against == AIR
        and (equation := system.equation).form is EquationType.GOSS
        and covers(equation, STANDARD_TEMPERATURE)
        and (equation.n is None or equation.n >= FEWEST_SOLUTES)
    }


def _by_form(sets: pd.DataFrame) -> pd.DataFrame:
    return sets.dropna(subset="E").groupby("form")[COLUMNS].mean()


def solvent_rows(records: Records) -> Rows:
    sets = records.complete_descriptors
    return {"solvents": _by_form(sets[sets.form.isin(records.phases.key)])}


def fit_correlations(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[Correlations]:
    equations = founded_equations(upstream[SYSTEMS.name])
    solvents = rows["solvents"][rows["solvents"].index.isin(list(equations))]
    solvents = solvents[~is_always_outside(solvents.index.tolist())]
    sides: TrainValidationSplit | None = upstream.get(names.SIDES)
    held_out = sides.of(solvents.index) if sides else np.zeros(len(solvents), dtype=bool)
    if (~held_out).sum() < FEWEST_SOLVENTS:
        raise TooFewRows(f"The correlations need {FEWEST_SOLVENTS} calibrated solvents with measured descriptors.")
    descriptors = solvents.to_numpy()
    parameters = np.array([equations[form].coefficients[1:] for form in solvents.index])
    rmse = float(np.median([equations[form].rmse for form in solvents.index]))
    correlations = refit(descriptors[~held_out], parameters[~held_out], descriptors[~held_out], rmse)
    figures = {"n_train": float(correlations.n), "n_validation": float(held_out.sum())}
    if held_out.any():
        misses = correlations.parameters(descriptors[held_out]) - parameters[held_out]
        figures |= {f"rmse_{name}": np.sqrt(np.mean(each**2)) for name, each in zip(PARAMETERS, misses.T, strict=True)}
    return FitResult(correlations, figures)


def liquid_rows(records: Records) -> Rows:
    """The descriptors of the liquids alone, so that no other solute's values make the solvent models stale."""
    sets = _by_form(records.complete_descriptors)
    melting, boiling = (
        records.property_values(key).groupby("form").value.median().reindex(sets.index).to_numpy()
        for key in (MELTING_POINT, BOILING_POINT)
    )
    states = pd.Series(liquids.states(sets.to_numpy(), melting, boiling), sets.index, dtype=str)
    phases = records.phases[records.phases.state != ""].drop_duplicates("form")
    states.update(phases.set_index("form").state)
    return {"liquids": sets[states == State.LIQUID]}


def own_solvent_ratios(records: Records) -> pd.DataFrame:
    """log K of liquids in themselves, from vapour pressure and water solubility: solute_id, form, against, value."""
    forms, found = liquid_rows(records)["liquids"].index, []
    for key, against, convert in (
        (LOG_VP, AIR, liquids.log_k_from_vapour_pressure),
        (LOG_S, WATER, liquids.log_k_from_solubility),
    ):
        rows = records.property_values(key)
        rows = rows[rows.form.isin(forms)].groupby(["solute_id", "form"], as_index=False).value.median()
        if against == WATER:
            rows = rows[rows.value <= MISCIBLE]
        volumes = (
            handbooks.molar_volumes(records.neutral_solutes.cas[rows.solute_id].tolist(), rows.form.tolist()) / 1000
        )
        found.append(rows.assign(against=against, value=convert(10 ** rows.value.to_numpy(), volumes)))
    return pd.concat(found).dropna().reset_index(drop=True)


def fit_expanded(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[ExpandedSystems]:
    correlations: Correlations = upstream[names.CORRELATIONS]
    sets = rows["liquids"]
    sets = sets[sets.index.isin(upstream[names.SIDES].forms)]
    sets = sets[~sets.index.isin(list(founded_equations(upstream[SYSTEMS.name])))]
    sets = sets[correlations.levels(sets.to_numpy(), sets.index.tolist()) == 0]
    return FitResult(ExpandedSystems(tuple(sets.index), sets.to_numpy(), correlations), {"systems": len(sets)})


def parameter_table(systems: Systems, expanded: ExpandedSystems, sides: TrainValidationSplit) -> pd.DataFrame:
    """What the system-parameter models are fitted on: form, s, a, b, v, l, c and held_out."""
    modelled = set(sides.forms)
    founded = {form: each.coefficients[1:] for form, each in founded_equations(systems).items() if form in modelled}
    forms = [*founded, *expanded.forms]
    parameters = np.vstack([*founded.values(), expanded.correlations.parameters(expanded.descriptors)])
    return pd.DataFrame(parameters, columns=list(PARAMETERS)).assign(form=forms, held_out=sides.of(forms))

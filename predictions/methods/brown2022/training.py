"""The recipes: one for each of the 11 fragment models, and four for what they share."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from curation.domain.records import Records
from predictions.methods.brown2022 import names, solvents
from predictions.methods.systems import SYSTEMS
from predictions.science.brown2022.counts import FragmentCounts, count_fragments
from predictions.science.brown2022.fitting import fit_fragments
from predictions.science.brown2022.model import FragmentModel, VolumeScaling
from predictions.science.brown2022.splits import TRAIN, VALIDATE, TrainValidationSplit, assign_sides, is_modelled
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.lfer.correlations import Correlations
from predictions.snapshots.recipes import Recipe, Rows, Stage

REVISION = 2
FEWEST_STRUCTURES = 200
SOLVENT_SHARE, SOLUTE_SHARE = 0.25, 1 / 3
"""Section 2.2.2: how much of each goes to validation."""
DESCRIPTOR_RIDGE, PARAMETER_RIDGE = 5.0, 0.5
"""The paper fits plain least squares. A ridge keeps rare fragments from taking large, cancelling coefficients."""
LEAST_VALIDATION = 0.1
"""Imported splits that leave less than this to validate on are set aside: the levels would have no errors."""


def recipes(records: Records, scaling: VolumeScaling = VolumeScaling.NONE, penalised: bool = True) -> list[Recipe]:
    """`scaling` chooses equation 14, 16 or 17 for the system parameters. Unless `penalised`, there is no ridge."""
    settings: dict[str, Any] = {"revision": REVISION}
    recipe = partial(Recipe, settings=settings, stage=Stage.MODELS)
    descriptor_ridge, parameter_ridge = DESCRIPTOR_RIDGE * penalised, PARAMETER_RIDGE * penalised
    shared = (names.FRAGMENTS, names.SIDES)
    return [
        recipe(names.FRAGMENTS, FragmentCounts, _structure_rows, _fit_counts),
        recipe(names.SIDES, TrainValidationSplit, _side_rows, _fit_sides, upstream=(names.FRAGMENTS,)),
        *(
            recipe(
                model,
                FragmentModel,
                partial(_value_rows, name),
                partial(_fit_descriptor, name, descriptor_ridge),
                settings=settings | {"ridge": descriptor_ridge},
                upstream=shared,
            )
            for name, model in names.DESCRIPTOR_MODELS.items()
        ),
        recipe(
            names.CORRELATIONS,
            Correlations,
            solvents.solvent_rows,
            solvents.fit_correlations,
            upstream=(SYSTEMS.name,),
            optional=(names.SIDES,),
        ),
        recipe(
            names.EXPANDED,
            solvents.ExpandedSystems,
            solvents.liquid_rows,
            solvents.fit_expanded,
            upstream=(SYSTEMS.name, names.SIDES, names.CORRELATIONS),
        ),
        *(
            recipe(
                model,
                FragmentModel,
                lambda records: {},
                partial(_fit_parameter, name, scaling, parameter_ridge),
                settings=settings | {"scaling": scaling, "ridge": parameter_ridge},
                upstream=(*shared, SYSTEMS.name, names.EXPANDED),
            )
            for name, model in names.PARAMETER_MODELS.items()
        ),
    ]


def _arrivals(records: Records) -> pd.DataFrame:
    """Each form that is a solvent or has descriptors: the solvents first, and otherwise in the order entered."""
    phases = records.phases[records.phases.form != ""].sort_index()
    rows = pd.concat(
        [
            phases[["form"]].assign(share=SOLVENT_SHARE),
            records.descriptors.sort_values("solute_id")[["form"]].assign(share=SOLUTE_SHARE),
        ]
    )
    return rows.drop_duplicates("form").reset_index(drop=True)


def _structure_rows(records: Records) -> Rows:
    return {"structures": _arrivals(records)[["form"]].sort_values("form")}


def _fit_counts(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[FragmentCounts]:
    forms = rows["structures"].form
    forms = forms[is_modelled(forms.tolist())].tolist()
    if len(forms) < FEWEST_STRUCTURES:
        raise TooFewRows(f"Fragment models need {FEWEST_STRUCTURES} organic structures with descriptors.")
    table = count_fragments(forms)
    return FitResult(table, {"structures": len(forms), "fragments": len(table.keys)})


def _side_rows(records: Records) -> Rows:
    """A form's imported side: that of its equation, else of its descriptor sets. Where twins differ, it trains."""
    systems = records["systems"].join(records.phases.form.rename("solvent"), on="solvent_id")
    sets = records["descriptor_sets"].join(records.neutral_solutes.form, on="solute_id")
    of_solvent, of_solute = (
        (rows.split == TRAIN)[rows.split != ""].groupby(rows[key]).any().map({True: TRAIN, False: VALIDATE})
        for rows, key in ((systems, "solvent"), (sets, "form"))
    )
    arrivals = _arrivals(records)
    given = {**of_solute.to_dict(), **of_solvent.to_dict()}
    return {"structures": arrivals.assign(side=[given.get(form, "") for form in arrivals.form])}


def _fit_sides(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[TrainValidationSplit]:
    table: FragmentCounts = upstream[names.FRAGMENTS]
    arrivals = rows["structures"][rows["structures"].form.isin(table.forms)]
    forms, shares = arrivals.form.tolist(), arrivals.share.tolist()
    atom_types = table.of(forms)[table.is_atom_type].T.tolil().rows
    held_out = assign_sides(forms, arrivals.side.tolist(), atom_types, shares)
    if held_out.mean() < LEAST_VALIDATION:
        held_out = assign_sides(forms, arrivals.side.replace(TRAIN, "").tolist(), atom_types, shares)
    in_table_order = pd.Series(held_out, forms)[list(table.forms)].to_numpy()
    return FitResult(TrainValidationSplit(table.forms, in_table_order), {"n_validation": held_out.sum()})


def _value_rows(name: str, records: Records) -> Rows:
    sets = records.descriptors.dropna(subset=name).sort_values(["form", "solute_id"])
    return {"sets": pd.DataFrame({"form": sets.form, "value": sets[name], "held_out": sets.split == VALIDATE})}


def _fit_descriptor(name: str, ridge: float, rows: Rows, upstream: Mapping[str, Any]) -> FitResult[FragmentModel]:
    sides: TrainValidationSplit = upstream[names.SIDES]
    sets = rows["sets"][rows["sets"].form.isin(sides.forms)]
    sets = sets.assign(held_out=sets.held_out | sides.of(sets.form))
    return fit_fragments(name, sets, upstream[names.FRAGMENTS], ridge)


def _fit_parameter(
    name: str, scaling: VolumeScaling, ridge: float, rows: Rows, upstream: Mapping[str, Any]
) -> FitResult[FragmentModel]:
    table = solvents.parameter_table(upstream[SYSTEMS.name], upstream[names.EXPANDED], upstream[names.SIDES])
    return fit_fragments(name, table.assign(value=table[name]), upstream[names.FRAGMENTS], ridge, scaling)

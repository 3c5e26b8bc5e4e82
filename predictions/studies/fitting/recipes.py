"""A recipe for each study. Whatever is wrong with one is raised by its own fit, and so holds up no other."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from curation.domain.abraham import DESCRIPTORS
from curation.domain.records import Records
from predictions.methods.descriptor_source import DESCRIPTOR_SOURCES, DescriptorEstimator
from predictions.methods.endpoints import PROPERTY_PREFIX, STUDY_PREFIX
from predictions.methods.evidence.verdicts import UNDISPUTED
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.features import sets
from predictions.science.lfer.equations import MODELLED
from predictions.snapshots.recipes import Recipe, Rows, Stage
from predictions.studies.definition.specification import FrozenStudy, StudySpec, frozen_studies
from predictions.studies.definition.subsets import have
from predictions.studies.fitted.estimator import AuxiliaryModels, Member, Scopes, StudyModel

REVISION = 1


def study_recipes(records: Records, cache: Path | None = None) -> list[Recipe]:
    """Slow features are kept in the folder `cache`."""
    known = frozen_studies(records)
    return [_recipe(listing, known, cache) for listing in known.values()]


def _recipe(listing: FrozenStudy, known: Mapping[str, FrozenStudy], cache: Path | None) -> Recipe:
    plan, problem = listing.plan, listing.problem
    settings = {"revision": REVISION, "plan": msgspec.to_builtins(plan)}
    recipe = partial(Recipe, listing.model_name, StudyModel, settings=settings, stage=Stage.STUDIES, sieve=UNDISPUTED)
    if plan and plan.members:
        problem = consensus_problem(plan, known)
    if problem or not plan:
        return recipe(lambda records: {}, partial(_fail, problem), settings=settings | {"problem": problem})
    if plan.members:
        upstream = tuple(STUDY_PREFIX + key for key in plan.members)
        return recipe(lambda records: {}, partial(_fit_consensus, plan), upstream=upstream)
    return recipe(
        partial(_rows, plan),
        partial(_fit, listing.key, plan, cache),
        upstream=tuple(PROPERTY_PREFIX + name for name in plan.method.predicted if name not in DESCRIPTORS),
        optional=DESCRIPTOR_SOURCES if set(plan.method.predicted) & set(MODELLED) else (),
    )


def consensus_problem(plan: StudySpec, known: Mapping[str, FrozenStudy]) -> str:
    """Why these studies cannot be averaged, if they cannot."""
    if len(set(plan.members)) < 2:
        return "A consensus needs at least two studies."
    for key in plan.members:
        member = known[key].plan if key in known else None
        if member is None:
            return f"The study {key} is switched off or gone. Switch it on, or take it out of the consensus."
        if member.members:
            return f"The study {key} is itself a consensus. Choose its members instead."
        if member.target != plan.target:
            return f"The study {key} models another quantity or temperature, so it cannot be averaged here."
    return ""


def _fail(problem: str, rows: Rows, upstream: Mapping[str, Any]) -> FitResult[StudyModel]:
    raise ValueError(problem)


def _rows(plan: StudySpec, records: Records) -> Rows:
    if reason := plan.target.why_withdrawn(records):
        raise TooFewRows(reason)
    try:
        versions = sets.versions(plan.method.features)
    except (sets.FeaturesUnavailable, KeyError):
        versions = {}  # The fit says what is missing, once, and is tried again when that changes.
    columns = ["form", "value", "held_out"]
    return {
        "values": plan.rows(records)[columns].sort_values(columns),
        "versions": pd.DataFrame({"name": list(versions), "version": list(versions.values())}),
    }


def _fit(
    key: str, plan: StudySpec, cache: Path | None, rows: Rows, upstream: Mapping[str, Any]
) -> FitResult[StudyModel]:
    from predictions.studies.fitting.comparison import compare_scopes  # Only fitting needs scikit-learn.
    from predictions.studies.fitting.validating import fit_study

    method, table = plan.method, rows["values"]
    auxiliaries = AuxiliaryModels(
        DescriptorEstimator.among(upstream) if set(method.predicted) & set(MODELLED) else None,
        {name: upstream[PROPERTY_PREFIX + name] for name in method.predicted if name not in DESCRIPTORS},
    )
    forms, values = table.form.tolist(), table.value.to_numpy()
    extra = auxiliaries.table(method.predicted, forms)
    study, scopes = fit_study(method, forms, values, table.held_out.to_numpy(), extra, cache), None
    if plan.local:
        try:
            found = compare_scopes(method, forms, values, have(plan.local, forms), extra, cache)
            figures = {name: getattr(found, name) for name in ("n_global", "rmse_global", "rmse_local", "t", "p")}
            scopes = Scopes(found.compounds, figures, found.verdict)
        except TooFewRows as error:
            scopes = Scopes(pd.DataFrame(), {}, f"no local model could be fitted. {error}")
    versions = dict(zip(rows["versions"].name, rows["versions"].version, strict=True))
    return FitResult(StudyModel(plan, (Member(key, plan, study, auxiliaries, versions, scopes),)), study.figures)


def _fit_consensus(plan: StudySpec, rows: Rows, upstream: Mapping[str, Any]) -> FitResult[StudyModel]:
    models: list[StudyModel] = list(upstream.values())
    if any(model.plan.members or model.plan.target != plan.target for model in models):
        raise ValueError("A member could not be fitted as it is now defined. Mend that study first.")
    model = StudyModel(plan, tuple(each.members[0] for each in models))
    return FitResult(model, model.fitted.figures)

"""A recipe for each study. Whatever is wrong with one is raised by its own fit, and so holds up no other."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from curation.domain.abraham import DESCRIPTORS
from curation.domain.records import Records
from predictions.lfer.equations import MODELLED
from predictions.methods.endpoints import PROPERTY_PREFIX, STUDY_PREFIX
from predictions.methods.studies.model import Guides, Member, Scopes, StudyModel
from predictions.methods.studies.plans import Listing, Plan, listings
from predictions.methods.studies.subsets import have
from predictions.methods.upstream import DESCRIPTOR_SOURCES, Describer
from predictions.qspr import features
from predictions.snapshots.recipes import Fitted, Recipe, Rows, Stage, TooFewRows

REVISION = 1


def study_recipes(records: Records, cache: Path | None = None) -> list[Recipe]:
    """Slow features are kept in the folder `cache`."""
    known = listings(records)
    return [_recipe(listing, known, cache) for listing in known.values()]


def _recipe(listing: Listing, known: Mapping[str, Listing], cache: Path | None) -> Recipe:
    plan, problem = listing.plan, listing.problem
    settings = {"revision": REVISION, "plan": msgspec.to_builtins(plan)}
    recipe = partial(Recipe, listing.model_name, StudyModel, settings=settings, stage=Stage.STUDIES)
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


def consensus_problem(plan: Plan, known: Mapping[str, Listing]) -> str:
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


def _fail(problem: str, rows: Rows, upstream: Mapping[str, Any]) -> Fitted[StudyModel]:
    raise ValueError(problem)


def _rows(plan: Plan, records: Records) -> Rows:
    if reason := plan.target.why_withdrawn(records):
        raise TooFewRows(reason)
    try:
        versions = features.versions(plan.method.features)
    except (features.FeaturesUnavailable, KeyError):
        versions = {}  # The fit says what is missing, once, and is tried again when that changes.
    columns = ["form", "value", "held_out"]
    return {
        "values": plan.rows(records)[columns].sort_values(columns),
        "versions": pd.DataFrame({"name": list(versions), "version": list(versions.values())}),
    }


def _fit(key: str, plan: Plan, cache: Path | None, rows: Rows, upstream: Mapping[str, Any]) -> Fitted[StudyModel]:
    from predictions.qspr.study.comparison import compare_scopes  # Only fitting needs scikit-learn.
    from predictions.qspr.study.fitting import fit_study

    method, table = plan.method, rows["values"]
    guides = Guides(
        Describer.among(upstream) if set(method.predicted) & set(MODELLED) else None,
        {name: upstream[PROPERTY_PREFIX + name] for name in method.predicted if name not in DESCRIPTORS},
    )
    forms, values = table.form.tolist(), table.value.to_numpy()
    extra = guides.table(method.predicted, forms)
    study, scopes = fit_study(method, forms, values, table.held_out.to_numpy(), extra, cache), None
    if plan.local:
        try:
            found = compare_scopes(method, forms, values, have(plan.local, forms), extra, cache)
            figures = {name: getattr(found, name) for name in ("n_global", "rmse_global", "rmse_local", "t", "p")}
            scopes = Scopes(found.compounds, figures, found.verdict)
        except TooFewRows as error:
            scopes = Scopes(pd.DataFrame(), {}, f"no local model could be fitted. {error}")
    versions = dict(zip(rows["versions"].name, rows["versions"].version, strict=True))
    return Fitted(StudyModel(plan, (Member(key, plan, study, guides, versions, scopes),)), study.figures)


def _fit_consensus(plan: Plan, rows: Rows, upstream: Mapping[str, Any]) -> Fitted[StudyModel]:
    models: list[StudyModel] = list(upstream.values())
    if any(model.plan.members or model.plan.target != plan.target for model in models):
        raise ValueError("A member could not be fitted as it is now defined. Mend that study first.")
    model = StudyModel(plan, tuple(each.members[0] for each in models))
    return Fitted(model, model.fitted.figures)

"""The default model that every property gets, built in or new."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from curation.domain.quantities import LOG_KOW, LOG_S
from curation.domain.records import Records
from predictions.estimates import Estimates
from predictions.methods.endpoints import PROPERTY_PREFIX, Analogue, endpoints, nearest_analogues
from predictions.methods.upstream import DESCRIPTOR_SOURCES, Describer, estimates_on_record
from predictions.qspr.kernel.features import Features, featurise
from predictions.qspr.properties.inputs import Inputs
from predictions.qspr.properties.model import Regressor
from predictions.snapshots.recipes import Fitted, Recipe, Rows, Stage, TooFewRows
from predictions.snapshots.snapshot import PROBES

REVISION = 3
BATCH = 2048
GUIDES = (LOG_KOW, LOG_S)
MOST_GUIDED = 2000
"""A property with up to so many compounds also reads the estimates of the GUIDES, which know thousands."""


@dataclass(frozen=True)
class PropertyModel:
    describer: Describer
    guides: dict[str, Regressor]
    regressor: Regressor
    forms: tuple[str, ...]
    values: np.ndarray
    """The training compounds and their values, in the regressor's order."""
    left_out: np.ndarray
    """Of a guide alone: each of them as estimated without it, for the validation of the models that it guides."""

    def estimate(self, forms: Sequence[str]) -> Estimates:
        values, variances, levels = np.empty((len(forms), 1)), np.empty((len(forms), 1, 1)), np.empty((len(forms), 1))
        for rows in (slice(start, start + BATCH) for start in range(0, len(forms), BATCH)):
            features = featurise(forms[rows])
            descriptors = self.describer.estimate(forms[rows], features)
            found = self.regressor.estimate(_inputs(features, descriptors, self.guides))
            values[rows], variances[rows], levels[rows] = found.values, found.covariance, found.levels
        return Estimates(values, variances, levels.astype(np.int8))

    def neighbours(self, form: str, count: int) -> list[Analogue]:
        (similarity,) = self.regressor.learners.process.training.similarity(featurise([form]))
        return nearest_analogues(similarity, self.forms, self.values, count)

    def probe(self) -> np.ndarray:
        """In units of the property's spread, so that the self-check is as strict on any scale."""
        estimates = self.estimate(PROBES)
        return np.hstack([estimates.values - self.regressor.centre, estimates.errors]) / self.regressor.spread


def recipes(records: Records) -> list[Recipe]:
    return [
        Recipe(
            endpoint.model_name,
            PropertyModel,
            partial(_rows, key),
            partial(_fit, key),
            {"revision": REVISION},
            optional=(*DESCRIPTOR_SOURCES, *(PROPERTY_PREFIX + guide for guide in guides_of(key, endpoint.rows.form))),
            stage=Stage.MODELS,
        )
        for key, endpoint in endpoints(records).items()
    ]


def guides_of(key: str, forms: Iterable[str]) -> tuple[str, ...]:
    return GUIDES if key not in GUIDES and len(set(forms)) <= MOST_GUIDED else ()


def fit_default(
    key: str, forms: Sequence[str], values: np.ndarray, upstream: Mapping[str, Any]
) -> Fitted[PropertyModel]:
    """Takes each modelling form once, and those of its upstream models that exist."""
    from predictions.qspr.properties.fitting import FEWEST, fit_property  # Only fitting needs scikit-learn.

    if len(forms) < FEWEST:
        raise TooFewRows(f"A property's model needs {FEWEST} compounds.")
    guides: dict[str, PropertyModel] = {
        guide: upstream[name] for guide in guides_of(key, forms) if (name := PROPERTY_PREFIX + guide) in upstream
    }
    regressors = {guide: model.regressor for guide, model in guides.items()}
    features = featurise(forms)
    inputs, as_new = (_inputs(features, each, regressors) for each in estimates_on_record(upstream, forms))
    for column, guide in zip(as_new.guides.T, guides.values(), strict=True):
        left_out = pd.Series(guide.left_out, guide.forms).reindex(forms).to_numpy()
        np.copyto(column, left_out, where=~np.isnan(left_out))
    fit = fit_property(inputs, values, as_new, leave_out=key in GUIDES)
    ordered = tuple(forms[row] for row in fit.order)
    model = PropertyModel(
        Describer.among(upstream), regressors, fit.regressor, ordered, values[fit.order], fit.left_out
    )
    return Fitted(model, fit.figures)


def _inputs(features: Features, descriptors: Estimates, guides: Mapping[str, Regressor]) -> Inputs:
    plain = Inputs(features, descriptors, np.empty((len(features), 0)))
    return replace(plain, guides=np.hstack([plain.guides, *(each.estimate(plain).values for each in guides.values())]))


def _rows(key: str, records: Records) -> Rows:
    return {"values": endpoints(records)[key].rows.groupby("form").value.median().reset_index()}


def _fit(key: str, rows: Rows, upstream: Mapping[str, Any]) -> Fitted[PropertyModel]:
    return fit_default(key, rows["values"].form.tolist(), rows["values"].value.to_numpy(), upstream)

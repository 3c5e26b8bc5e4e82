"""The default model that every property gets, built in or new."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from curation.domain.quantities import LOG_KOW, LOG_S
from curation.domain.records import Records
from predictions.methods.descriptor_source import DESCRIPTOR_SOURCES, DescriptorEstimator, estimates_on_record
from predictions.methods.endpoints import PROPERTY_PREFIX, endpoints
from predictions.science.estimates import Estimates
from predictions.science.estimator import PROBES, FitResult, TooFewRows
from predictions.science.features.graph.features import Features, featurise
from predictions.science.gp.properties.inputs import Inputs
from predictions.science.gp.properties.model import Regressor
from predictions.science.neighbours import Neighbour, nearest
from predictions.snapshots.recipes import Recipe, Rows, Stage

REVISION = 4
BATCH = 2048
AUXILIARY_PROPERTIES = (LOG_KOW, LOG_S)
MOST_WITH_AUXILIARIES = 2000
"""A property with up to so many compounds also reads the AUXILIARY_PROPERTIES' models, which know thousands."""


class PropertyModel(msgspec.Struct, frozen=True):
    describer: DescriptorEstimator
    auxiliaries: dict[str, Regressor] = msgspec.field(name="guides")
    """The models of other properties whose estimates this one reads, by key."""
    regressor: Regressor
    forms: tuple[str, ...]
    values: np.ndarray
    """The training compounds and their values, in the regressor's order."""
    left_out: np.ndarray
    """Each training compound's leave-one-out estimate, on which the models that read this one are validated. It is
    empty unless the property is one of the AUXILIARY_PROPERTIES."""

    def estimate(self, forms: Sequence[str]) -> Estimates:
        values, variances, levels = np.empty((len(forms), 1)), np.empty((len(forms), 1, 1)), np.empty((len(forms), 1))
        for rows in (slice(start, start + BATCH) for start in range(0, len(forms), BATCH)):
            features = featurise(forms[rows])
            descriptors = self.describer.estimate(forms[rows], features)
            found = self.regressor.estimate(_inputs(features, descriptors, self.auxiliaries))
            values[rows], variances[rows], levels[rows] = found.values, found.covariance, found.levels
        return Estimates(values, variances, levels.astype(np.int8))

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        return nearest(self.regressor.learners.process.training.similarity(featurise(forms)), self.forms, count)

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
            optional=(
                *DESCRIPTOR_SOURCES,
                *(PROPERTY_PREFIX + auxiliary for auxiliary in auxiliaries_of(key, endpoint.rows.form)),
            ),
            stage=Stage.MODELS,
        )
        for key, endpoint in endpoints(records).items()
    ]


def auxiliaries_of(key: str, forms: Iterable[str]) -> tuple[str, ...]:
    return AUXILIARY_PROPERTIES if key not in AUXILIARY_PROPERTIES and len(set(forms)) <= MOST_WITH_AUXILIARIES else ()


def fit_default(
    key: str, forms: Sequence[str], values: np.ndarray, upstream: Mapping[str, Any]
) -> FitResult[PropertyModel]:
    """Takes each modelling form once, and those of its upstream models that exist."""
    from predictions.science.gp.properties.fitting import FEWEST, fit_property  # Only fitting needs scikit-learn.

    if len(forms) < FEWEST:
        raise TooFewRows(f"A property's model needs {FEWEST} compounds.")
    auxiliaries: dict[str, PropertyModel] = {
        auxiliary: upstream[name]
        for auxiliary in auxiliaries_of(key, forms)
        if (name := PROPERTY_PREFIX + auxiliary) in upstream
    }
    regressors = {auxiliary: model.regressor for auxiliary, model in auxiliaries.items()}
    features = featurise(forms)
    inputs, as_new = (_inputs(features, each, regressors) for each in estimates_on_record(upstream, forms))
    for column, auxiliary in zip(as_new.auxiliaries.T, auxiliaries.values(), strict=True):
        left_out = pd.Series(auxiliary.left_out, auxiliary.forms).reindex(forms).to_numpy()
        np.copyto(column, left_out, where=~np.isnan(left_out))
    fit = fit_property(inputs, values, as_new, leave_out=key in AUXILIARY_PROPERTIES)
    ordered = tuple(forms[row] for row in fit.order)
    model = PropertyModel(
        DescriptorEstimator.among(upstream), regressors, fit.regressor, ordered, values[fit.order], fit.left_out
    )
    return FitResult(model, fit.figures)


def _inputs(features: Features, descriptors: Estimates, auxiliaries: Mapping[str, Regressor]) -> Inputs:
    plain = Inputs(features, descriptors, np.empty((len(features), 0)))
    return replace(
        plain,
        auxiliaries=np.hstack([plain.auxiliaries, *(each.estimate(plain).values for each in auxiliaries.values())]),
    )


def _rows(key: str, records: Records) -> Rows:
    return {"values": endpoints(records)[key].rows.groupby("form").value.median().reset_index()}


def _fit(key: str, rows: Rows, upstream: Mapping[str, Any]) -> FitResult[PropertyModel]:
    return fit_default(key, rows["values"].form.tolist(), rows["values"].value.to_numpy(), upstream)

"""The default model that every property gets, built in or new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from predictions.estimates import Estimates
from predictions.methods.endpoints import Analogue, endpoints, nearest_analogues
from predictions.methods.upstream import DESCRIPTOR_SOURCES, Describer, estimates_on_record
from predictions.qspr.kernel.features import featurise
from predictions.qspr.properties.inputs import Inputs
from predictions.qspr.properties.model import Regressor
from predictions.snapshots.recipes import Fitted, Recipe, Rows, Stage, TooFewRows
from predictions.snapshots.records import Records
from predictions.snapshots.snapshot import PROBES

REVISION = 1
BATCH = 2048


@dataclass(frozen=True)
class PropertyModel:
    describer: Describer
    regressor: Regressor
    forms: tuple[str, ...]
    values: np.ndarray
    """The training compounds and their values, in the regressor's order."""
    out_of_fold: np.ndarray
    """Each one as estimated without it, and with its descriptors unmeasured. NaN for those never held out."""

    def estimate(self, forms: Sequence[str]) -> Estimates:
        values, variances, levels = np.empty((len(forms), 1)), np.empty((len(forms), 1, 1)), np.empty((len(forms), 1))
        for rows in (slice(start, start + BATCH) for start in range(0, len(forms), BATCH)):
            features = featurise(forms[rows])
            found = self.regressor.estimate(Inputs(features, self.describer.estimate(forms[rows], features)))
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
            _fit,
            {"revision": REVISION},
            optional=DESCRIPTOR_SOURCES,
            stage=Stage.MODELS,
        )
        for key, endpoint in endpoints(records).items()
    ]


def fit_default(forms: Sequence[str], values: np.ndarray, upstream: Mapping[str, Any]) -> Fitted[PropertyModel]:
    """Takes each modelling form once, and the models of DESCRIPTOR_SOURCES that exist."""
    from predictions.qspr.properties.fitting import FEWEST, fit_property  # Only fitting needs scikit-learn.

    if len(forms) < FEWEST:
        raise TooFewRows(f"A property's model needs {FEWEST} compounds.")
    estimates, as_new = estimates_on_record(upstream, forms)
    fit = fit_property(Inputs(featurise(forms), estimates), values, as_new)
    ordered = tuple(forms[row] for row in fit.order)
    model = PropertyModel(Describer.among(upstream), fit.regressor, ordered, values[fit.order], fit.out_of_fold)
    return Fitted(model, fit.figures)


def _rows(key: str, records: Records) -> Rows:
    return {"values": endpoints(records)[key].rows.groupby("form").value.median().reset_index()}


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> Fitted[PropertyModel]:
    return fit_default(rows["values"].form.tolist(), rows["values"].value.to_numpy(), upstream)

"""A quick, robust model of each property, which estimates each measured compound from all the others.

The verdicts rest on these, so they cannot wait for the verdicts. They answer no question themselves.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from curation.domain.records import Records
from predictions.methods.best.descriptors import StoredEstimates
from predictions.methods.endpoints import endpoints, median_rows
from predictions.science.estimates import Estimates
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.features.graph.profile import LOG_KOW
from predictions.science.gp.descriptors.covariance import default_kernels
from predictions.science.gp.descriptors.errors import ErrorScale
from predictions.snapshots.recipes import Recipe, Rows

SCREENING_PREFIX = "evidence/screening/"
FEWEST_COMPOUNDS = 100
KERNEL_RANGE = 4.5
"""The kernel of log Kow serves every property, on a scale where the 10th and the 90th percentile are this far apart."""


def screening_recipes(records: Records) -> list[Recipe]:
    return [
        Recipe(SCREENING_PREFIX + key, StoredEstimates, partial(median_rows, key), _fit, {"revision": 1})
        for key, endpoint in endpoints(records).items()
        if endpoint.has_own_model
    ]


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[StoredEstimates]:
    from predictions.science.gp.descriptors.regression import regress_any_number  # It needs SciPy.

    forms, values = rows["values"].form.tolist(), rows["values"].value
    low, centre, high = values.quantile([0.1, 0.5, 0.9])
    if len(forms) < FEWEST_COMPOUNDS or low == high:
        raise TooFewRows(f"Values are judged by their structures once {FEWEST_COMPOUNDS} compounds have one.")
    scale, features = (high - low) / KERNEL_RANGE, featurise(forms)
    scaled = ((values - centre) / scale).to_numpy()
    _, left_out, variances = regress_any_number(default_kernels()[LOG_KOW], features, scaled, screening=True)
    expected, errors, levels = ErrorScale.calibrated("", features, scaled, left_out, variances).judge(
        left_out, features
    )
    estimates = Estimates.single(centre + scale * expected, scale * errors, levels)
    figures = {"n": len(forms), "left_out_rmse": float(np.sqrt(np.mean((estimates.values[:, 0] - values) ** 2)))}
    return FitResult(StoredEstimates.of(forms, estimates, np.eye(1)), figures)

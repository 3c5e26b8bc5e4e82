"""The recipes for E, S, A, B and L: the model, and its estimates for every compound on record."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from curation.domain.quantities import LOG_KOW
from curation.domain.records import Records
from predictions.science.estimates import Z95, Estimates
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.features.graph.features import Features, featurise
from predictions.science.gp.descriptors.covariance import SETTINGS_FILE
from predictions.science.gp.descriptors.hydrophobicity import Hydrophobicity
from predictions.science.gp.descriptors.model import DescriptorModel, correlated
from predictions.science.lfer.equations import MODELLED
from predictions.snapshots.guards import CLEARLY_WORSE, Guard
from predictions.snapshots.recipes import Recipe, Rows

FORMS_IN_A_SHARD = 1024
"""The number of shards doubles whenever they hold more than this on average."""


@dataclass(frozen=True)
class FeatureShard:
    forms: tuple[str, ...]
    features: Features


class FeaturesOnRecord(msgspec.Struct, frozen=True, dict=True):
    """Sharded by a hash of the form, so that a new compound changes one shard, and the rest are stored already."""

    shards: tuple[FeatureShard, ...] = msgspec.field(name="shelves")

    @cached_property
    def forms(self) -> tuple[str, ...]:
        return tuple(form for shard in self.shards for form in shard.forms)


@dataclass(frozen=True)
class StoredEstimates:
    forms: tuple[str, ...]
    values: np.ndarray
    errors: np.ndarray
    levels: np.ndarray
    correlation: np.ndarray
    left_out: "StoredEstimates | None" = None
    """The training molecules as the others predict them, with NaN where one has no measured value."""

    @classmethod
    def of(cls, forms: Sequence[str], estimates: Estimates, correlation: np.ndarray) -> "StoredEstimates":
        return cls(tuple(forms), estimates.values, estimates.errors, estimates.levels, correlation)

    def estimate(
        self, forms: Sequence[str], otherwise: Callable[[Sequence[str]], Estimates] | None = None, unseen: bool = False
    ) -> Estimates:
        """The stored estimates. `otherwise` is called only if some forms have none; without it, all must have one.

        With `unseen`, no form's estimate rests on its own measured values.
        """
        rows = np.array([self._rows.get(form, -1) if otherwise else self._rows[form] for form in forms], dtype=int)
        values, errors, levels = self.values[rows], self.errors[rows], self.levels[rows]
        if otherwise and len(new := np.flatnonzero(rows < 0)):
            fresh = otherwise([forms[row] for row in new.tolist()])
            values[new], errors[new], levels[new] = fresh.values, fresh.errors, fresh.levels
        if unseen and (others := self.left_out):
            rows = np.array([others._rows.get(form, -1) for form in forms], dtype=int)
            trained = (rows >= 0)[:, None] & np.isfinite(others.values[rows])
            for mine, theirs in ((values, others.values), (errors, others.errors), (levels, others.levels)):
                mine[trained] = theirs[rows][trained]
        return correlated(values, errors, levels, self.correlation)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {form: row for row, form in enumerate(self.forms)}


@dataclass(frozen=True)
class FittedDescriptors:
    model: DescriptorModel
    left_out: StoredEstimates
    """Each training molecule as the others predict it, with NaN where it has no measured value."""

    def probe(self) -> np.ndarray:
        return self.model.probe()


def _forms(records: Records) -> Rows:
    return {"solutes": records["solutes"][["form"]].drop_duplicates().sort_values("form")}


def _featurise(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[FeaturesOnRecord]:
    forms = rows["solutes"].form
    if forms.empty:
        raise TooFewRows("There is no approved solute.")
    count = 1 << (len(forms) // FORMS_IN_A_SHARD).bit_length()
    groups = forms.groupby([zlib.crc32(form.encode()) % count for form in forms])
    return FitResult(
        FeaturesOnRecord(tuple(FeatureShard(tuple(group), featurise(group.tolist())) for _, group in groups))
    )


def _log_kow(records: Records) -> Rows:
    return {"log_kow": records.property_values(LOG_KOW)[["form", "value"]].sort_values(["form", "value"])}


def _fit_log_kow(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[Hydrophobicity]:
    from predictions.science.gp.descriptors.fitting import fit_hydrophobicity

    model = fit_hydrophobicity(rows["log_kow"].form.tolist(), rows["log_kow"].value.to_numpy())
    return FitResult(model, {"n": len(model.identities)})


def _sets(records: Records) -> Rows:
    sets = records.descriptors[["form", *MODELLED]].dropna(subset=MODELLED, how="all")
    return {"sets": sets.sort_values(["form", *MODELLED])}


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[FittedDescriptors]:
    from predictions.science.gp.descriptors.fitting import (
        fit_descriptors,  # SciPy is slow to import, and only fitting needs it.
    )

    sets = rows["sets"]
    fit = fit_descriptors(sets.form.tolist(), sets[list(MODELLED)].to_numpy(), upstream.get(HYDROPHOBICITY.name))
    misses = pd.DataFrame(fit.left_out.values - fit.measured, columns=MODELLED)
    covered = (misses.abs() <= Z95 * fit.left_out.errors).sum() / misses.count()
    figures = pd.concat([((misses**2).mean() ** 0.5).add_prefix("rmse_"), covered.add_prefix("coverage_")])
    left_out = StoredEstimates.of(fit.model.forms, fit.left_out, fit.model.correlation)
    return FitResult(FittedDescriptors(fit.model, left_out), {"n": len(misses), **figures})


def _estimate_all(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[StoredEstimates]:
    on_record: FeaturesOnRecord = upstream[FEATURES.name]
    model: DescriptorModel = upstream[DESCRIPTOR_RECIPE.name].model
    estimates = model.estimate_from([shard.features for shard in on_record.shards])
    stored = StoredEstimates.of(on_record.forms, estimates, model.correlation)
    return FitResult(replace(stored, left_out=upstream[DESCRIPTOR_RECIPE.name].left_out), {"n": len(on_record.forms)})


_GUARDS = (Guard("rmse_*", CLEARLY_WORSE),)
_FEATURES = {"features": 3}
_SETTINGS = _FEATURES | {"revision": 2, "kernels": zlib.crc32(SETTINGS_FILE.read_bytes().strip())}

FEATURES = Recipe("best/features", FeaturesOnRecord, _forms, _featurise, _FEATURES)
HYDROPHOBICITY = Recipe("best/hydrophobicity", Hydrophobicity, _log_kow, _fit_log_kow, _SETTINGS)
DESCRIPTOR_RECIPE = Recipe(
    "best/descriptors", FittedDescriptors, _sets, _fit, _SETTINGS, optional=(HYDROPHOBICITY.name,), guards=_GUARDS
)
ESTIMATES = Recipe(
    "best/estimates",
    StoredEstimates,
    lambda records: {},
    _estimate_all,
    {"revision": 2},
    upstream=(FEATURES.name, DESCRIPTOR_RECIPE.name),
)

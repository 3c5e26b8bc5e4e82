"""The default property models on held-out compounds. `python -m benchmarks.studies` prints these rows with the rest."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Crippen
from sklearn.ensemble import RandomForestRegressor

from benchmarks.holdout import skeleton_fifth
from benchmarks.site import default_records
from benchmarks.study_table import Row, print_rows
from curation.domain.abraham import DESCRIPTORS
from predictions.methods.best.descriptors import DESCRIPTOR_RECIPE, ESTIMATES, FEATURES, HYDROPHOBICITY
from predictions.methods.descriptor_source import DescriptorEstimator
from predictions.methods.endpoints import PROPERTY_PREFIX, endpoints
from predictions.methods.properties import PropertyModel, auxiliaries_of, fit_default
from predictions.science.estimates import Estimates
from predictions.science.features.sets import describe
from predictions.science.validation.statistics import agreement, coverage
from predictions.studies.definition.specification import StudySpec
from predictions.studies.definition.subsets import Subset, Target
from predictions.studies.fitted.estimator import AuxiliaryModels

OPERA = {"log_koc": ("log Koc", 0.45, "0.61"), "log_koa": ("log Koa", 0.30, "0.68"), "log_kaw": ("Henry", 0.58, "1.82")}
"""Each split's name, target and OPERA's own test RMSE."""
BY_SKELETON = {"log_kow": "log Kow", "log_s": "log S", "mp": "Melting point, °C"}


@lru_cache(maxsize=2)
def _upstream(without: frozenset[str]) -> dict[str, Any]:
    """The descriptor model of the default sources, less those compounds."""
    records, fitted = default_records().without(without), dict[str, Any]()
    for recipe in (FEATURES, HYDROPHOBICITY, DESCRIPTOR_RECIPE, ESTIMATES):
        fitted[recipe.name] = recipe.fit(recipe.rows(records), fitted).model
    return fitted


@lru_cache(maxsize=4)
def _on_record(key: str, without: frozenset[str]) -> PropertyModel:
    """A property's default model as a site would have it."""
    return _fit(key, endpoints(default_records().without(without))[key].rows, without)


def _fit(key: str, rows: pd.DataFrame, without: frozenset[str]) -> PropertyModel:
    values = rows.groupby("form").value.median()
    guides = {PROPERTY_PREFIX + guide: _on_record(guide, without) for guide in auxiliaries_of(key, values.index)}
    return fit_default(key, values.index.tolist(), values.to_numpy(), _upstream(without) | guides).model


def _tested(key: str, rows: pd.DataFrame, without: Collection[str] = ()) -> tuple[np.ndarray, Estimates]:
    """The test rows' values and estimates. A structure that is on both sides does not train."""
    test = rows[rows.held_out]
    model = _fit(key, rows[~rows.form.isin(test.form)], frozenset(without))
    return test.value.to_numpy(), model.estimate(test.form.tolist())


def default_row(data: str, key: str, rows: pd.DataFrame, target: float, method: str = "Default model") -> Row:
    """Score a property's default model on the `held_out` rows, when it is fitted to the others."""
    return _row(data, method, _tested(key, rows), target)


def upstream_estimates(names: Sequence[str], forms: Sequence[str], without: Collection[str] = ()) -> pd.DataFrame:
    """A study's `predicted` descriptors, from models that never saw the compounds `without`."""
    models = {name: _on_record(name, frozenset(without)) for name in names if name not in DESCRIPTORS}
    return AuxiliaryModels(DescriptorEstimator.among(_upstream(frozenset(without))), models).table(names, forms)


def _row(
    data: str, method: str, tested: tuple[np.ndarray, Estimates], target: float | None = None, published: str = ""
) -> Row:
    measured, estimates = tested
    misses, errors = measured - estimates.values[:, 0], estimates.errors[:, 0]
    hardest = errors >= np.quantile(errors, 0.8)
    note = (
        f"n = {len(misses)}; intervals cover {coverage(misses, errors):.1%}, "
        f"and {coverage(misses[hardest], errors[hardest]):.1%} of the hardest fifth"
    )
    return Row(data, method, agreement(measured, estimates.values[:, 0]).rmse, target, published, note)


def opera_rows() -> Iterator[Row]:
    """Published descriptors were partly derived from Koa and Henry's constants, which flatters the first three rows."""
    splits = {key: StudySpec(Target(key), Subset("opera")).rows(default_records()) for key in OPERA}
    for key, (name, target, published) in OPERA.items():
        yield _row("OPERA's splits", f"{name}, default model", _tested(key, splits[key]), target, published)
    for key, rows in splits.items():
        tested = _tested(key, rows, rows.form[rows.held_out].tolist())
        yield _row("OPERA's splits", f"{OPERA[key][0]}, test set removed from every upstream source", tested)


def skeleton_rows() -> Iterator[Row]:
    records = default_records()
    unseen = skeleton_fifth()
    data = "A fifth held out by skeleton, from every upstream source too"
    for key, name in BY_SKELETON.items():
        rows = endpoints(records)[key].rows.groupby("form").value.median().reset_index()
        rows["held_out"] = rows.form.isin(unseen)
        train, test = rows[~rows.held_out], rows[rows.held_out]
        yield _row(data, f"{name}, default model", _tested(key, rows, unseen))
        table = describe(rows.form.tolist(), ["rdkit"]).clip(-1e30, 1e30)
        forest = RandomForestRegressor(100, max_features=0.33, random_state=0).fit(table[~rows.held_out], train.value)
        rmse = agreement(test.value, forest.predict(table[rows.held_out])).rmse
        yield Row(data, f"{name}, random forest on RDKit's descriptors", rmse)
        if key == "log_kow":
            crippen = np.array([Crippen.MolLogP(Chem.MolFromSmiles(form)) for form in test.form])
            yield Row(data, f"{name}, RDKit's Crippen log P", agreement(test.value, crippen).rmse)


def own_rows() -> Iterator[Row]:
    yield from opera_rows()
    yield from skeleton_rows()


if __name__ == "__main__":
    print_rows(own_rows())

"""Features of structures. A module here that defines `FEATURES` is a feature set, known by the module's name.

A study names a column `set:descriptor`, such as `mordred:SLogP`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from predictions.science.features.sets.cache import FeatureCache
from predictions.science.registry import all_registered, registered

CACHE_EVERY = 20
"""Structures between writes to the cache, so that an interrupted fit keeps most of its work."""


class FeaturesUnavailable(RuntimeError):
    """A program that the feature set needs is not installed."""


@dataclass(frozen=True)
class FeatureSet:
    title: str
    compute: Callable[[Sequence[str], Sequence[str] | None], pd.DataFrame]
    """One row for each form, with at least the named columns (None: all). NaN marks what cannot be computed."""
    version: Callable[[], str]
    """Changes whenever the values may. Raises FeaturesUnavailable if nothing can be computed here."""
    names: Callable[[], Sequence[str]] | None = None
    """Every column. None where the columns are counts of whatever fragments the structures hold."""
    slow: bool = False


def feature_sets() -> dict[str, FeatureSet]:
    return all_registered(__name__, "FEATURES")


def feature_set(name: str) -> FeatureSet:
    found = registered(__name__, name, "FEATURES")
    if found is None:
        raise KeyError(f"There is no feature set {name!r}. Choose from {', '.join(feature_sets())}.")
    return found


def versions(sets: Iterable[str]) -> dict[str, str]:
    return {name: feature_set(name).version() for name in sets}


def available(name: str) -> bool:
    try:
        feature_set(name).version()
    except FeaturesUnavailable:
        return False
    return True


def describe(forms: Sequence[str], sets: Iterable[str], cache: Path | None = None) -> pd.DataFrame:
    """Every column of the sets. Slow sets are kept in the folder `cache`."""
    return _side_by_side(len(forms), [_table(name, forms, None, cache) for name in sets])


def describe_only(forms: Sequence[str], columns: Sequence[str], cache: Path | None = None) -> pd.DataFrame:
    """The named columns, computing as little else as their sets allow."""
    wanted: dict[str, list[str]] = {}
    for column in columns:
        name, _, descriptor = column.partition(":")
        wanted.setdefault(name, []).append(descriptor)
    tables = [_table(name, forms, descriptors, cache) for name, descriptors in wanted.items()]
    return _side_by_side(len(forms), tables)[list(columns)]


def _side_by_side(rows: int, tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(index=range(rows)), *tables], axis=1)


def _table(name: str, forms: Sequence[str], columns: Sequence[str] | None, cache: Path | None) -> pd.DataFrame:
    features = feature_set(name)
    distinct = list(dict.fromkeys(forms))
    if not distinct:
        table = pd.DataFrame(columns=columns, dtype=float)
    elif features.slow and features.names and cache:
        store = FeatureCache(cache, name, features.version(), features.names())
        table = _through(store, features, distinct, columns)
    else:
        table = features.compute(distinct, columns).set_axis(distinct)
    table = table if columns is None else table.reindex(columns=list(columns), fill_value=0.0)
    return table.reindex(list(forms)).reset_index(drop=True).astype(float).add_prefix(f"{name}:")


def _through(
    store: FeatureCache, features: FeatureSet, forms: list[str], columns: Sequence[str] | None
) -> pd.DataFrame:
    known = store.read(forms, columns)
    missing = [form for form in forms if form not in known.index]
    parts = [known]
    if columns is not None and len(columns) > len(store.names) / 4:
        columns = None  # The rest costs little more, and only a whole row can be kept.
    for start in range(0, len(missing), CACHE_EVERY):
        batch = missing[start : start + CACHE_EVERY]
        computed = features.compute(batch, columns).set_axis(batch)
        if len(computed.columns) == len(store.names):
            store.write(computed)
        parts.append(computed[known.columns])
    return pd.concat(parts)

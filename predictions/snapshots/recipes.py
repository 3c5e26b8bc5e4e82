"""A recipe says what one model reads and how it is fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

import pandas as pd

from predictions.snapshots.records import Records

M = TypeVar("M")
Rows = Mapping[str, pd.DataFrame]


class Stage(IntEnum):
    """Each stage goes live in a snapshot of its own, so a slow model never holds up a quicker one."""

    CORE = 0
    MODELS = 1
    STUDIES = 2


class TooFewRows(Exception):
    """The records cannot support this model yet. That is no failure: the snapshot goes without it."""


@dataclass(frozen=True)
class Fitted(Generic[M]):
    """A fitted model: a frozen dataclass of arrays, tables, plain values and more such dataclasses."""

    model: M
    figures: Mapping[str, float] = field(default_factory=dict)
    """Validation figures. A snapshot is held when a core figure named `rmse…` is clearly worse than live."""


@dataclass(frozen=True)
class Recipe(Generic[M]):
    """The model's key is the hash of `rows`, `settings` and the upstream keys, so `fit` reads nothing else."""

    name: str
    model: type[M]
    rows: Callable[[Records], Rows]
    fit: Callable[[Rows, Mapping[str, Any]], Fitted[M]]
    """Takes the rows and the upstream models by name."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As JSON. Raise its `revision` when a change to the code changes the fit."""
    upstream: tuple[str, ...] = ()
    """Without any of these, the model is left out too."""
    optional: tuple[str, ...] = ()
    """Upstream models that `fit` gets when they exist."""
    stage: Stage = Stage.CORE

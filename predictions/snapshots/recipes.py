"""A recipe says what one model reads and how it is fitted."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

import pandas as pd

from curation.domain.records import Records
from predictions.snapshots.guards import Guard

M = TypeVar("M")
Rows = Mapping[str, pd.DataFrame]


class Stage(IntEnum):
    """Each stage goes live in a snapshot of its own, so a slow model never holds up a quicker one."""

    CORE = 0
    MODELS = 1
    STUDIES = 2


class TooFewRows(Exception):
    """The records cannot support this model yet. That is no failure: the snapshot goes without it.

    Curators and users read the message, so it says in a sentence what the model needs.
    """


@dataclass(frozen=True)
class Fitted(Generic[M]):
    """A fitted model: a frozen dataclass of arrays, tables, plain values and more such dataclasses."""

    model: M
    figures: Mapping[str, float] = field(default_factory=dict)
    """Validation figures. The recipe's `guards` say which of them can hold a snapshot back."""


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
    guards: tuple[Guard, ...] = ()
    """A snapshot is held when a figure of a core model breaks one of these."""
    regressions: Callable[[M, M, Records], Iterable[str]] | None = None
    """This finds what no figure shows. It takes the live model, the new one and the new records, and gives a sentence
    for each reason to hold the snapshot."""

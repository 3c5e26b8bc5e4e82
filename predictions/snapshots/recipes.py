"""A recipe says what one model reads and how it is fitted."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

import pandas as pd

from curation.domain.records import Records
from predictions.science.estimator import FitResult
from predictions.snapshots.guards import Guard

M = TypeVar("M")
Rows = Mapping[str, pd.DataFrame]


class Stage(IntEnum):
    """Each stage goes live in a snapshot of its own, so a slow model never holds up a quicker one."""

    CORE = 0
    MODELS = 1
    STUDIES = 2


@dataclass(frozen=True)
class Sieve:
    """Lets an earlier model take values out of the records before a recipe reads them.

    That model is not upstream, so a refit of it makes stale only the models whose rows change.
    """

    name: str
    apply: Callable[[Any, Records], Records]
    """Takes the fitted model of that name. Where there is none, the records are read whole."""


@dataclass(frozen=True)
class Recipe(Generic[M]):
    """The model's key is the hash of `rows`, `settings` and the upstream keys, so `fit` reads nothing else."""

    name: str
    model: type[M]
    rows: Callable[[Records], Rows]
    fit: Callable[[Rows, Mapping[str, Any]], FitResult[M]]
    """Takes the rows and the upstream models by name."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As JSON. Raise its `revision` when a change to the code changes the fit."""
    upstream: tuple[str, ...] = ()
    """Without any of these, the model is left out too."""
    optional: tuple[str, ...] = ()
    """Upstream models that `fit` gets when they exist."""
    stage: Stage = Stage.CORE
    sieve: Sieve | None = None
    guards: tuple[Guard, ...] = ()
    """A snapshot is held when a figure of a core model breaks one of these."""
    regressions: Callable[[M, M, Records], Iterable[str]] | None = None
    """This finds what no figure shows. It takes the live model, the new one and the new records, and gives a sentence
    for each reason to hold the snapshot."""

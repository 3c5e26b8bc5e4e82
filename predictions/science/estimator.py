"""What every fitted model offers, and what fitting one gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

import numpy as np

from predictions.science.estimates import Estimates
from predictions.science.neighbours import Neighbour

M = TypeVar("M")

PROBES = ("CCCCO", "Oc1ccc(Cl)cc1", "CC(=O)Nc1ccccc1", "Cn1c(=O)c2c(ncn2C)n(C)c1=O", "CCOC(=O)C(F)(F)F")
"""Modelling forms for a model's `probe()` to estimate. Stored probes were made on them, so they must not change."""


class Estimator(Protocol):
    """A model from structures to quantities: that of the descriptors, a property's, or a study."""

    def estimate(self, forms: Sequence[str]) -> Estimates:
        """Return the values, their covariance and their levels, with one row for each modelling form."""

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        """Return the `count` training compounds that are most like each form, nearest first."""

    def probe(self) -> np.ndarray:
        """Return a few predictions. They are stored with the model, and must come out the same when it is loaded."""


class TooFewRows(Exception):
    """The records cannot support this model yet. That is no failure: the snapshot goes without it.

    Curators and users read the message, so it says in a sentence what the model needs.
    """


@dataclass(frozen=True)
class FitResult(Generic[M]):
    """A fitted model, which is frozen and holds arrays, tables, plain values and more such models."""

    model: M
    figures: Mapping[str, float] = field(default_factory=dict)
    """Validation figures. The recipe's `guards` say which of them can hold a snapshot back."""

"""What the predictor asks of a method. It has settled what is measured before it asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from curation.chemistry.mcgowan import mcgowan_volume
from curation.domain.abraham import DESCRIPTORS
from predictions.science.estimates import Estimates
from predictions.science.lfer.cycles import Leg
from predictions.science.lfer.equations import Equation
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS, TYPICAL_FORMS
from predictions.science.neighbours import Neighbour
from predictions.snapshots.snapshot import Snapshot


@dataclass(frozen=True)
class DescriptorTable:
    """The descriptors E, S, A, B, V and L of n compounds, measured where possible."""

    forms: Sequence[str]
    estimates: Estimates
    """A measured value has level 0 and the standard error of Brown 2022, section 2.2.6."""
    measured: np.ndarray  # (n, 6). V counts as measured, since it is exact.

    def take(self, rows: np.ndarray | list[int]) -> "DescriptorTable":
        return DescriptorTable([self.forms[row] for row in rows], self.estimates.take(rows), self.measured[rows])


def with_volumes(estimates: Estimates, forms: Sequence[str]) -> Estimates:
    """Return estimates of E, S, A, B and L with McGowan's V put in. It is NaN if an element has none."""
    at = DESCRIPTORS.index("V")
    return Estimates(
        np.insert(estimates.values, at, mcgowan_volume(forms), axis=1),
        np.insert(np.insert(estimates.covariance, at, 0, axis=1), at, 0, axis=2),
        np.insert(estimates.levels, at, 0, axis=1),
    )


def typical_compounds() -> DescriptorTable:
    """Return the typical liquids for a model's `probe()`, as if estimated to within 0.1."""
    count, width = TYPICAL_DESCRIPTORS.shape
    covariance = np.tile(np.diag([0.01, 0.01, 0.01, 0.01, 0, 0.01]), (count, 1, 1))
    estimates = Estimates(TYPICAL_DESCRIPTORS, covariance, np.zeros((count, width), np.int8))
    return DescriptorTable(TYPICAL_FORMS, estimates, np.zeros((count, width), bool))


@dataclass(frozen=True)
class Contribution:
    """What one fragment adds to an estimate."""

    smarts: str
    count: int
    contribution: float
    atoms: tuple[int, ...]
    """Indices in the molecule that RDKit reads from the modelling form."""


class Method(Protocol):
    """Loads its models from the snapshot only when it needs them."""

    def __init__(self, snapshot: Snapshot) -> None: ...

    @staticmethod
    def is_in(snapshot: Snapshot) -> bool:
        """Whether the snapshot has the models that this method needs."""

    def descriptors(self, forms: Sequence[str], unseen: bool = True) -> Estimates:
        """E, S, A, B and L. With `unseen`, a training compound is left out, where the method can do that."""

    def solvents(self, solvents: DescriptorTable, calibrated: Sequence[Equation | None]) -> list[Equation]:
        """Each dry liquid's equation against air, given the one calibrated from its measurements, if any."""

    def log_k(self, legs: Sequence[Leg], solutes: DescriptorTable) -> Estimates:
        """log K along the legs, as one quantity."""

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        """The most similar training structures, nearest first."""

    def explain(self, form: str) -> dict[str, list[Contribution]]:
        """The fragments behind each estimated quantity. Empty for a method that is not a sum of fragments."""

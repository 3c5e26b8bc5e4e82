"""The descriptor model that a property's model or a study was fitted on. Each keeps its own, to be whole alone.

That costs nothing on disk, where equal arrays are stored once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from predictions.methods.best.descriptors import DESCRIPTOR_RECIPE, ESTIMATES, StoredEstimates
from predictions.methods.brown2022.names import DESCRIPTOR_MODELS
from predictions.science.brown2022 import model as ifs
from predictions.science.estimates import Estimates
from predictions.science.estimator import TooFewRows
from predictions.science.features.graph.features import Features
from predictions.science.gp.descriptors.model import DescriptorModel
from predictions.snapshots.snapshot import BORROWED

_STARTERS = tuple(BORROWED + name for name in DESCRIPTOR_MODELS.values())
DESCRIPTOR_SOURCES = (DESCRIPTOR_RECIPE.name, ESTIMATES.name, *_STARTERS)
"""For a recipe's `optional`."""


@dataclass(frozen=True)
class DescriptorEstimator:
    """The site's own descriptor model or, where it has none, the starter's."""

    own: DescriptorModel | None = None
    starters: tuple[ifs.FragmentModel, ...] = ()

    @classmethod
    def among(cls, upstream: Mapping[str, Any]) -> "DescriptorEstimator":
        if ESTIMATES.name in upstream:
            return cls(upstream[DESCRIPTOR_RECIPE.name].model)
        if not all(name in upstream for name in _STARTERS):
            raise TooFewRows("There is no descriptor model.")
        return cls(starters=tuple(upstream[name] for name in _STARTERS))

    def estimate(self, forms: Sequence[str], features: Features | None = None) -> Estimates:
        """E, S, A, B and L. Pass the forms' `features` if they are at hand."""
        if self.own is None:
            return ifs.estimate(self.starters, forms)
        return self.own.estimate(forms) if features is None else self.own.estimate_from([features])


def estimates_on_record(upstream: Mapping[str, Any], forms: Sequence[str]) -> tuple[Estimates, Estimates]:
    """Return the descriptors as estimated for these forms, and as they would be had each never been measured."""
    describer = DescriptorEstimator.among(upstream)
    if describer.own is None:
        return (estimates := describer.estimate(forms)), estimates
    stored: StoredEstimates = upstream[ESTIMATES.name]
    return stored.estimate(forms, describer.estimate), stored.estimate(forms, describer.estimate, unseen=True)

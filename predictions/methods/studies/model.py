"""A fitted study, with the other models whose predictions it takes as descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from curation.chemistry.mcgowan import mcgowan_volume
from predictions.estimates import Estimates
from predictions.lfer.equations import MODELLED
from predictions.methods.endpoints import Analogue, nearest_analogues
from predictions.methods.properties import PropertyModel
from predictions.methods.studies.plans import Plan
from predictions.methods.upstream import Describer
from predictions.qspr.kernel.features import featurise
from predictions.qspr.properties.inputs import Overlaps, one_by_one
from predictions.qspr.study.consensus import Consensus
from predictions.qspr.study.fitted import Study

PROBED = 3
"""How many training compounds the self-check estimates."""


@dataclass(frozen=True)
class Guides:
    """Gives the `predicted` descriptors: E, S, A, B, V, L, and properties by key."""

    describer: Describer | None = None
    properties: dict[str, PropertyModel] = field(default_factory=dict)

    def table(self, names: Sequence[str], forms: Sequence[str]) -> pd.DataFrame:
        columns = {
            name: self.properties[name].estimate(forms).values[:, 0] for name in names if name in self.properties
        }
        if self.describer and set(names) & set(MODELLED):
            columns |= dict(zip(MODELLED, self.describer.estimate(forms).values.T, strict=True))
        if "V" in names:
            columns["V"] = mcgowan_volume(forms)
        return pd.DataFrame(columns, index=range(len(forms)))[list(names)]


@dataclass(frozen=True)
class Scopes:
    """A global against a local model, on the local one's compounds, each left out in turn."""

    compounds: pd.DataFrame
    figures: dict[str, float]
    verdict: str


@dataclass(frozen=True)
class Member:
    key: str
    plan: Plan
    study: Study
    guides: Guides
    versions: dict[str, str]
    """Of the feature sets."""
    scopes: Scopes | None = None


@dataclass(frozen=True)
class StudyModel:
    plan: Plan
    members: tuple[Member, ...]
    """The study itself, or those of which it is the consensus."""

    @cached_property
    def fitted(self) -> Study | Consensus:
        studies = tuple(member.study for member in self.members)
        return Consensus(studies) if self.plan.members else studies[0]

    def estimate(self, forms: Sequence[str]) -> Estimates:
        if not len(forms):
            return Estimates(np.empty((0, 1)), np.empty((0, 1, 1)), np.empty((0, 1), np.int8))
        tables = [member.guides.table(member.study.predicted, forms) for member in self.members]
        extra = pd.concat(tables, axis=1)
        return self.fitted.estimate(forms, extra.loc[:, ~extra.columns.duplicated()])

    def neighbours(self, form: str, count: int) -> list[Analogue]:
        training = self._training
        similarity = self._overlaps.tanimoto(one_by_one(featurise([form]).fragments))[0]
        return nearest_analogues(similarity, training.form.tolist(), training.value.to_numpy(), count)

    def probe(self) -> np.ndarray:
        compounds = self.members[0].study.compounds
        estimates = self.estimate(compounds.form[:PROBED].tolist())
        return np.hstack([estimates.values - compounds.value.mean(), estimates.errors]) / compounds.value.std()

    @cached_property
    def _training(self) -> pd.DataFrame:
        return self.members[0].study.compounds.query("not held_out")

    @cached_property
    def _overlaps(self) -> Overlaps:
        return Overlaps(one_by_one(featurise(self._training.form.tolist()).fragments))

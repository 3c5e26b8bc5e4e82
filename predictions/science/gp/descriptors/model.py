"""The default model of E, S, A, B and L."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from predictions.science.estimates import Estimates
from predictions.science.estimator import PROBES
from predictions.science.features.graph.features import Features, featurise
from predictions.science.gp.descriptors.errors import ErrorScale
from predictions.science.gp.descriptors.hydrophobicity import Hydrophobicity, informed
from predictions.science.gp.descriptors.process import Experts, Shared
from predictions.science.lfer.equations import MODELLED
from predictions.science.neighbours import Neighbour, nearest

BATCH = 1024


@dataclass(frozen=True)
class DescriptorModel:
    forms: tuple[str, ...]
    """The training molecules."""
    columns: tuple[str, ...]
    """The columns of the profile that the model was fitted on."""
    experts: tuple[Experts, ...]
    scales: tuple[ErrorScale, ...]
    """Both in the order of MODELLED."""
    correlation: np.ndarray
    """The (5, 5) correlation of the errors. An S that is too high goes with an L too high and a B too low."""
    hydrophobicity: Hydrophobicity | None

    def estimate(self, forms: Sequence[str]) -> Estimates:
        batches = (forms[start : start + BATCH] for start in range(0, len(forms), BATCH))
        return self._joined([self._judge(featurise(batch)) for batch in batches])

    def estimate_from(self, batches: Sequence[Features]) -> Estimates:
        return self._joined([self._judge(features) for features in batches])

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        """Return the nearest training molecules, by the Tanimoto similarity of their Morgan counts of radius 2."""
        rows = (DataStructs.BulkTanimotoSimilarity(each, self._fingerprints) for each in _fingerprints(forms))
        return nearest(map(np.array, rows), self.forms, count)

    def probe(self) -> np.ndarray:
        if featurise(PROBES[:1]).names != self.columns:
            return np.empty(0)
        estimates = self.estimate(PROBES)
        return np.hstack([estimates.values, estimates.errors])

    def _judge(self, features: Features) -> np.ndarray:
        """(n, 3, 5): values, errors and levels."""
        features = informed(features, self.hydrophobicity)
        shared: Shared = {}
        pairs = zip(self.experts, self.scales, strict=True)
        return np.array([scale.judge(each.predict(features, shared), features) for each, scale in pairs]).transpose(
            2, 1, 0
        )

    def _joined(self, batches: list[np.ndarray]) -> Estimates:
        values, errors, levels = np.concatenate([np.empty((0, 3, len(MODELLED))), *batches]).transpose(1, 0, 2)
        return correlated(values, errors, levels, self.correlation)

    @cached_property
    def _fingerprints(self) -> list[Any]:
        return _fingerprints(self.forms)


def correlated(values: np.ndarray, errors: np.ndarray, levels: np.ndarray, correlation: np.ndarray) -> Estimates:
    return Estimates(values, errors[:, :, None] * errors[:, None, :] * correlation, levels.astype(np.int8))


def _fingerprints(forms: Sequence[str]) -> list[Any]:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    return [generator.GetSparseCountFingerprint(Chem.MolFromSmiles(form)) for form in forms]

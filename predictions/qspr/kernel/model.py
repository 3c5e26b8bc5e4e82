"""The default model of E, S, A, B and L."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from predictions.estimates import Z95, Estimates, Level
from predictions.lfer.equations import MODELLED
from predictions.qspr.kernel.features import Features, featurise
from predictions.qspr.kernel.process import Prediction, Process
from predictions.qspr.kernel.zeros import is_zero
from predictions.snapshots.snapshot import PROBES

BATCH = 2048
LEVEL_LIMITS = (1.25, 2.5)
"""Where levels 1 and 2 begin: the standard error, in multiples of the descriptor's leave-one-out RMSE."""
NEVER_NEGATIVE = ("A", "B")


@dataclass(frozen=True)
class ErrorScale:
    """Turns a prediction's uncertainty into a standard error and a level."""

    descriptor: str
    weights: np.ndarray
    factor: float
    power: float
    """With `factor`, this makes ±Z95 errors cover 95 % of the left-out values, the easy and the hard alike."""
    error_of_zero: float
    rmse: float
    spread: float
    """The descriptor's standard deviation among the training molecules: all that is known for a new element."""
    most_atoms: float

    def judge(self, prediction: Prediction, features: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Values, standard errors and levels."""
        zero = is_zero(self.descriptor, features)
        errors = self.factor * np.vecdot(prediction.uncertainty, self.weights) ** (self.power / 2)
        errors = np.where(zero, self.error_of_zero, errors)
        errors = np.hypot(errors, self.spread * (prediction.novelty == Level.UNSEEN_ATOM))
        levels = np.maximum(np.digitize(errors, self.rmse * np.array(LEVEL_LIMITS)), prediction.novelty)
        levels = np.maximum(levels, Level.EXTRAPOLATED * (~zero & (features["atoms"] > self.most_atoms)))
        if self.descriptor in NEVER_NEGATIVE:
            impossible = ~zero & (prediction.values < -Z95 * errors) & (levels != Level.UNSEEN_ATOM)
            levels[impossible] = Level.AT_BOUND
        return bounded(self.descriptor, prediction.values, features), errors, levels


@dataclass(frozen=True)
class Experts:
    """One descriptor's processes. There is one, unless the training molecules are too many for one matrix."""

    processes: tuple[Process, ...]
    edges: np.ndarray
    """The values of `functionality` at which each process gives way to the next."""
    scale: ErrorScale

    def predict(self, features: Features, lookups: dict[bytes, np.ndarray]) -> Prediction:
        if len(self.processes) == 1:
            return self.processes[0].predict(features, lookups)
        owners = np.searchsorted(self.edges, functionality(features), side="right")
        shares = {owner: np.flatnonzero(owners == owner) for owner in np.unique(owners)}
        parts = [self.processes[owner].predict(features.take(rows), {}) for owner, rows in shares.items()]
        return Prediction.joined(parts, np.argsort(np.concatenate(list(shares.values()))))


@dataclass(frozen=True)
class DescriptorModel:
    forms: tuple[str, ...]
    """The training molecules."""
    experts: tuple[Experts, ...]
    """In the order of MODELLED."""
    correlation: np.ndarray
    """Between the errors of the five. An S that is too high goes with an L too high and a B too low."""

    def estimate(self, forms: Sequence[str]) -> Estimates:
        batches = (forms[start : start + BATCH] for start in range(0, len(forms), BATCH))
        return self._joined([self._judge(featurise(batch)) for batch in batches])

    def estimate_from(self, batches: Sequence[Features]) -> Estimates:
        return self._joined([self._judge(features) for features in batches])

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[tuple[str, float]]]:
        """The nearest training molecules, by the Tanimoto similarity of their Morgan counts of radius 2."""
        found = []
        for fingerprint in _fingerprints(forms):
            similarity = np.array(DataStructs.BulkTanimotoSimilarity(fingerprint, self._fingerprints))
            nearest = np.argsort(-similarity, kind="stable")[:count]
            found.append([(self.forms[row], float(similarity[row])) for row in nearest])
        return found

    def probe(self) -> np.ndarray:
        estimates = self.estimate(PROBES)
        return np.hstack([estimates.values, estimates.errors])

    def _judge(self, features: Features) -> np.ndarray:
        """(n, 3, 5): values, errors and levels."""
        lookups: dict[bytes, np.ndarray] = {}
        return np.array(
            [each.scale.judge(each.predict(features, lookups), features) for each in self.experts]
        ).transpose(2, 1, 0)

    def _joined(self, batches: list[np.ndarray]) -> Estimates:
        values, errors, levels = np.concatenate([np.empty((0, 3, len(MODELLED))), *batches]).transpose(1, 0, 2)
        return correlated(values, errors, levels, self.correlation)

    @cached_property
    def _fingerprints(self) -> list[Any]:
        return _fingerprints(self.forms)


def correlated(values: np.ndarray, errors: np.ndarray, levels: np.ndarray, correlation: np.ndarray) -> Estimates:
    return Estimates(values, errors[:, :, None] * errors[:, None, :] * correlation, levels.astype(np.int8))


def bounded(descriptor: str, values: np.ndarray, features: Features) -> np.ndarray:
    return np.where(is_zero(descriptor, features), 0.0, values.clip(0) if descriptor in NEVER_NEGATIVE else values)


def functionality(features: Features) -> np.ndarray:
    """An order of molecules in which homologues and isomers lie together."""
    return features["heteroatoms"] + features["halogens"] + features["conjugated bonds"] / 2 + features["volume"] / 100


def _fingerprints(forms: Sequence[str]) -> list[Any]:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    return [generator.GetSparseCountFingerprint(Chem.MolFromSmiles(form)) for form in forms]

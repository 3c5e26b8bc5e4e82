"""One descriptor's Gaussian process, fitted: plain arrays that NumPy evaluates."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from predictions.estimates import Level
from predictions.qspr.kernel.covariance import Kernel, as_targets, distances, linear_terms, matern
from predictions.qspr.kernel.features import Features
from predictions.qspr.kernel.fragments import FAMILIES, family

ROWS_IN_CACHE = 48
"""Rows of a kernel matrix at a time, so that each pass over them stays in the processor's cache."""


@dataclass(frozen=True)
class Prediction:
    values: np.ndarray
    uncertainty: np.ndarray
    """(n, 5) variances, noise first, whose weighted sum stands in for the process's own."""
    novelty: np.ndarray
    """The least Level that the molecule can have, given the atoms that training lacked."""

    @classmethod
    def of(
        cls, values: np.ndarray, kernel: Kernel, features: Features, nearest: np.ndarray, frequencies: np.ndarray
    ) -> "Prediction":
        """From the distance to the `nearest` training molecule, and how many of those have each fragment.

        The exact variance would need a factor of the kernel matrix: 100 MB to store, and twenty times the time.
        """
        fragments, scales = features.fragments, kernel.scales(features)
        families, unseen = family(fragments.keys), frequencies == 0
        prior = np.exp(kernel.families)[families] * np.square(fragments.counts, dtype=float)
        unexplained = 1 - matern(nearest) ** 2
        parts = [
            scales.noise,
            scales.smooth**2 * unexplained,
            scales.smooth**2 * unexplained**2,
            scales.fragments**2 * fragments.total(prior * unseen),
            scales.fragments**2 * fragments.total(prior / (1 + frequencies)),
        ]
        lacks = [fragments.total(unseen & (families == FAMILIES.index(name))) > 0 for name in ("element", "atom")]
        return cls(values, np.column_stack(parts), np.select(lacks, [Level.UNSEEN_ATOM, Level.EXTRAPOLATED]))

    @classmethod
    def joined(cls, parts: Sequence["Prediction"], rows: np.ndarray) -> "Prediction":
        """Those rows of the parts laid end to end."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts])[rows] for field in fields(cls)))


@dataclass(frozen=True)
class Process:
    kernel: Kernel
    hundredths: np.ndarray
    """The training molecules' profiles."""
    pulls: np.ndarray
    """Each training molecule's weight in the Matérn part."""
    slopes: np.ndarray
    vocabulary: np.ndarray
    """The keys of the training molecules' fragments, in order."""
    frequencies: np.ndarray
    """How many training molecules have each fragment."""
    contributions: np.ndarray

    def predict(self, features: Features, lookups: dict[bytes, np.ndarray]) -> Prediction:
        """Processes with one vocabulary share their `lookups`."""
        scales, fragments = self.kernel.scales(features), features.fragments
        positions = self.kernel.positions(features.hundredths)
        smooth, nearest = np.empty((2, len(features)))
        for start in range(0, len(features), ROWS_IN_CACHE):
            rows = slice(start, start + ROWS_IN_CACHE)
            distance = distances(positions[rows], self._targets)
            nearest[rows] = distance.min(axis=1)
            smooth[rows] = np.vecdot(matern(distance), self.pulls)

        if (words := self.vocabulary.tobytes()) not in lookups:
            at = np.searchsorted(self.vocabulary, fragments.keys).clip(max=len(self.vocabulary) - 1)
            lookups[words] = np.where(self.vocabulary[at] == fragments.keys, at, -1)
        at = lookups[words]
        added = fragments.total(np.append(self.contributions, 0)[at] * fragments.counts)
        values = scales.smooth * smooth + scales.fragments * added + np.vecdot(linear_terms(features), self.slopes)
        return Prediction.of(values, self.kernel, features, nearest, np.append(self.frequencies, 0)[at])

    @cached_property
    def _targets(self) -> np.ndarray:
        return as_targets(self.kernel.positions(self.hundredths))

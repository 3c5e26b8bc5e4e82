"""The prior covariance of one descriptor between molecules.

It has an additive part, linear in the profile and in the counts of fragments, which carries a trend to molecules
larger than any measured. Two smooth parts take what does not add up: one on the profile, with the columns weighted for
this descriptor, and one on general likeness. The noise grows with the molecule's complexity: an alkane's descriptors
are known to the second decimal, and a glycoside's hardly to the first.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from predictions.qspr.kernel.features import Features
from predictions.qspr.kernel.profile import ATOMS

SETTINGS_FILE = Path(__file__).with_name("settings.json")
"""Written by `python -m benchmarks.tune`."""

SMOOTHNESS = 0.6
GRID = 512
"""Positions are multiples of 1/GRID, so single precision gives their distances exactly, in any batch."""
DENSITY_REACH, SKETCH_REACH = 32.0, 512.0
"""The distances over which likeness falls to 1/e, in standard deviations and in the units of a sketch."""
LEAST_NOISE = 1e-4
"""A variance. Descriptors are published to two decimals."""


@dataclass(frozen=True)
class Kernel:
    """The first three hold the logarithms of weights."""

    relevance: list[float]
    """Of each column of the profile, in the distance between molecules."""
    slopes: list[float]
    """The variance of each column's linear coefficient."""
    families: list[float]
    """The variance of a fragment's contribution, for each family of fragments."""
    variance: float
    """Of each smooth part."""
    noise: list[float]
    """The coefficients of `complexity` in the logarithm of its standard deviation."""

    def positions(self, hundredths: np.ndarray) -> np.ndarray:
        return _on_grid(compress(hundredths) * np.exp(self.relevance))

    def noises(self, features: Features) -> np.ndarray:
        return np.exp(2 * np.vecdot(complexity(features), self.noise)) + LEAST_NOISE


class Likeness:
    """How alike molecules are, whatever their sizes: by their profiles per atom, and by their fragments."""

    def __init__(self, hundredths: np.ndarray, sketches: np.ndarray) -> None:
        densities = _densities(hundredths)
        self._centre, self._scale = densities.mean(axis=0), DENSITY_REACH * densities.std(axis=0).clip(0.1)
        self._own = self._positions(hundredths, sketches)
        self._targets = as_targets(self._own)

    def to(self, hundredths: np.ndarray, sketches: np.ndarray) -> np.ndarray:
        """(others, own)."""
        return _decay(distances(self._positions(hundredths, sketches), self._targets))

    def within(self, rows: slice) -> np.ndarray:
        """Those of its own molecules, against themselves and all that follow."""
        return _decay(distances(self._own[rows], self._targets[:, rows.start :]))

    def _positions(self, hundredths: np.ndarray, sketches: np.ndarray) -> np.ndarray:
        return _on_grid(np.hstack([(_densities(hundredths) - self._centre) / self._scale, sketches / SKETCH_REACH]))


@cache
def default_kernels() -> dict[str, Kernel]:
    return msgspec.json.decode(SETTINGS_FILE.read_bytes(), type=dict[str, Kernel])


def compress(hundredths: np.ndarray) -> np.ndarray:
    """Roughly the square root of the profile: a first hydroxyl changes a molecule more than a fifth."""
    return np.sign(hundredths) * (np.sqrt(np.abs(hundredths) / 100 + 0.25) - 0.5)


def linear_terms(features: Features) -> np.ndarray:
    return np.column_stack([features.hundredths / 100, np.ones(len(features))])


def complexity(features: Features) -> np.ndarray:
    """Logarithms of counts, each near zero for a typical solute."""
    return np.column_stack(
        [
            np.ones(len(features)),
            np.log(features["atoms"]) - 2.5,
            np.log1p(features["heteroatoms"]) - 1,
            np.log1p(features["halogens"]),
            np.log(features["donating"] + 0.1) + 1.5,
            np.log(features["polarity"] + 0.2),
            np.log1p(features["rings"].clip(0)) - 0.5,
            np.log1p(features["nitrogens"]),
            np.log1p(features["conjugated bonds"]) - 1.5,
            np.log1p(features["other"] + features["Si"] + features["P"] + features["charges"] + features["gas atom"]),
        ]
    )


def as_targets(positions: np.ndarray) -> np.ndarray:
    """Positions laid out for `distances`, so that one matrix product gives the squares."""
    squares = np.vecdot(positions, positions)
    return np.vstack([-2 * positions.T, np.ones_like(squares), squares])


def distances(positions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    squares = np.vecdot(positions, positions)
    found = np.column_stack([positions, squares, np.ones_like(squares)]) @ targets
    return np.sqrt(np.abs(found, out=found), out=found)


def falloff(distance: np.ndarray) -> np.ndarray:
    """A mixture of the Matérn correlations of orders 3/2 and 1/2. It overwrites the distances."""
    rise = SMOOTHNESS * distance
    rise += 1
    rise *= _decay(distance)
    return rise


def matern(distance: np.ndarray) -> np.ndarray:
    """The Matérn correlation of order 3/2."""
    decay = np.exp(-distance)
    decay *= 1 + distance
    return decay


def _decay(distance: np.ndarray) -> np.ndarray:
    return np.exp(np.negative(distance, out=distance), out=distance)


def _densities(hundredths: np.ndarray) -> np.ndarray:
    return np.sign(hundredths) * np.sqrt(np.abs(hundredths) / hundredths[:, [ATOMS]])


def _on_grid(positions: np.ndarray) -> np.ndarray:
    return (np.rint(positions * GRID) / GRID).astype(np.float32)

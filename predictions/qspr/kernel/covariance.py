"""The prior covariance of one descriptor between molecules.

It has an additive part, linear in the profile and in the counts of fragments, which carries a trend to molecules
larger than any measured; a Matérn part on the profile, for what does not add up; and noise. Each grows with the
molecule's complexity: an alkane's descriptors are known to the second decimal, and a glycoside's hardly to the first.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from predictions.qspr.kernel.features import Features

SETTINGS_FILE = Path(__file__).with_name("settings.json")
"""Written by `python -m benchmarks.tune`."""

GRID = 512
"""Positions are multiples of 1/GRID, so single precision gives their distances exactly, in any batch."""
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
    amplitude: list[float]
    """This and the next two are coefficients of `complexity`, for the logarithm of a standard deviation."""
    fragment_amplitude: list[float]
    noise: list[float]

    def positions(self, hundredths: np.ndarray) -> np.ndarray:
        return (np.rint(compress(hundredths) * np.exp(self.relevance) * GRID) / GRID).astype(np.float32)

    def scales(self, features: Features) -> "Scales":
        terms = complexity(features)
        smooth, fragments, noise = (
            np.exp(np.vecdot(terms, weights)) for weights in (self.amplitude, self.fragment_amplitude, self.noise)
        )
        return Scales(smooth, fragments, noise**2 + LEAST_NOISE)


@dataclass(frozen=True)
class Scales:
    """One entry for each molecule: two standard deviations and a variance."""

    smooth: np.ndarray
    fragments: np.ndarray
    noise: np.ndarray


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
            np.log1p(features["other"] + features["Si"] + features["P"] + features["charges"]),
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


def matern(distance: np.ndarray) -> np.ndarray:
    """The Matérn correlation of order 3/2."""
    decay = np.exp(-distance)
    decay *= 1 + distance
    return decay

"""A Gaussian process for a liquid's equation against air, over the liquids' own descriptors and groups.

Its mean is the published correlations, with each zero rule as a ramp and not a cliff. It is conditioned on the
measurements themselves, so a solvent with three of them counts for what three are worth.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from predictions.lfer.correlations import PARAMETERS, PUBLISHED, terms

SCATTER = 0.16
"""Log units: one standard deviation of a measured log K about its solvent's equation."""
COUNT = len(PARAMETERS)
_NEVER_NEGATIVE = np.isin(PARAMETERS, ["s", "a", "b"])

# Roughly the centre and the spread, among common solvents, of each column of `Liquids.traits`.
_CENTRES = np.array([0.3, 0.65, 0.25, 0.5, 0.6, 0.15, 1.1, 3.6, 0.55, -0.05])
_SPREADS = np.array([0.3, 0.5, 0.35, 0.4, 0.3, 0.25, 0.4, 0.55, 0.4, 0.4])


@dataclass(frozen=True)
class Prior:
    """Chosen by leaving each training solvent out: `python -m benchmarks.tune --solvents`."""

    trait_reach: float = 7.0
    group_reach: float = 2.5
    """The distances, in spreads and in groups per unit volume, over which solvents cease to be alike."""
    variance: float = 4.0
    """In multiples of the scatter about the published correlations. The next two are shares of it."""
    linear: float = 0.1
    own: float = 0.015


@dataclass(frozen=True)
class Liquids:
    descriptors: np.ndarray  # (n, 6)
    groups: np.ndarray  # (n, g) counts

    def take(self, rows: np.ndarray | slice) -> "Liquids":
        return Liquids(self.descriptors[rows], self.groups[rows])

    @cached_property
    def traits(self) -> np.ndarray:
        e, s, a, b, v, l = self.descriptors.T  # noqa: E741
        a, b = a.clip(0), b.clip(0)
        columns = [e / v, s / v, np.sqrt(a / v), b / v, np.sqrt(b), np.sqrt(a * b) / v, 1 / v, l / v, s, np.log(v)]
        return (np.column_stack(columns) - _CENTRES) / _SPREADS

    @cached_property
    def ramps(self) -> np.ndarray:
        """(n, 6) factors that take s, a and b smoothly to zero as the liquid loses the interaction."""
        e, s, a, b = self.descriptors[:, :4].clip(0).T
        rising = np.tanh(np.column_stack([(s + e / 2) / 0.4, (b + s / 4) / 0.1, a / 0.08]))
        return np.hstack([rising, np.ones_like(rising)])

    @cached_property
    def correlated(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # An element with no McGowan volume gives NaN.
            return _bounded(terms(self.descriptors) @ PUBLISHED.weights.T) * self.ramps


@dataclass(frozen=True)
class SolventProcess:
    prior: Prior
    liquids: Liquids
    roots: np.ndarray  # (m, 6, 6)
    targets: np.ndarray  # (m, 6)
    """A solvent's measurements, reduced to six: `roots` times its parameters is `targets`, with errors of 1."""

    def predict(self, liquids: Liquids, own: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(n, 6) parameters and their (n, 6, 6) covariance. `own` gives each one's row in training, or −1."""
        cross = self._cross(liquids, own)
        whitened = (cross.reshape(-1, cross.shape[2]) @ self._whitening.T).reshape(cross.shape)
        covariance = self._own_covariance(liquids) - whitened @ whitened.mT
        return _bounded(liquids.correlated + cross @ self._weights), covariance

    def mean(self, liquids: Liquids) -> np.ndarray:
        likeness = self._likeness(liquids)
        pulls = np.einsum("jca,jc->ja", self._gated_roots, self._weights.reshape(-1, COUNT)) @ self._scatter
        return _bounded(liquids.correlated + liquids.ramps * (likeness @ pulls))

    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """As `predict`, for each training solvent with none of its own measurements."""
        count = len(self.roots)
        cross, precision = self._cross(self.liquids, None), self._whitening.T @ self._whitening
        blocks = precision.reshape(count, COUNT, count, COUNT)[np.arange(count), :, np.arange(count)]
        reach = cross @ precision
        own = reach.reshape(count, COUNT, count, COUNT)[np.arange(count), :, np.arange(count)]
        lost = np.linalg.solve(blocks, own.mT).mT
        means = cross @ self._weights - np.einsum("jab,jb->ja", lost, self._weights.reshape(count, COUNT))
        covariance = self._own_covariance(self.liquids) - reach @ cross.mT + lost @ own.mT
        return _bounded(self.liquids.correlated + means), covariance

    def _likeness(self, liquids: Liquids) -> np.ndarray:
        one, other = self._positions(liquids), self._positions(self.liquids)
        distance = np.sqrt(np.abs(np.vecdot(one, one)[:, None] + np.vecdot(other, other) - 2 * one @ other.T))
        return 1 + (1 + distance) * np.exp(-distance) + self.prior.linear * liquids.traits @ self.liquids.traits.T

    def _positions(self, liquids: Liquids) -> np.ndarray:
        densities = liquids.groups / liquids.descriptors[:, [4]]
        return np.hstack([liquids.traits / self.prior.trait_reach, densities / self.prior.group_reach])

    def _own_covariance(self, liquids: Liquids) -> np.ndarray:
        size = 2 + self.prior.own + self.prior.linear * np.vecdot(liquids.traits, liquids.traits)
        return size[:, None, None] * self._scatter * liquids.ramps[:, :, None] * liquids.ramps[:, None, :]

    def _cross(self, liquids: Liquids, own: np.ndarray | None) -> np.ndarray:
        """The (n, 6, 6m) covariance of the liquids' parameters with the targets."""
        likeness = self._likeness(liquids)
        if own is not None:
            likeness += self.prior.own * (own[:, None] == np.arange(len(self.roots)))
        shapes = (self._gated_roots @ self._scatter).reshape(-1, COUNT).T
        return likeness.repeat(COUNT, axis=1)[:, None, :] * shapes * liquids.ramps[:, :, None]

    @cached_property
    def _scatter(self) -> np.ndarray:
        return self.prior.variance * PUBLISHED.scatter

    @cached_property
    def _gated_roots(self) -> np.ndarray:
        return self.roots * self.liquids.ramps[:, None, :]

    @cached_property
    def _whitening(self) -> np.ndarray:
        """The inverse of the targets' Cholesky factor: quicker to work out again than to store."""
        size = self.targets.size
        joint = (self.roots @ self._cross(self.liquids, np.arange(len(self.roots)))).reshape(size, size)
        return np.linalg.inv(np.linalg.cholesky(joint + np.eye(size)))

    @cached_property
    def _weights(self) -> np.ndarray:
        misses = self.targets - np.einsum("jab,jb->ja", self.roots, self.liquids.correlated)
        return self._whitening.T @ (self._whitening @ misses.ravel())


def reduce_measurements(factors: np.ndarray, log_k: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One solvent's root and target, from its solutes' (n, 6) factors of PARAMETERS."""
    root = np.linalg.qr(np.column_stack([factors, log_k]) / SCATTER).R[:COUNT]
    reduced = np.pad(root, ((0, COUNT - len(root)), (0, 0)))
    return reduced[:, :-1], reduced[:, -1]


def _bounded(parameters: np.ndarray) -> np.ndarray:
    return np.where(_NEVER_NEGATIVE, parameters.clip(0), parameters)

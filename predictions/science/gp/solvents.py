"""A Gaussian process for a liquid's equation against air, over the liquids' own descriptors and groups.

Its mean is the published correlations, with each zero rule as a ramp and not a cliff. It is conditioned on the
measurements themselves, so a solvent with three of them counts for what three are worth.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from predictions.science.gp.numerics import Precision, as_targets, distances, matern
from predictions.science.lfer.correlations import PARAMETERS, PUBLISHED, terms

SCATTER = 0.16
"""Log units: one standard deviation of a measured log K about its solvent's equation."""
COUNT = len(PARAMETERS)
_NEVER_NEGATIVE = np.isin(PARAMETERS, ["s", "a", "b"])

# Roughly the centre and the spread, among common solvents, of each column of `Baseline.traits`.
_CENTRES = np.array([0.3, 0.65, 0.25, 0.5, 0.6, 0.15, 1.1, 3.6, 0.55, -0.05])
_SPREADS = np.array([0.3, 0.5, 0.35, 0.4, 0.3, 0.25, 0.4, 0.55, 0.4, 0.4])
_RAMP_WIDTHS = np.array([0.4, 0.1, 0.08])


@dataclass(frozen=True)
class Prior:
    """Chosen by leaving each training solvent out: `python -m benchmarks.tune --solvents`."""

    trait_reach: float = 3.5
    group_reach: float = 2.5
    """The distances, in spreads and in groups per unit volume, over which solvents cease to be alike."""
    variance: float = 4.0
    """In multiples of the scatter about the published correlations. The next two are shares of it."""
    linear: float = 0.02
    own: float = 0.015


@dataclass(frozen=True)
class Liquids:
    descriptors: np.ndarray  # (n, 6)
    groups: np.ndarray  # (n, g) counts

    def take(self, rows: np.ndarray | slice) -> "Liquids":
        return Liquids(self.descriptors[rows], self.groups[rows])


@dataclass(frozen=True)
class Baseline:
    """What the process takes as given: how a liquid's traits are scaled, and the correlations that are its mean.

    It is stored with the process. One that was stored without it was fitted with these defaults, so a fit that is to
    have other values must be given them, and the defaults must stay.
    """

    centres: np.ndarray = field(default_factory=lambda: _CENTRES)
    spreads: np.ndarray = field(default_factory=lambda: _SPREADS)
    ramp_widths: np.ndarray = field(default_factory=lambda: _RAMP_WIDTHS)
    weights: np.ndarray = field(default_factory=lambda: PUBLISHED.weights)
    scatter: np.ndarray = field(default_factory=lambda: PUBLISHED.scatter)

    def traits(self, liquids: Liquids) -> np.ndarray:
        """Return the (n, 10) scaled traits by which liquids are alike."""
        e, s, a, b, v, l = liquids.descriptors.T  # noqa: E741
        a, b = a.clip(0), b.clip(0)
        columns = [e / v, s / v, np.sqrt(a / v), b / v, np.sqrt(b), np.sqrt(a * b) / v, 1 / v, l / v, s, np.log(v)]
        return (np.column_stack(columns) - self.centres) / self.spreads

    def ramps(self, liquids: Liquids) -> np.ndarray:
        """Return the (n, 6) factors that take s, a and b smoothly to zero as the liquid loses the interaction."""
        e, s, a, b = liquids.descriptors[:, :4].clip(0).T
        rising = np.tanh(np.column_stack([s + e / 2, b + s / 4, a]) / self.ramp_widths)
        return np.hstack([rising, np.ones_like(rising)])

    def parameters(self, liquids: Liquids) -> np.ndarray:
        """Return the (n, 6) PARAMETERS that the correlations give."""
        with np.errstate(invalid="ignore"):  # An element with no McGowan volume gives NaN.
            return _bounded(terms(liquids.descriptors) @ self.weights.T) * self.ramps(liquids)


@dataclass(frozen=True)
class SolventProcess:
    prior: Prior
    liquids: Liquids
    roots: np.ndarray  # (m, 6, 6)
    targets: np.ndarray  # (m, 6)
    """A solvent's measurements, reduced to six: `roots` times its parameters is `targets`, with errors of 1."""
    baseline: Baseline = field(default_factory=Baseline)

    def predict(self, liquids: Liquids, own: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(n, 6) parameters and their (n, 6, 6) covariance. `own` gives each one's row in training, or −1."""
        cross = self._cross(liquids, own)
        whitened = (cross.reshape(-1, cross.shape[2]) @ self._precision.root).reshape(cross.shape)
        covariance = self._own_covariance(liquids) - whitened @ whitened.mT
        return _bounded(self.baseline.parameters(liquids) + cross @ self._weights), covariance

    def mean(self, liquids: Liquids) -> np.ndarray:
        likeness = self._likeness(liquids)
        pulls = np.einsum("jca,jc->ja", self._gated_roots, self._weights.reshape(-1, COUNT)) @ self._scatter
        return _bounded(self.baseline.parameters(liquids) + self.baseline.ramps(liquids) * (likeness @ pulls))

    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """As `predict`, for each training solvent with none of its own measurements."""
        count = len(self.roots)
        cross, precision = self._cross(self.liquids, None), self._precision.root @ self._precision.root.T
        blocks = precision.reshape(count, COUNT, count, COUNT)[np.arange(count), :, np.arange(count)]
        reach = cross @ precision
        own = reach.reshape(count, COUNT, count, COUNT)[np.arange(count), :, np.arange(count)]
        lost = np.linalg.solve(blocks, own.mT).mT
        means = cross @ self._weights - np.einsum("jab,jb->ja", lost, self._weights.reshape(count, COUNT))
        covariance = self._own_covariance(self.liquids) - reach @ cross.mT + lost @ own.mT
        return _bounded(self.baseline.parameters(self.liquids) + means), covariance

    def _likeness(self, liquids: Liquids) -> np.ndarray:
        distance = distances(self._positions(liquids), as_targets(self._positions(self.liquids)))
        linear = self.prior.linear * self.baseline.traits(liquids) @ self.baseline.traits(self.liquids).T
        return 1 + matern(distance) + linear

    def _positions(self, liquids: Liquids) -> np.ndarray:
        densities = liquids.groups / liquids.descriptors[:, [4]]
        return np.hstack([self.baseline.traits(liquids) / self.prior.trait_reach, densities / self.prior.group_reach])

    def _own_covariance(self, liquids: Liquids) -> np.ndarray:
        traits, ramps = self.baseline.traits(liquids), self.baseline.ramps(liquids)
        size = 2 + self.prior.own + self.prior.linear * np.vecdot(traits, traits)
        return size[:, None, None] * self._scatter * ramps[:, :, None] * ramps[:, None, :]

    def _cross(self, liquids: Liquids, own: np.ndarray | None) -> np.ndarray:
        """The (n, 6, 6m) covariance of the liquids' parameters with the targets."""
        likeness = self._likeness(liquids)
        if own is not None:
            likeness += self.prior.own * (own[:, None] == np.arange(len(self.roots)))
        shapes = (self._gated_roots @ self._scatter).reshape(-1, COUNT).T
        return likeness.repeat(COUNT, axis=1)[:, None, :] * shapes * self.baseline.ramps(liquids)[:, :, None]

    @cached_property
    def _scatter(self) -> np.ndarray:
        return self.prior.variance * self.baseline.scatter

    @cached_property
    def _gated_roots(self) -> np.ndarray:
        return self.roots * self.baseline.ramps(self.liquids)[:, None, :]

    @cached_property
    def _precision(self) -> Precision:
        """The inverse of the targets' covariance, which is quicker to work out again than to store."""
        size = self.targets.size
        joint = (self.roots @ self._cross(self.liquids, np.arange(len(self.roots)))).reshape(size, size)
        return Precision.of(joint + np.eye(size))

    @cached_property
    def _weights(self) -> np.ndarray:
        misses = self.targets - np.einsum("jab,jb->ja", self.roots, self.baseline.parameters(self.liquids))
        return self._precision.weights(misses.ravel())


def reduce_measurements(factors: np.ndarray, log_k: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One solvent's root and target, from its solutes' (n, 6) factors of PARAMETERS."""
    root = np.linalg.qr(np.column_stack([factors, log_k]) / SCATTER).R[:COUNT]
    reduced = np.pad(root, ((0, COUNT - len(root)), (0, 0)))
    return reduced[:, :-1], reduced[:, -1]


def _bounded(parameters: np.ndarray) -> np.ndarray:
    return np.where(_NEVER_NEGATIVE, parameters.clip(0), parameters)

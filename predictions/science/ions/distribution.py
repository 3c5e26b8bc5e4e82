"""A quantity of all charge states together, such as log D, with the errors of all that it rests on.

The parameters of a compound are its pKa steps, the deviations of its anion, cation and zwitterion from the relation,
and the quantity of its neutral form. The quantity is far from linear in them, so the interval is found by moving each.
"""

from dataclasses import dataclass, replace

import numpy as np

from predictions.science.estimates import Z95
from predictions.science.ions.constants import Constants, log_shares
from predictions.science.ions.relations import Relation, Species
from predictions.science.pka.ladders import STEPS

DEVIATIONS = slice(STEPS, STEPS + 4)
SIZE = STEPS + 5
"""The last parameter is the neutral form's quantity."""
UNSEEN_ZWITTERION = (0.3, 0.4)
"""A model of structures has learnt only in part what a zwitterion loses. These are the share that it misses, and the
standard error of that."""
ROUNDS = 5
MOST_MOVE = 3.5
"""No observation moves a parameter by more standard errors than this."""


@dataclass(frozen=True)
class Shifts:
    """Up to k observations for each of n compounds of the quantity less its neutral form's. NaN stands for none."""

    ph: np.ndarray  # (n, k)
    values: np.ndarray
    noises: np.ndarray
    """The standard errors that they are weighed by."""
    errors: np.ndarray
    """Those that they have. A model's estimate has weighed the prior already, so it is trusted beyond its error."""

    def take(self, rows: np.ndarray) -> "Shifts":
        return Shifts(*(each[rows] for each in vars(self).values()))


@dataclass(frozen=True)
class Distribution:
    relation: Relation
    constants: Constants
    log_kow: np.ndarray
    means: np.ndarray  # (n, SIZE)
    roots: np.ndarray  # (n, SIZE, SIZE): each column is how one independent error moves the parameters

    @classmethod
    def of(
        cls,
        relation: Relation,
        constants: Constants,
        neutral: np.ndarray,
        errors: np.ndarray,
        log_kow: np.ndarray,
        is_estimated: np.ndarray | bool = False,
        is_observed: np.ndarray | bool = False,
    ) -> "Distribution":
        """`neutral` and `errors` are the (n,) quantity of the net-neutral form. Only some relations read `log_kow`.

        A zwitterion's published log K is often not that of its net-neutral form. So it may deviate from that too, if
        it `is_observed` at a pH.
        """
        missed, doubt = np.outer(UNSEEN_ZWITTERION, relation.lost_to_zwitterion(constants.zwitterion))
        missed, doubt = missed * is_estimated, doubt * (is_estimated | is_observed)
        means = np.column_stack(
            [constants.values, np.zeros((len(neutral), 2)), missed, np.zeros(len(neutral)), neutral]
        )
        of_steps = np.where(constants.has_step, constants.errors, 0)
        of_ions = relation.deviation_errors(log_kow) * constants.has_step.any(axis=1, keepdims=True)
        spreads = np.column_stack([of_steps, of_ions, doubt * (doubt > 0.01), np.zeros(len(neutral)), errors])
        return cls(relation, constants, log_kow, means, spreads[:, :, None] * np.eye(SIZE))

    def take(self, rows: np.ndarray) -> "Distribution":
        return Distribution(
            self.relation, self.constants.take(rows), self.log_kow[rows], self.means[rows], self.roots[rows]
        )

    def species(self, ph: np.ndarray, parameters: np.ndarray | None = None) -> Species:
        parameters, constants = self.means if parameters is None else parameters, self.constants
        bases = np.fmax.reduce(np.where(constants.is_acid, np.nan, constants.values), axis=1)
        shares = log_shares(parameters[..., :STEPS], ph)
        return Species(
            parameters[..., -1], shares, parameters[..., DEVIATIONS], constants.zwitterion, bases, self.log_kow
        )

    def at(self, ph: np.ndarray, parameters: np.ndarray | None = None) -> np.ndarray:
        """Return the (…, n) quantity at the (n,) pH, for the likeliest parameters or for (…, n, SIZE) others."""
        return self.relation.total(self.species(ph, parameters))

    def moves(self, ph: np.ndarray) -> np.ndarray:
        """Return (2, SIZE, n): how far the quantity moves when each error is at either end of its 95 % interval."""
        found, centre = np.zeros((2, SIZE, len(ph))), self.at(ph)
        for column in range(SIZE):
            if len(rows := np.flatnonzero(self.roots[:, :, column].any(axis=1))):
                some, step = self.take(rows), Z95 * self.roots[rows, :, column]
                found[:, column, rows] = (
                    some.at(ph[rows], np.stack([some.means + step, some.means - step])) - centre[rows]
                )
        return found

    def shift(self, ph: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the quantity less its neutral form's, and the standard error that the ions alone give that."""
        below, above = half_widths(self.moves(ph)[:, :-1])
        return self.at(ph) - self.means[:, -1], np.hypot(below, above) / np.sqrt(2) / Z95

    def loosened(self, rows: np.ndarray) -> "Distribution":
        """Return this with the charged states of some compounds free to deviate by the neutral form's error.

        An observation that the neutral form's estimate has not seen can then correct that error where ions prevail.
        """
        roots = self.roots.copy()
        roots[rows, -2, -2] = roots[rows, -1, -1]
        return replace(self, roots=roots)

    def given(self, shifts: Shifts) -> "Distribution":
        """Return the likeliest parameters given the observations, by Gauss and Newton, with their errors.

        The neutral form's quantity stays, since it has seen the observations already. Its error now moves the other
        parameters the opposite way, and so cancels at a pH that was observed.
        """
        rows = np.flatnonzero(~np.isnan(shifts.values).all(axis=1))
        if not len(rows):
            return self
        some, is_there = self.take(rows), ~np.isnan(shifts.values[rows])
        ph, values = (np.where(is_there, each[rows], 7).T for each in (shifts.ph, shifts.values))
        noises, errors = (
            np.where(is_there, each[rows], 1)[:, :, None] * np.eye(len(ph)) for each in (shifts.noises, shifts.errors)
        )
        spreads = np.einsum("nii->ni", some.roots)[:, :-1]
        steps = np.moveaxis(some.roots[:, :, :-1], 2, 0)[:, None]
        scores = np.zeros_like(spreads)
        for done in range(ROUNDS):
            means = some.means + np.pad(scores * spreads, ((0, 0), (0, 1)))
            # The first slopes span a standard error, so that a pKa just beyond the pH can still be reached.
            reach, slopes = 1 / 2**done, np.zeros((len(rows), len(ph), SIZE - 1))
            for column in np.flatnonzero(spreads.any(axis=0)):
                above, below = (some.at(ph, means + sign * reach * steps[column]) for sign in (1, -1))
                slopes[:, :, column] = (above - below).T / (2 * reach) * is_there
            misses = (values - some.at(ph, means[None]) + means[:, -1]).T * is_there
            gains = slopes.mT @ np.linalg.inv(slopes @ slopes.mT + noises**2)
            scores = np.matvec(gains, misses + np.matvec(slopes, scores)).clip(-MOST_MOVE, MOST_MOVE)
        left = np.eye(SIZE - 1) - gains @ slopes
        root = np.linalg.cholesky(left @ left.mT + gains @ errors**2 @ gains.mT + 1e-10 * np.eye(SIZE - 1))
        found = replace(self, means=self.means.copy(), roots=self.roots.copy())
        found.means[rows, :-1] += scores * spreads
        found.roots[rows, :-1, :-1] = spreads[:, :, None] * root * (spreads > 0)[:, None]
        found.roots[rows, :-1, -1] = -spreads * gains.sum(axis=2) * some.roots[:, -1:, -1]
        return found


def half_widths(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far the 95 % interval reaches below and above, from (2, errors, n) moves."""
    below, above = (np.sqrt(np.square((side * moves).max(axis=0).clip(0)).sum(axis=0)) for side in (-1, 1))
    return below, above

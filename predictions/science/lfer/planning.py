"""Which measurements would pin an equation down soonest: an I-optimal design, found by exchange."""

from dataclasses import dataclass

import numpy as np

from curation.domain.abraham import EquationType
from predictions.science.lfer.equations import design_matrix

UNKNOWN_COEFFICIENT = 2.0
"""One standard deviation of a coefficient before any measurement: about how far those of common solvents range."""
MAX_SWEEPS = 10


@dataclass(frozen=True)
class ExperimentDesign:
    chosen: list[int]
    """The most telling first."""
    errors: np.ndarray
    """The equation's error before the first measurement, and after each."""


def plan(done: np.ndarray, candidates: np.ndarray, served: np.ndarray, scatter: float, count: int) -> ExperimentDesign:
    """Choose the `count` rows of `candidates` that together most lower the equation's error.

    That error is the root mean square, over the solutes to be `served`, of the standard error of log K that the
    coefficients cause. The solutes in `done` are measured already, and every measurement has this `scatter`. All
    three arrays hold (n, 6) descriptors.
    """
    known, offered, targets = (design_matrix(rows)[:, EquationType.GOSS.terms] for rows in (done, candidates, served))
    moments = targets.T @ targets / len(targets)
    information = known.T @ known / scatter**2 + np.eye(len(moments)) / UNKNOWN_COEFFICIENT**2

    def covariance(taken: list[int]) -> np.ndarray:
        return np.linalg.inv(information + offered[taken].T @ offered[taken] / scatter**2)

    def best_next(taken: list[int], among: np.ndarray) -> int:
        rows = np.setdiff1d(among, taken)
        pulls = offered[rows] @ covariance(taken)
        gains = ((pulls @ moments) * pulls).sum(axis=1) / ((pulls * offered[rows]).sum(axis=1) + scatter**2)
        return int(rows[gains.argmax()])

    def one_by_one(among: np.ndarray) -> list[int]:
        taken: list[int] = []
        for _ in range(min(count, len(among))):
            taken.append(best_next(taken, among))
        return taken

    everything = np.arange(len(offered))
    chosen = one_by_one(everything)
    # The first choices were made blind to the later ones, so each is made again in their light.
    for _ in range(MAX_SWEEPS):
        before = list(chosen)
        for place in range(len(chosen)):
            chosen[place] = best_next(chosen[:place] + chosen[place + 1 :], everything)
        if chosen == before:
            break
    chosen = one_by_one(np.array(chosen))
    return ExperimentDesign(
        chosen, np.sqrt([np.sum(covariance(chosen[:end]) * moments) for end in range(len(chosen) + 1)])
    )

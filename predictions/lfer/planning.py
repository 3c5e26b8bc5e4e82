"""Which measurements would pin an equation down soonest: greedy I-optimal design."""

from dataclasses import dataclass

import numpy as np

from predictions.lfer.equations import Form, design_matrix

UNKNOWN_COEFFICIENT = 2.0
"""One standard deviation of a coefficient before any measurement: about how far those of common solvents range."""


@dataclass(frozen=True)
class Plan:
    chosen: list[int]
    errors: np.ndarray
    """The equation's error before the first measurement, and after each."""


def plan(done: np.ndarray, candidates: np.ndarray, served: np.ndarray, scatter: float, count: int) -> Plan:
    """Choose `count` rows of `candidates`, each the one that most lowers the equation's error.

    That error is the root mean square, over the solutes to be `served`, of the standard error of log K that the
    coefficients cause. The solutes in `done` are measured already, and every measurement has this `scatter`. All
    three arrays hold (n, 6) descriptors.
    """
    known, offered, targets = (design_matrix(rows)[:, Form.GOSS.terms] for rows in (done, candidates, served))
    moments = targets.T @ targets / len(targets)
    covariance = np.linalg.inv(known.T @ known / scatter**2 + np.eye(len(moments)) / UNKNOWN_COEFFICIENT**2)
    chosen: list[int] = []
    variances = [np.sum(covariance * moments)]
    for _ in range(min(count, len(offered))):
        pulls = offered @ covariance
        surprises = (pulls * offered).sum(axis=1) + scatter**2
        gains = ((pulls @ moments) * pulls).sum(axis=1) / surprises
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        covariance = covariance - np.outer(pulls[best], pulls[best]) / surprises[best]
        variances.append(np.sum(covariance * moments))
    return Plan(chosen, np.sqrt(variances))

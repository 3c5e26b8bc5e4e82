"""One fit of the sites' pKa and the pairs' couplings. A model holds one for each fold of its training compounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curation.chemistry.site_kinds import Centre
from predictions.science.pka.kinds import CENTRES, IS_ACID, PARENTS, TYPICAL
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.network import Network
from predictions.science.pka.pairs import FIRST_INPUT
from predictions.science.pka.sites import Sites

NEW = -1
"""The fold of a form that no member was trained on."""
MOST_FACTOR = 1.5
"""The limit on the natural logarithm of a coupling over its typical value."""

_KIND_INPUTS = np.column_stack([np.eye(len(PARENTS))[PARENTS], 2 * np.eye(len(Centre))[CENTRES], 2 * IS_ACID])


@dataclass(frozen=True)
class Member:
    of_sites: Network
    """From the centred `site_inputs` to a site's departure from the typical pKa of its parent kind."""
    of_pairs: Network
    """From `pair_inputs` to the logarithm of a coupling over its typical value."""
    trust: np.ndarray
    """The network's say in each kind of site, from 0 to 1. The rest goes to the typical pKa."""

    def pkas(self, x: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        return baselines(self.trust)[kinds] + self.trust[kinds] * self.of_sites(x)


def consult(members: Sequence[Member], sites: Sites, x: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (s,) pKa of the sites and the (p,) couplings, given each form's fold.

    A NEW form gets the mean of the members. Any other gets the answer of the member that was trained without its fold.
    """
    weights = np.where(folds == NEW, 1 / len(members), np.arange(len(members))[:, None] == folds)
    z = pair_inputs(sites)
    pkas = weights[:, sites.owners] * [member.pkas(x, sites.kinds) for member in members]
    factors = np.repeat(weights, sites.pair_counts, axis=1) * [member.of_pairs(z) for member in members]
    return pkas.sum(axis=0), scaled_couplings(sites.pairs, factors.sum(axis=0))


def baselines(trust: np.ndarray) -> np.ndarray:
    """Return the pKa of each kind where the network's output is 0."""
    return TYPICAL + trust * (TYPICAL[PARENTS] - TYPICAL)


def site_inputs(sites: Sites) -> np.ndarray:
    return np.hstack([sites.features, _KIND_INPUTS[sites.kinds]])


def pair_inputs(sites: Sites) -> np.ndarray:
    return sites.pairs[:, FIRST_INPUT:]


def scaled_couplings(pairs: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return typical_couplings(pairs) * np.exp(factors.clip(-MOST_FACTOR, MOST_FACTOR))

"""One fit of the sites' pKa and the pairs' couplings. A model holds one for each fold of its training compounds."""

from dataclasses import dataclass

import numpy as np

from curation.chemistry.site_kinds import SITE_KINDS, Centre
from predictions.science.pka.microstates import typical_couplings
from predictions.science.pka.network import Network
from predictions.science.pka.sites import IS_ACID, TYPICAL, Sites
from predictions.science.pka.surroundings import CENTRES

_KIND_INPUTS = np.column_stack([np.eye(len(SITE_KINDS)), 2 * np.eye(len(Centre))[CENTRES], 2 * IS_ACID, TYPICAL / 4])
_MOST_FACTOR = 1.5
"""The limit on the natural logarithm of a coupling over its typical value."""


@dataclass(frozen=True)
class Member:
    of_sites: Network
    """From `site_inputs` to the departure of a site from the typical pKa of its kind."""
    of_pairs: Network
    """From `pair_inputs` to the logarithm of a coupling over its typical value."""


def site_inputs(sites: Sites) -> np.ndarray:
    return np.hstack([sites.features, _KIND_INPUTS[sites.kinds]])


def pair_inputs(sites: Sites) -> np.ndarray:
    return sites.pairs[:, 2:]


def scaled_couplings(pairs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    return typical_couplings(pairs) * np.exp(outputs.clip(-_MOST_FACTOR, _MOST_FACTOR))

"""log K along a cycle, with the errors of the descriptors and the equations carried through."""

from collections.abc import Sequence

import numpy as np

from predictions.estimates import Estimates, aggregate_level
from predictions.lfer.cycles import Leg, net_coefficients
from predictions.lfer.equations import design_matrix


def propagate(legs: Sequence[Leg], descriptors: Estimates, measured: np.ndarray) -> Estimates:
    """log K for solutes with these descriptors, of which those marked in the (n, 6) `measured` are measured.

    A descriptor's error enters once, through the net coefficients, so what two phases share cancels. The errors of
    measured descriptors are left out: each equation's RMSE holds them already.
    """
    net = net_coefficients(legs)
    slopes = net[:-1] * ~measured
    variance = np.einsum("ni,nij,nj->n", slopes, descriptors.covariance, slopes)
    variance += sum(leg.system.equation.variance(descriptors.values) for leg in legs)
    read = net[:-1] != 0
    levels = aggregate_level(descriptors.levels[:, read]) if read.any() else np.zeros(len(measured), np.int8)
    levels = np.maximum(levels, max((leg.system.equation.level for leg in legs), default=0))
    values = design_matrix(descriptors.values) @ net
    return Estimates(values[:, None], variance[:, None, None], levels[:, None])

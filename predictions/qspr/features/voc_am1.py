"""The `voc` descriptors at the AM1 geometry, as in Palomba et al. 2012.

Mor29u has a period of 0.22 Å, so it changes greatly with the 0.03 Å by which AM1 and a force field differ in C–H.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from predictions.qspr.features import mopac, voc


def am1_geometry(form: str) -> np.ndarray | None:
    try:
        return mopac.optimised(form, "AM1 GNORM=0.1", voc.CONFORMERS).positions
    except mopac.NoResult:
        return None


FEATURES = replace(
    voc.FEATURES,
    title="AMW, ALOGP, Pol, Se and 3D-MoRSE signals, at the AM1 geometry (needs MOPAC)",
    compute=partial(voc.compute, geometry=am1_geometry),
    version=lambda: f"{voc.FEATURES.version()}, {mopac.release()}",
)

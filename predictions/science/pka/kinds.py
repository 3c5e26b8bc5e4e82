"""The table of site kinds as arrays, with one entry for each kind."""

import numpy as np

from curation.chemistry.site_kinds import SITE_KINDS, Centre

IS_ACID = np.array([kind.is_acid for kind in SITE_KINDS])
TYPICAL = np.array([kind.pka for kind in SITE_KINDS])
SPREADS = np.array([kind.spread for kind in SITE_KINDS])
CENTRES = np.array([list(Centre).index(kind.centre) for kind in SITE_KINDS])

_SUBSTITUTED = {
    "dinitrophenol or polyhalophenol": "phenol",
    "phenol with an electron-withdrawing group": "phenol",
    "amine with an electron-withdrawing group": "aliphatic amine",
    "weakly basic aniline": "aniline",
}
_NAMES = [kind.name for kind in SITE_KINDS]
PARENTS = np.array([_NAMES.index(_SUBSTITUTED.get(name, name)) for name in _NAMES])
"""The kind that the network is told. It sees substituents for itself, and would otherwise count them twice."""

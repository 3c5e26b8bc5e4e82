"""A few liquids that span the common kinds of interaction, on which any equation or solvent model can be tried.

Stored models hold their predictions for these compounds as a self-check, so the list and its values must not change.
"""

import numpy as np

TYPICAL_FORMS = ("CCCCCC", "Cc1ccccc1", "CCCCO", "CCOC(C)=O", "CC#N", "Nc1ccccc1")
"""Hexane, toluene, 1-butanol, ethyl acetate, acetonitrile and aniline."""
TYPICAL_DESCRIPTORS = np.array(
    [
        [0.0, 0.0, 0.0, 0.0, 0.95, 2.7],
        [0.6, 0.5, 0.0, 0.15, 0.85, 3.3],
        [0.2, 0.4, 0.35, 0.5, 0.75, 2.6],
        [0.1, 0.6, 0.0, 0.45, 0.75, 2.3],
        [0.25, 0.9, 0.05, 0.3, 0.4, 1.7],
        [0.95, 0.95, 0.25, 0.4, 0.8, 3.9],
    ]
)
"""Their E, S, A, B, V and L, roughly. No prediction rests on these values."""

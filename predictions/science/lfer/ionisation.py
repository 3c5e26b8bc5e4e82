"""The share of an acid or a base that is neutral in water, which turns log K into log D."""

import math

ION_PARTITIONING = -3.0
"""Below this log share, ions and ion pairs usually carry more into the solvent than the neutral form does."""


def log_neutral_share(ph: float, pka_acid: float | None = None, pka_base: float | None = None) -> float:
    """Henderson–Hasselbalch. log D(solvent/water) is log K plus this, if the ions stay in the water.

    `pka_base` is that of the protonated base. Raises ValueError for a zwitterion, whose neutral share does not
    follow from its two pKa.
    """
    if pka_acid is not None and pka_base is not None and pka_acid <= pka_base:
        raise ValueError("With the acid's pKa below the base's, this is a zwitterion, and log D cannot be worked out.")
    anion = 0.0 if pka_acid is None else 10 ** (ph - pka_acid)
    cation = 0.0 if pka_base is None else 10 ** (pka_base - ph)
    return -math.log10(1 + anion + cation)

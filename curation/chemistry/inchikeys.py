"""How two drawings can differ, and what their InChIKeys say about it. This needs no RDKit."""

import re
from enum import StrEnum

_FLAT = "UHFFFAOYSA"
"""The second block of an InChIKey that has neither stereo nor isotopes."""
_ISOTOPE = re.compile(r"\[\d")


class Difference(StrEnum):
    NONE = "same"
    FLAT = "flat"
    """One leaves open some stereo that the other gives."""
    TAUTOMER = "tautomer"
    STEREO = "stereo"
    """They give different stereo or isotopes."""
    SALT = "salt"
    CONNECTIVITY = "connectivity"


def skeleton(inchikey: str) -> str:
    """What two drawings of a compound share, with or without stereo: connectivity and protonation."""
    return inchikey[:14] + inchikey[-1]


def drawn_flat(inchikey: str, smiles: str) -> str | None:
    """The InChIKey of the same structure without its stereo. None if it has none, or has an isotope."""
    if inchikey[15:25] == _FLAT or _ISOTOPE.search(smiles):
        return None
    return f"{inchikey[:15]}{_FLAT}{inchikey[25:]}"

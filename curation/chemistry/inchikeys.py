"""A compound's identifiers, and how two drawings can differ. This needs no RDKit."""

from enum import StrEnum
from typing import NamedTuple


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


class Identifiers(NamedTuple):
    """What one row says its compound is, in the order of trust. `structure` is a molfile, a SMILES or an InChI."""

    structure: str = ""
    cas: str = ""
    inchikey: str = ""
    name: str = ""

    @property
    def first(self) -> str:
        return next(filter(None, self), "")

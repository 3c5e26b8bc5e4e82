"""Gives a flat drawing the stereo that its CAS number, its InChIKey or its name stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from curation.checks.identity.settlement import Checks, Settlement
from curation.chemistry import catalogue
from curation.chemistry.isomers import hides_diastereomers, isomer_key, says_more
from curation.chemistry.names import common
from curation.chemistry.structures import StructureError, standardise
from curation.models import Solute, StructureCheck, Verification

_OF_SEVERAL_ISOMERS = re.compile(r"(?i)mix|isomers|technical|cis\W*(?:and\W*)?trans|\b(?:e\W+z|z\W+e)\b|\(total\)")


def missing_stereo(solutes: Sequence[Solute], everyone: Sequence[Solute], checks: Checks) -> Iterator[Settlement]:
    """Yield the stereo of those `solutes` on which all sources agree, where that tells compounds apart.

    A lone centre is left open unless another record is drawn alike, since mirror images share their values.
    """
    drawn_alike = Counter(solute.inchikey for solute in everyone)
    offered = {}
    for solute in solutes:
        is_open = solute.verification in (Verification.CONFIRMED, Verification.UNVERIFIED)
        if is_open and (fuller := _fuller_drawings(solute, checks.get(solute.pk, ()))):
            matters = drawn_alike[solute.inchikey] > 1 or hides_diastereomers(solute.smiles)
            if matters and not _OF_SEVERAL_ISOMERS.search(solute.name) and (found := _agreed(solute, fuller)):
                offered[solute] = found, fuller[found]
    numbers: dict[str, set[str]] = defaultdict(set)
    for solute in everyone:
        numbers[offered[solute][0] if solute in offered else solute.smiles] |= {solute.cas} - {""}
    for solute, (smiles, witnesses) in offered.items():
        # A catalogue often draws a mixture as one of its isomers. That shows when two numbers claim one drawing.
        if len(numbers[smiles]) <= 1 or any("name" in witness for witness in witnesses):
            yield Settlement(solute, f"Its stereo is given by {' and '.join(witnesses)}.", {"entered": smiles})


def _fuller_drawings(solute: Solute, checks: Sequence[StructureCheck]) -> dict[str, list[str]]:
    """Return each drawing that adds stereo to the solute's, with the sources that give it."""
    drawings: dict[str, list[str]] = defaultdict(list)
    for check in checks:
        if check.verdict == check.Verdict.FLAT and says_more(check.found, solute.smiles):
            drawings[check.found].append(f"{check.source} for its {check.get_by_display()}")
    if solute.other_id[:14] == solute.inchikey[:14] and (entry := catalogue.with_inchikey(solute.other_id)):
        try:
            smiles = standardise(entry.smiles).smiles
        except StructureError:
            return drawings
        if says_more(smiles, solute.smiles):
            drawings[smiles].append("its InChIKey")
    return drawings


def _agreed(solute: Solute, drawings: dict[str, list[str]]) -> str | None:
    """Return the fullest drawing, if the others are the same isomer or say less. Our own list settles a dispute."""
    vouched = [smiles for smiles, witnesses in drawings.items() if any(common.NAME in each for each in witnesses)]
    fullest = vouched or [one for one in drawings if not any(says_more(other, one) for other in drawings)]
    if len({isomer_key(smiles) for smiles in fullest}) != 1 or standardise(fullest[0]).form != solute.form:
        return None
    return fullest[0] if len(fullest) == 1 or hides_diastereomers(solute.smiles) else None

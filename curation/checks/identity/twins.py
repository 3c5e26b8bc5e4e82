"""Finds the solutes that are one compound on record twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from curation.checks.identity.settlement import Settlement
from curation.chemistry.comparison import compare
from curation.chemistry.identifiers import INCHIKEY
from curation.chemistry.inchikeys import Difference
from curation.chemistry.isomers import could_be_one, hides_diastereomers, says_more
from curation.chemistry.names.spelling import name_key
from curation.models import Solute, Verification


def twins(solutes: Sequence[Solute], everyone: Sequence[Solute]) -> Iterator[Settlement]:
    """Yield each twin of which one is among `solutes`. The one with a CAS number stays, or else the older."""
    groups: dict[tuple[str, str], list[Solute]] = defaultdict(list)
    for solute in sorted(everyone, key=lambda each: (not each.cas, each.pk)):
        if _is_undisputed(solute):
            for label in {"inchikey": solute.inchikey, "cas": solute.cas, "name": name_key(solute.name)}.items():
                groups[label] += [solute] if label[1] else []
    in_question, settled = set(solutes), set[Solute]()
    for (shared, _), group in groups.items():
        for place, twin in enumerate(group if len(group) > 1 and not in_question.isdisjoint(group) else ()):
            stays = next((one for one in group[:place] if one not in settled and _are_one(one, twin, shared)), None)
            if stays and twin not in settled:
                settled.add(twin)
                is_fuller = twin.form == stays.form and says_more(twin.smiles, stays.smiles)
                values = {"entered": twin.smiles} if is_fuller and hides_diastereomers(stays.smiles) else {}
                yield Settlement(twin, _WHY[shared], values, stays)


_WHY = {
    "inchikey": "They have one structure, which leaves no room for isomers that differ.",
    "cas": "They have one CAS number, and differ only as tautomers or in how much stereo is drawn.",
    "name": "They have one name, and differ only as tautomers or in how much stereo is drawn.",
}


def _is_undisputed(solute: Solute) -> bool:
    is_foreign = INCHIKEY.fullmatch(solute.other_id) and solute.other_id[:14] != solute.inchikey[:14]
    return solute.verification not in (Verification.MISMATCH, Verification.AMBIGUOUS) and not is_foreign


def _are_one(first: Solute, second: Solute, shared: str) -> bool:
    for column in ("cas", "other_id"):
        if len({getattr(first, column), getattr(second, column)} - {""}) > 1:
            return False
    if first.is_salt != second.is_salt:
        return False
    if shared == "inchikey":
        return not hides_diastereomers(first.smiles) and not _are_named_as_isomers(first, second)
    one, other = first.structure, second.structure
    return could_be_one(one, other) or compare(one, other) is Difference.TAUTOMER


def _are_named_as_isomers(first: Solute, second: Solute) -> bool:
    """Where 3-chloro and 4-chloro have one structure, one of them is drawn wrongly, and no source may say which."""
    one, other = name_key(first.name), name_key(second.name)
    return one != other and re.sub(r"\d+", "#", one) == re.sub(r"\d+", "#", other)

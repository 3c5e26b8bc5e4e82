"""Gives each solute a name that finds it, and no other compound."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from curation.checks.identity.settlement import Checks, Settlement
from curation.chemistry import catalogue
from curation.chemistry.cas import looks_like_cas
from curation.chemistry.identifiers import INCHIKEY, identify_at_once
from curation.chemistry.isomers import contradict, hides_diastereomers, is_same_isomer
from curation.chemistry.names import common
from curation.chemistry.names.lookup import is_a_mixture
from curation.chemistry.names.not_compounds import names_a_mixture
from curation.chemistry.names.spelling import name_key
from curation.chemistry.structures import StructureError
from curation.domain.handbooks import ORGANIC, handbook_table
from curation.models import Solute, StructureCheck, Verification

By = StructureCheck.By
_CODE = re.compile(r".{,6}|[a-z]*[ -]?\d{3,}.*|.*\d{4}.*|unii.*|agn-.*")
_PREFIXES = {
    **{"chloranyl": "chloro", "fluoranyl": "fluoro", "bromanyl": "bromo", "iodanyl": "iodo"},
    **{"oxidanylidene": "oxo", "oxidanyl": "hydroxy", "azanyl": "amino"},
}
_COUNTS = {"bis": "di", "tris": "tri"}


def better_names(solutes: Sequence[Solute], everyone: Sequence[Solute], checks: Checks) -> Iterator[Settlement]:
    """Yield a new name for each of the `solutes`, and of their namesakes, whose name is missing or misleads."""
    holders: dict[str, list[Solute]] = defaultdict(list)
    for solute in everyone:
        holders[name_key(solute.name)].append(solute)
    namesakes = (other for solute in solutes if solute.name for other in holders[name_key(solute.name)])
    for solute in dict.fromkeys([*solutes, *namesakes]):
        if solute.verification == Verification.MANUAL:
            continue
        rivals = [other for other in holders[name_key(solute.name)] if other != solute] if solute.name else []
        misleads = _why_misleading(solute, rivals, checks)
        if not (why := misleads or _why_untidy(solute.name) or _why_unusual(solute, checks)):
            continue
        numbered = [f"{solute.name} ({solute.cas})"] if misleads else []
        offered = _candidates(solute) if misleads or _why_untidy(solute.name) else _usual_names(solute)
        candidates = (each for each in (*offered, *numbered) if _is_free(each, solute, holders))
        if name := next((each for each in candidates if not misleads or name_key(each) != name_key(solute.name)), ""):
            holders[name_key(name)].append(solute)
            kept = [] if misleads or _is_no_name(solute.name) else _listed(solute.name)
            synonyms = [each for each in (*solute.synonyms.splitlines(), *kept) if name_key(each) != name_key(name)]
            yield Settlement(solute, why, {"name": name, "synonyms": "\n".join(dict.fromkeys(synonyms))})


def _why_untidy(name: str) -> str:
    if _is_no_name(name):
        return "It has no name."
    if len(_listed(name)) > 1:
        return "Its name is a list of names."
    return "Its name is in capitals." if name.isupper() and sum(map(str.isalpha, name)) > 8 else ""


def _why_unusual(solute: Solute, checks: Checks) -> str:
    """A source's own spelling, such as "estron", gives way to the usual name unless another source knows it too."""
    if solute.verification != Verification.CONFIRMED or not (usual := _usual_names(solute)):
        return ""
    if name_key(solute.name) in map(name_key, usual) or common.meanings(solute.name):
        return ""
    entry = catalogue.by_cas().get(solute.cas)
    is_known = (entry and entry.name.casefold() == solute.name.casefold()) or any(
        check.by == By.NAME and check.agrees for check in checks.get(solute.pk, ())
    )
    return "It is usually called otherwise." if common.with_cas(solute.cas) or not is_known else ""


def _usual_names(solute: Solute) -> list[str]:
    """Return the solute's name in our own list, and the US EPA's, which a source puts just before its DTXSID."""
    listed, synonyms = common.with_cas(solute.cas), solute.synonyms.splitlines()
    preferred = [name for name, following in pairwise(synonyms) if following.startswith("DTXSID")]
    return [*([listed.name] if listed else []), *(name for name in preferred if not name.startswith("DTXSID"))]


def _is_no_name(name: str) -> bool:
    return not name or looks_like_cas(name) or bool(INCHIKEY.fullmatch(name))


def _listed(name: str) -> list[str]:
    return [part.strip() for part in name.split("; ") if part.strip()]


def _why_misleading(solute: Solute, rivals: list[Solute], checks: Checks) -> str:
    """Only a CAS number can say what a solute is instead. Without one, its name is the evidence for a curator."""
    if _is_no_name(solute.name) or not solute.cas or solute.verification == Verification.MISMATCH:
        return ""
    if names_a_mixture(solute.name):
        return ""
    if not _leads_to(solute.name, solute):
        return f"“{solute.name}” is a trade name, or the name of another compound."
    own = checks.get(solute.pk, ())
    against = {check.source for check in own if check.by == By.NAME and not check.agrees}
    if len(against) > 1 and any(check.by == By.CAS and check.agrees for check in own):
        return f"Its CAS number confirms its structure, and two sources read “{solute.name}” as another."
    if rivals := [other for other in rivals if not _answer_alike(solute, other)]:
        keeper = min([solute, *rivals], key=lambda each: _claim_to_name(each, checks.get(each.pk, ())))
        if keeper != solute:
            return f"Solute {keeper.pk} is another compound or isomer, and is also called “{solute.name}”."
    return ""


def _answer_alike(first: Solute, second: Solute) -> bool:
    return first.inchikey == second.inchikey and not hides_diastereomers(first.smiles)


def _claim_to_name(solute: Solute, checks: Sequence[StructureCheck]) -> tuple[int, bool, int]:
    """The least keeps a shared name: the one that the name's own readings fit best."""
    fit = {StructureCheck.Verdict.SAME: -2, StructureCheck.Verdict.FLAT: -1, StructureCheck.Verdict.TAUTOMER: -1}
    verdicts = [fit.get(StructureCheck.Verdict(check.verdict), 1) for check in checks if check.by == By.NAME]
    return min(verdicts, default=0), not solute.cas, solute.pk


def _leads_to(name: str, solute: Solute) -> bool:
    """Return whether a user who types the name gets this compound, if it is the name of its record."""
    try:
        found = identify_at_once(name, lambda text: solute.structure if text == name.casefold() else None)
    except StructureError:
        return False
    own = solute.structure
    if found is None or found.inchikey == own.inchikey or (found.cas and found.cas == solute.cas):
        return True
    return is_same_isomer(found, own) or (
        not solute.cas and found.is_salt == own.is_salt and not contradict(found, own)
    )


def _candidates(solute: Solute) -> Iterator[str]:
    """Yield names for the solute, best first. A CAS number is asked only if it does not dispute the structure."""
    numbered = solute.cas if solute.verification != Verification.MISMATCH else ""
    entry = catalogue.by_cas().get(numbered) or catalogue.with_inchikey(solute.inchikey)
    if entry and (is_a_mixture(entry) or (entry.cas != numbered and hides_diastereomers(solute.smiles))):
        entry = None
    number = numbered or (entry.cas if entry else "")
    if listed := common.with_cas(number):
        yield listed.name
    if len(parts := _listed(solute.name)) > 1:
        yield parts[0]
    yield from _usual_names(solute) if numbered else ()
    if entry and entry.is_corrected:
        yield entry.name
    yield from (name.strip() for name in handbook_table(ORGANIC).Name.get([number], ()) if isinstance(name, str))
    if entry:
        yield from [] if _CODE.fullmatch(entry.name) else [entry.name]
        yield _in_usual_words(entry.systematic_name)


def _in_usual_words(name: str) -> str:
    """PubChem's systematic names have 1,3-bis(chloranyl) where a chemist writes 1,3-dichloro."""
    for strict, usual in _PREFIXES.items():
        name = name.replace(strict, usual)
    simple = "|".join(_PREFIXES.values())
    return re.sub(rf"(bis|tris|[a-z]+?(?=kis))(?:kis)?\(({simple})\)", lambda m: _COUNTS.get(m[1], m[1]) + m[2], name)


def _is_free(name: str, solute: Solute, holders: dict[str, list[Solute]]) -> bool:
    is_taken = any(other != solute and not _answer_alike(solute, other) for other in holders[name_key(name)])
    return not (_why_untidy(name) or is_taken) and len(name) < 200 and _leads_to(name, solute)

"""Whatever a user types for a compound, to its structure. Every box and column is read here."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from curation.chemistry import catalogue
from curation.chemistry.cas import cas_problem, looks_like_cas, normalise_cas
from curation.chemistry.isomers import contradict
from curation.chemistry.names import common
from curation.chemistry.names.lookup import AmbiguousName, from_entry, is_a_mixture, look_up_names, offer
from curation.chemistry.names.not_compounds import is_number_of_a_mixture, what_it_is_instead
from curation.chemistry.names.shorthand import read_shorthand
from curation.chemistry.parsing import ABBREVIATION, check_length, is_molfile, shorten
from curation.chemistry.structures import Structure, StructureError, standardise

__all__ = ["INCHIKEY", "identify", "identify_all", "identify_at_once", "normalise_cas"]

Known = Callable[[str], Structure | None]
"""Gives the structure on record for a CAS number, an InChIKey or a casefolded name."""

INCHIKEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
SHORTHAND = "the field's shorthand"
_DTXSID = re.compile(r"(?i)DTX[SC]ID\d+")
_SMILES_LETTERS = re.compile(r"(?:\[[^]]*\]|Cl|Br|Na|Li|Ca|Mg|Si|[BCNOPSFIHKbcnops\d\s()\[=#+\-\\/.%@*:])+")
_NO_SMILES = re.compile(r"^\d|[A-Z]-[A-Z\d](?![^\[]*])|\[[A-Z]{4}")
"""What codes such as 4-NP, F-53B and [BMIM][PF6] have, though a SMILES has the same letters."""
_ALSO_FORMULAS = {"CO": "methanol, not carbon monoxide", "NO": "hydroxylamine, not nitric oxide"}


class NotOneCompound(StructureError):
    """The name is that of a mixture, a polymer or a class."""


def _nothing_on_record(_: str) -> None:
    return None


def identify(text: str, known: Known = _nothing_on_record) -> Structure:
    """Return the structure of a SMILES, InChI, molfile, CAS number, InChIKey or name. Raises StructureError."""
    (result,) = identify_all([text], known)
    if isinstance(result, StructureError):
        raise result
    return result


def identify_all(texts: Iterable[str], known: Known = _nothing_on_record) -> list[Structure | StructureError]:
    """As `identify`, with the error in place of each that fails. All names are looked up in one go."""
    texts = list(texts)
    results = {text: _attempt(text, known) for text in dict.fromkeys(texts)}
    names = {text: " ".join(text.split()) for text, result in results.items() if result is None}
    looked_up = look_up_names(names.values())
    return [results[text] or looked_up[names[text]] for text in texts]


def _attempt(text: str, known: Known) -> Structure | StructureError | None:
    try:
        return identify_at_once(text, known)
    except StructureError as error:
        return error.with_traceback(None)


def identify_at_once(text: str, known: Known = _nothing_on_record) -> Structure | None:
    """As `identify`, but return None for a name that only the catalogue or OPSIN could read. Those take a second."""
    check_length(text)
    word = text.strip()
    if is_molfile(text) or word.startswith("InChI="):
        return standardise(text)
    if word[0].isdigit() and looks_like_cas(word):
        if not (cas := normalise_cas(word)):
            raise StructureError(cas_problem(word))
        if is_number_of_a_mixture(cas):
            raise _mixture(cas)
        return known(cas) or _by_number(cas)
    if INCHIKEY.fullmatch(key := word.removeprefix("InChIKey=")):
        return known(key) or _listed(catalogue.with_inchikey(key), f"the InChIKey {key}")
    try:
        structure = standardise(word)
    except StructureError:
        if found := _by_name(" ".join(word.split()), known):
            return found
        if _SMILES_LETTERS.fullmatch(smiles := word.partition(" |")[0]) and not _NO_SMILES.search(smiles):
            raise
        return None
    if len(word) < 5:
        _refuse_if_a_formula(word, structure)
    if word in _ALSO_FORMULAS:
        return replace(structure, notes=(f"{word} is read as a SMILES: {_ALSO_FORMULAS[word]}.", *structure.notes))
    return structure


def _refuse_if_a_formula(word: str, structure: Structure) -> None:
    """COS is a SMILES, but whoever types it means carbonyl sulfide."""
    for meaning in common.meanings(word) if not ABBREVIATION.fullmatch(word) else ():
        if word in meaning.aliases and contradict(structure, standardise(meaning.smiles)):
            raise StructureError(
                f"{word} is ambiguous: it reads as a SMILES, but is also {meaning.name} ({meaning.cas}). Give the name "
                "or the CAS number. If you mean the SMILES, write an atom in brackets with its hydrogens, as in [CH3]."
            )


def _by_number(cas: str) -> Structure:
    if (listed := common.with_cas(cas)) and listed.smiles:
        return replace(standardise(listed.smiles), looked_up_in=common.NAME, name=listed.name, cas=cas)
    found = _listed(catalogue.by_cas().get(cas), f"the CAS number {cas}")
    return replace(found, name=listed.name) if listed else found


def _listed(entry: catalogue.Entry | None, what: str) -> Structure:
    if entry is None:
        raise StructureError(f"No structure is known for {what}. Give a SMILES.")
    if is_a_mixture(entry):
        raise _mixture(entry.cas)
    return from_entry(entry)


def _mixture(cas: str) -> NotOneCompound:
    return NotOneCompound(f"{cas} is the CAS number of a mixture or a polymer. Name one compound, or give a SMILES.")


def _by_name(name: str, known: Known) -> Structure | None:
    shown = f"“{shorten(name)}”"
    if smiles := read_shorthand(name):
        return replace(standardise(smiles), looked_up_in=SHORTHAND, name=name)
    meanings = common.meanings(name)
    if len(meanings) > 1:
        raise _ambiguous(name, [_by_number(each.cas) for each in meanings])
    if not meanings and (kind := what_it_is_instead(name)):
        kind = f"ambiguous: it is {kind}" if ABBREVIATION.fullmatch(name) else kind
        raise NotOneCompound(f"{shown} is {kind}, and partdb answers for single compounds. Name one, or give a SMILES.")
    if meanings:
        return _common(meanings[0], name, known)
    if (found := known(name.casefold())) is None and _DTXSID.fullmatch(name):
        raise StructureError(f"{name} is an identifier of the US EPA that no loaded source gives. Give the CAS number.")
    return found


def _common(meaning: common.CommonName, name: str, known: Known) -> Structure:
    """A site's own use of an abbreviation is not overruled, and does not overrule the usual one."""
    numbered = known(meaning.cas)
    usual = numbered if numbered and not meaning.smiles else _by_number(meaning.cas)
    if sum(map(str.isalpha, name)) <= 5 and (own := known(name.casefold())) and contradict(own, usual):
        raise _ambiguous(name, [replace(usual, name=meaning.name), own])
    return numbered if numbered and numbered.inchikey[:14] == usual.inchikey[:14] else usual


def _ambiguous(name: str, candidates: list[Structure]) -> AmbiguousName:
    choices = offer((each.name, each.cas or each.smiles) for each in candidates)
    return AmbiguousName(
        f"“{shorten(name)}” is ambiguous. It may be: {choices}. Give the full name or the CAS number.", candidates
    )

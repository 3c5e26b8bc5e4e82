"""Whatever a user types for a compound, to its structure."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from curation.chemistry import catalogue, opsin
from curation.chemistry.abbreviations import ABBREVIATED
from curation.chemistry.cas import cas_problem, looks_like_cas, normalise_cas
from curation.chemistry.parsing import ABBREVIATION, check_length, is_molfile, shorten
from curation.chemistry.structures import Structure, StructureError, standardise

__all__ = ["INCHIKEY", "identify", "identify_all", "normalise_cas"]

Known = Callable[[str], Structure | None]

INCHIKEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
_SMILES_LETTERS = re.compile(r"(?:\[[^]]*\]|Cl|Br|Na|Li|Ca|Mg|Si|[BCNOPSFIHKbcnops\d\s()\[=#+\-\\/.%@*:])+")
_LOCANTS = (
    "o",
    "m",
    "p",
    "1",
    "2",
    "3",
    "4",
    "1,1",
    "1,2",
    "1,3",
    "1,4",
    "2,3",
    "2,4",
    "1,1,1",
    "1,1,2",
    "1,2,3",
    "1,2,4",
)
_ONE_USUAL_ISOMER = ("dioxane", "butadiene")
_ALSO_FORMULAS = {"CO": "methanol, not carbon monoxide", "NO": "hydroxylamine, not nitric oxide"}


def identify(text: str, known: Known = lambda _: None) -> Structure:
    """The structure of a SMILES, InChI, molfile, CAS number, InChIKey or name. Valid SMILES is read as SMILES.

    `known` is asked first, with a CAS number, an InChIKey or a casefolded name; then `chemicals`; then OPSIN.
    """
    (result,) = identify_all([text], known)
    if isinstance(result, StructureError):
        raise result
    return result


def identify_all(texts: Iterable[str], known: Known = lambda _: None) -> list[Structure | StructureError]:
    """As `identify`, with the error in place of each that fails. All names are looked up in one go."""
    texts = list(texts)
    results = {text: _attempt(_without_names, text, known) for text in dict.fromkeys(texts)}
    names = {text: _name(text) for text, result in results.items() if result is None}
    entries = {name: catalogue.named(name) for name in names.values()}
    parsed = opsin.parse_names(name for name in entries if not (entries[name] or _SMILES_LETTERS.fullmatch(name)))
    named = {text: _attempt(_from_name, name, entries[name], parsed.get(name)) for text, name in names.items()}
    return [results[text] or named[text] for text in texts]


def _attempt(read: Callable[..., Structure | None], *arguments: object) -> Structure | StructureError:
    try:
        return read(*arguments)  # type: ignore[return-value]
    except StructureError as error:
        return error.with_traceback(None)


def _name(text: str) -> str:
    return " ".join(text.split())


def _without_names(text: str, known: Known) -> Structure | None:
    """None for a name that has still to be looked up."""
    check_length(text)
    word = text.strip()
    if is_molfile(text) or word.startswith("InChI=") or ABBREVIATION.fullmatch(word):
        return standardise(text)
    if word[0].isdigit() and looks_like_cas(word):
        if not (cas := normalise_cas(word)):
            raise StructureError(cas_problem(word))
        return known(cas) or _from_entry(catalogue.by_cas().get(cas), f"the CAS number {cas}")
    if INCHIKEY.fullmatch(key := word.removeprefix("InChIKey=")):
        return known(key) or _from_entry(catalogue.with_inchikey(key), f"the InChIKey {key}")
    try:
        structure = standardise(word)
    except StructureError:
        found = known(_name(word).casefold())
        if found is None and word.casefold() in ABBREVIATED:
            name, smiles = ABBREVIATED[word.casefold()]
            return _noted(standardise(smiles), f"{word} is read as {name}.")
        if found is None and _SMILES_LETTERS.fullmatch(word) and not word.isalnum():
            raise
        return found
    return (
        _noted(structure, f"{word} is read as a SMILES: {_ALSO_FORMULAS[word]}.")
        if word in _ALSO_FORMULAS
        else structure
    )


def _from_entry(entry: catalogue.Entry | None, what: str) -> Structure:
    if entry is None:
        raise StructureError(f"No structure is known for {what}. Give a SMILES.")
    return _noted(
        standardise(entry.smiles), f"The chemicals package gives {entry.name} ({entry.cas}) for {what}.", catalogue.NAME
    )


def _from_name(name: str, entries: list[catalogue.Entry], parsed: str | None) -> Structure:
    if entries and name.casefold().endswith(("anes", "enes", "ols")):
        raise StructureError(f"“{shorten(name)}” names a mixture of isomers. Name one of them, or give a SMILES.")
    # The catalogue also calls the hexyl radicals "hexane".
    entries = [entry for entry in entries if isinstance(_attempt(standardise, entry.smiles), Structure)] or entries
    entries = [entry for entry in entries if entry.name.casefold() == name.casefold()] or entries
    entries = entries + _positional_isomers(name, entries)
    if len({entry.inchikey[:14] for entry in entries}) > 1:
        choices = "; ".join(f"{shorten(entry.name)} ({entry.cas})" for entry in entries[:5])
        raise StructureError(f"The name “{shorten(name)}” is ambiguous: {choices}. Give a CAS number or a SMILES.")
    if entries:
        # Of several stereoisomers under one name, the one drawn flat claims least.
        return _from_entry(min(entries, key=lambda entry: len(entry.smiles)), f"“{shorten(name)}”")
    if parsed:
        return _noted(standardise(parsed), f"OPSIN read the name “{shorten(name)}”; check the structure.", opsin.NAME)
    if _SMILES_LETTERS.fullmatch(name):
        return standardise(name)
    hint = "" if opsin.has_java() else " With Java installed, partdb also reads systematic names."
    raise StructureError(f"“{shorten(name)}” is not a SMILES or a known name. Try a CAS number or a SMILES.{hint}")


def _positional_isomers(name: str, entries: list[catalogue.Entry]) -> list[catalogue.Entry]:
    """The catalogue has "xylene" as a synonym of o-xylene alone. But "octanol" does mean the straight chain."""
    chains = {
        entry.cas for prefix in ("1-", "n-") for entry in catalogue.named(prefix + name) if "1" not in entry.smiles
    }
    settled = name.casefold() in _ONE_USUAL_ISOMER
    if all(settled or entry.cas in chains or entry.name.casefold() == name.casefold() for entry in entries):
        return []
    isomers = {entry.inchikey[:14]: entry for locants in _LOCANTS for entry in catalogue.named(f"{locants}-{name}")}
    # Only if the match is one of them: "2-propanone" says nothing against "propanone".
    is_among = isomers.pop(entries[0].inchikey[:14], None)
    return list(isomers.values()) if is_among else []


def _noted(structure: Structure, note: str, source: str = "") -> Structure:
    return replace(structure, notes=(note, *structure.notes), looked_up_in=source)

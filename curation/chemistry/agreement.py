"""Reads a row that identifies its compound in several ways, and refuses one whose ways name different compounds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from rdkit import Chem

from curation.chemistry import opsin
from curation.chemistry.identifiers import Known, NotOneCompound, identify_all, identify_at_once
from curation.chemistry.inchikeys import Identifiers
from curation.chemistry.isomers import are_named_apart, contradict, could_be_one, hides_diastereomers, says_more
from curation.chemistry.names.lookup import AmbiguousName, offer
from curation.chemistry.names.shorthand import is_siloxane_shorthand
from curation.chemistry.names.spelling import has_locants, stereo_prefixes
from curation.chemistry.parsing import is_molfile, shorten
from curation.chemistry.structures import Structure, StructureError

Reading = Structure | StructureError

READ_BY = "It is read by its"
"""How the note begins on a row of which an identifier was passed over."""
_LABEL = re.compile(r"[A-Za-z]*[ _#.-]*\d[\d_.-]*[A-Za-z]?|\w{1,2}")
"""A name such as CHEMBL25 or "sample 3b", which no catalogue need be asked about."""
_WHAT = Identifiers("structure", "CAS number", "InChIKey", "name")


def identify_rows(rows: Sequence[str | Identifiers], known: Known) -> list[Reading]:
    """Return each row's compound, or the reason why it has none.

    An identifier that cannot be read is passed over if another can. Where the structure is drawn flat, the CAS number
    or the name says which isomer is meant.
    """
    texts = [text for row in rows for text in ([row] if isinstance(row, str) else _to_look_up(row))]
    readings = dict(zip(texts, identify_all(texts, known), strict=True))
    return [readings[row] if isinstance(row, str) else _agreed(row, readings, known) for row in rows]


def _to_look_up(row: Identifiers) -> Iterator[str]:
    yield from filter(None, (row.first, row.cas))
    if row.name and not _LABEL.fullmatch(row.name):
        yield row.name


def _agreed(row: Identifiers, readings: dict[str, Reading], known: Known) -> Reading:
    first = readings[row.first]
    if isinstance(first, StructureError) and _is_definite(row.first, first):
        return first
    read = [
        (what, text, first if text == row.first else _further(what, text, readings, known, first))
        for what, text in zip(_WHAT, row, strict=True)
        if text
    ]
    usable = [(what, text, reading) for what, text, reading in read if isinstance(reading, Structure)]
    if not usable:
        return first
    for (one_what, one_text, one), (other_what, other_text, other) in combinations(usable, 2):
        if contradict(one, other) or are_named_apart(one, other):
            return StructureError(
                f"The row names different compounds: its {_told(one_what, one_text, one)}, and its "
                f"{_told(other_what, other_text, other)}. Correct one, or leave it out."
            )
    (what, text, chosen), *others = usable
    for _, _, other in others:
        if could_be_one(chosen, other) and hides_diastereomers(chosen.smiles):
            chosen = other if _names_the_isomer(other, chosen) else chosen
    doubts = [
        str(reading) if reading is first else _doubt(other_what, other_text, reading, chosen)
        for other_what, other_text, reading in read
        if isinstance(reading, StructureError)
    ]
    if any(doubts):
        note = " ".join(filter(None, [f"{READ_BY} {what}, {shorten(text)}.", *doubts]))
        return replace(chosen, notes=(note, *chosen.notes))
    return chosen


def _names_the_isomer(other: Structure, vague: Structure) -> bool:
    """Return whether `other` says which isomer `vague` is: by its drawing, or else by its number and name."""
    if other.inchikey != vague.inchikey:
        return says_more(other.smiles, vague.smiles)
    return bool(other.cas and (not vague.cas or (stereo_prefixes(other.name) and not stereo_prefixes(vague.name))))


def _doubt(what: str, text: str, error: StructureError, chosen: Structure) -> str:
    """Return what speaks against the chosen compound in an identifier that is known, though it could not be used."""
    if isinstance(error, NotOneCompound):
        return f"Its {what}, {shorten(text)}, is that of no single compound."
    if isinstance(error, AmbiguousName) and error.candidates and all(contradict(chosen, c) for c in error.candidates):
        meant = offer((each.name, each.cas or each.smiles) for each in error.candidates)
        return f"Its {what}, {shorten(text)}, is known for something else: {meant}."
    return ""


def _is_definite(text: str, error: StructureError) -> bool:
    """Return whether the row is known to be of something that partdb refuses. A name must not then stand in for it."""
    if isinstance(error, NotOneCompound) or is_molfile(text) or text.startswith("InChI="):
        return True
    return text.isascii() and " " not in text and not text.isalpha() and Chem.MolFromSmiles(text) is not None


def _further(what: str, text: str, readings: dict[str, Reading], known: Known, first: Reading) -> Reading | None:
    """Return the reading of an identifier that stands beside a better one, if it is sure enough to hold against it."""
    if what != _WHAT.name:
        return readings.get(text)
    reading = readings.get(text)
    if reading is None and len(text) > 2 and not is_siloxane_shorthand(text):
        try:
            reading = identify_at_once(text, known)
        except StructureError as error:
            return error
    if not isinstance(reading, Structure) or isinstance(first, StructureError):
        return reading
    is_a_smiles = not (reading.looked_up_in or reading.name)
    is_unsure = reading.looked_up_in == opsin.NAME and not has_locants(text) and contradict(reading, first)
    return None if is_a_smiles or is_unsure else reading


def _told(what: str, text: str, structure: Structure) -> str:
    if what == _WHAT.structure:
        return f"{what} is {shorten(structure.smiles)}"
    meant = structure.cas if what == _WHAT.name else structure.name
    return f"{what} {shorten(text)} is that of {shorten(meant or structure.smiles)}"

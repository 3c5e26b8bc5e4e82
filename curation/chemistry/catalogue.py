"""The 75,000 compounds of the `chemicals` package, with their CAS numbers and names.

Its files are read directly: the package's own index takes seconds to load, and keeps only one compound for a
name that several share.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

NAME = "chemicals"

# The later files were corrected by hand, and override the earlier ones.
_FILES = (
    "chemical identifiers pubchem large.tsv",
    "chemical identifiers pubchem small.tsv",
    "chemical identifiers example user db.tsv",
    "Inorganic db.tsv",
)


@dataclass(frozen=True, slots=True)
class Entry:
    cas: str
    smiles: str
    inchikey: str
    name: str


def package_folder(name: str) -> Path:
    """Where a package is installed, found without importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def _lines() -> Iterator[tuple[Entry, str]]:
    """Each entry, with its names between tabs: the IUPAC name, the common name and then synonyms."""
    for name in _FILES:
        with (package_folder("chemicals") / "Identifiers" / name).open(encoding="utf-8") as file:
            for line in file:
                _, cas, _, _, smiles, _, inchikey, names = line.rstrip("\n").split("\t", 7)
                yield Entry(cas, smiles, inchikey, names.split("\t", 2)[1]), names


@cache
def by_cas() -> dict[str, Entry]:
    return {entry.cas: entry for entry, _ in _lines()}


@cache
def by_skeleton() -> dict[str, list[Entry]]:
    """By the first block of the InChIKey, which stereoisomers share."""
    entries = defaultdict(list)
    for entry in by_cas().values():
        entries[entry.inchikey[:14]].append(entry)
    return dict(entries)


def with_inchikey(inchikey: str) -> Entry | None:
    return next((entry for entry in by_skeleton().get(inchikey[:14], []) if entry.inchikey == inchikey), None)


def by_name(names: Collection[str]) -> dict[str, list[Entry]]:
    """The entries for each casefolded name: those that have it as their own name, or else as a synonym."""
    wanted = set(names)
    own: dict[str, dict[str, Entry]] = defaultdict(dict)
    synonyms: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry, text in _lines() if wanted else ():
        listed = text.casefold().split("\t")
        for name in wanted.intersection(listed):
            (own if name in listed[:2] else synonyms)[name][entry.cas] = entry
    return {name: list(entries.values()) for name, entries in (synonyms | own).items()}

"""The common names and abbreviations that partdb vouches for, and those that it knows to have several meanings."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curation.chemistry.names.spelling import name_key

NAME = "partdb's common names"


@dataclass(frozen=True)
class CommonName:
    name: str
    cas: str
    smiles: str
    """It is empty where the `chemicals` package draws the CAS number rightly."""
    aliases: tuple[str, ...]


@cache
def common_names() -> list[CommonName]:
    with Path(__file__).with_name("common_names.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", restval="")
        return [
            CommonName(r["name"], r["cas"], r["smiles"], tuple(filter(None, r["aliases"].split("; ")))) for r in rows
        ]


def meanings(name: str) -> list[CommonName]:
    """Return each compound that goes by this name. An abbreviation may have several."""
    return _by_name().get(name_key(name), [])


def with_cas(cas: str) -> CommonName | None:
    return _by_cas().get(cas)


@cache
def _by_name() -> dict[str, list[CommonName]]:
    found = defaultdict(list)
    for each in common_names():
        for key in dict.fromkeys(map(name_key, (each.name, *each.aliases))):
            found[key].append(each)
    return dict(found)


@cache
def _by_cas() -> dict[str, CommonName]:
    return {each.cas: each for each in common_names()}

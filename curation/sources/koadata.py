"""The measured log Koa of Baskaran, Lei and Wania's review, each at its own temperature and with its own paper."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

from curation.chemistry.cas import cas_before_date, normalise_cas
from curation.chemistry.names.shorthand import read_shorthand
from curation.chemistry.structures import Structure, StructureError, standardise
from curation.domain.conditions import ZERO_CELSIUS
from curation.domain.entries import (
    AIR,
    OCTANOL,
    WET_OCTANOL,
    CompoundEntry,
    MeasurementEntry,
    Publication,
    Refused,
    Row,
    Skipped,
)
from curation.domain.origins import ValueOrigin
from curation.sources.source import GITHUB, PinnedFile, Source

# A value that two papers give is stored under the first that is read: so the earlier, unless it is advised against.
_VALUES = """
SELECT koa.id, chemID, Temp, log_KOA, Reliability, Comment, meth.Type, Gen_Method, Method_Type, wet_dry_Octanol,
       Citation, Title, doi, Year,
       coalesce(Reliability LIKE 'not recommended%' OR Reliability LIKE 'do not agree%', 0) AS is_advised_against
FROM koa JOIN meth ON meth.id = methID LEFT JOIN ref ON ref.id = refID
ORDER BY is_advised_against, Year, koa.id
"""
_ESTIMATE = Skipped("The database marks the value as an estimate.")
_UNAMBIGUOUS_ACRONYM = re.compile(r"(?:PCN|PCDD|PCDF|CFC) \d+|[op],p'-DD[DET]")
_MISDRAWN = {"5,7-dibromobenz[a]anthracene": "7,12-dibromobenz[a]anthracene"}


def read(path: Path) -> Iterator[Row]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        chemicals = {row["id"]: row for row in database.execute("SELECT * FROM chem")}
        rows = database.execute(_VALUES).fetchall()
    compound = cache(lambda key: _compound(chemicals[key]))
    for row in rows:
        solute = compound(row["chemID"]) if row["Type"] == "EXP" else _ESTIMATE
        yield Row(row["id"], _measurement(solute, row) if isinstance(solute, CompoundEntry) else solute)


def _measurement(solute: CompoundEntry, row: sqlite3.Row) -> MeasurementEntry:
    remarks = [f"Method: {row['Gen_Method']} ({row['Method_Type'].lower()})", row["Reliability"], row["Comment"]]
    return MeasurementEntry(
        solute,
        row["log_KOA"],
        _publication(row),
        WET_OCTANOL if row["wet_dry_Octanol"] == "wet octanol" else OCTANOL,
        AIR,
        reported_value=f"{row['log_KOA']:.10g}",
        reported_unit="log K",
        temperature=round(ZERO_CELSIUS + row["Temp"], 2),
        origin=ValueOrigin.INDIRECT if row["Method_Type"] == "Indirect" else ValueOrigin.DIRECT,
        derivation="; ".join(remark.strip(" .") for remark in remarks if remark) + ".",
        outlier=bool(row["is_advised_against"]),
    )


def _publication(row: sqlite3.Row) -> Publication:
    # The database has a question mark for each dash and Greek letter.
    title = re.sub(r"(?<=\w)\?(?=\w)", "–", row["Title"] or "")
    citation = " ".join(f"{part.strip(' .')}." for part in (row["Citation"], title) if part)
    return Publication(citation, Publication.cited(row["doi"] or "").doi, int(row["Year"]))


def _compound(chemical: sqlite3.Row) -> CompoundEntry | Refused:
    smiles, number = (chemical[column] or "" for column in ("SMILES", "Cas_No"))
    if chemical["Ambiguity"] == "Mixture" or ";" in smiles or not smiles:
        return Refused("The value is of several compounds together, or of one that the database does not draw.")
    if (name := chemical["Chemical_Name"]) in _MISDRAWN:
        return Refused(f"The database draws {name} as {_MISDRAWN[name]}.")
    try:
        structure = standardise(smiles)
    except StructureError as error:
        return Refused(str(error))
    numbers = cas_before_date(number)
    names = (chemical[column] for column in ("Chemical_Name", "Alt_Chem_Name", "IUPAC_name"))
    acronym, dtxsid = ((chemical[column] or "").strip() for column in ("Acronym", "DTXSID"))
    synonyms = [acronym] * _is_safe_synonym(acronym, structure) + [dtxsid] * dtxsid.startswith("DTXSID")
    return CompoundEntry(
        smiles,
        next((name.strip() for name in names if name and "?" not in name), ""),
        normalise_cas(number) or (numbers[0] if len(numbers) == 1 else ""),
        synonyms="\n".join(synonyms),
    )


def _is_safe_synonym(acronym: str, structure: Structure) -> bool:
    """Whether the acronym can mean nothing else. Letters alone can: TCP is a phosphate here, and often a phenol.

    A synonym outranks partdb's own reading of a shorthand such as PCB 199, so the two must agree.
    """
    if _UNAMBIGUOUS_ACRONYM.fullmatch(acronym):
        return True
    smiles = read_shorthand(acronym) if " " in acronym else None
    return smiles is not None and standardise(smiles).form == structure.form


SOURCE = Source(
    "koadata",
    "2,517 measured log Koa, from −10 to 110 °C",
    "Baskaran, Lei and Wania 2021, doi:10.1063/5.0059652; and each value's own reference.",
    "From the authors' repository. CC BY is intended.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/sivanibaskaran/koadata/6d444da05c2cbe5fffab884ef204b45c6fa0c1c0/inst/DB/koa-upd.db",
            "4caafce6cc6eae3bb6a427431c97f728dbd6c403c7997c374650238bbb959307",
        )
    ],
    distinct=False,
)

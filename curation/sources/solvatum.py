"""Solv@TUM: log K(solvent/air) in organic solvents. Each solvent is named inside a field's name."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from curation.domain.entries import AIR, CompoundEntry, MeasurementEntry, PhaseEntry, Publication, Row
from curation.sources.source import GITHUB, PinnedFile, Source
from curation.tables.bibtex import read_citations
from curation.tables.sdf import sdf_records

_DOI = "10.1063/1.5050938"
COMPILATION = Publication("Hille et al., the Solv@TUM database.", _DOI)
_IDEAL = "Based on activity coefficient equal to unity"

# A solvent's name, however cut short or ambiguous, is that of a record in the file, which draws it. These have none.
_UNDRAWN = {
    "1,5-DIMETHYL-2-PYRROLIDINONE": CompoundEntry("CC1CCC(=O)N1C", "1,5-dimethyl-2-pyrrolidinone"),
    "1-ETHYL-2-PYRROLIDINONE": CompoundEntry("CCN1CCCC1=O", "1-ethyl-2-pyrrolidinone"),
    "1-HEXADECENE": CompoundEntry("C=CCCCCCCCCCCCCCC", "1-hexadecene"),
    "1-METHYL-2-PIPERIDINONE": CompoundEntry("CN1CCCCC1=O", "1-methyl-2-piperidinone"),
    "5,8,11,14-TETRAOXAOCTADECANE": CompoundEntry("CCCCOCCOCCOCCOCCCC", "triethylene glycol dibutyl ether"),
    "DIBENZYL ETHER": CompoundEntry("c1ccccc1COCc1ccccc1", "dibenzyl ether"),
    "DIETHYLDIGLYCOL": CompoundEntry("CCOCCOCCOCC", "diethylene glycol diethyl ether"),
    "DIETHYLENE GLYCOL DIBUTYL ETHER": CompoundEntry("CCCCOCCOCCOCCCC", "diethylene glycol dibutyl ether"),
    "ETHYLBENZOATE": CompoundEntry("CCOC(=O)c1ccccc1", "ethyl benzoate"),
    "ETHYLENE GLYCOL": CompoundEntry("OCCO", "ethylene glycol"),
    "N,N-DIBUTYLFORMAMID": CompoundEntry("CCCCN(C=O)CCCC", "N,N-dibutylformamide"),
    "N,N-DIETHYLACETAMIDE": CompoundEntry("CCN(CC)C(C)=O", "N,N-diethylacetamide"),
    "N-ETHYLACETAMIDE": CompoundEntry("CCNC(C)=O", "N-ethylacetamide"),
    "N-ETHYLFORMAMIDE": CompoundEntry("CCNC=O", "N-ethylformamide"),
    "PENTAN-3-OL": CompoundEntry("CCC(O)CC", "3-pentanol"),
    "SULFOLANE": CompoundEntry("O=S1(=O)CCCC1", "sulfolane"),
    "TETRADECANE": CompoundEntry("CCCCCCCCCCCCCC", "tetradecane"),
    "TETRAETHYLENE GLYCOL DIMETHYL ETHER": CompoundEntry("COCCOCCOCCOCCOC", "tetraethylene glycol dimethyl ether"),
}
# The file cites nothing for these solvents. The database's own program, solvatum/ui.py, names their papers.
_PAPERS = {
    "Abraham2009": (
        *("1-METHYL-2-PIPERIDINONE", "N,N-DIBUTYLFORMAMID", "N,N-DIETHYLACETAMIDE"),
        *("N-ETHYLACETAMIDE", "N-ETHYLFORMAMIDE"),
    ),
    "Abraham2010": ("ETHYLENE GLYCOL",),
    "Abraham2012": ("1-HEXADECENE",),
    "Hart2017": (
        "5,8,11,14-TETRAOXAOCTADECANE",
        "DIETHYLENE GLYCOL DIBUTYL ETHER",
        "TETRAETHYLENE GLYCOL DIMETHYL ETHER",
    ),
    "Krummen2002": ("1,5-DIMETHYL-2-PYRROLIDINONE", "1-ETHYL-2-PYRROLIDINONE"),
    "Miyano2005, Miyano2006": ("PENTAN-3-OL",),
    "Park1987": ("DIBENZYL ETHER", "DIETHYLDIGLYCOL"),
    "Sprunger2008a": ("DICHLOROETHANE",),
    "Stephens2011": ("SULFOLANE",),
    "Topphoff2000": ("ETHYLBENZOATE",),
    "Vrbka2002, Mokbel1998": ("TETRADECANE",),
    _IDEAL: ("HEPTYLACETAT",),
}


def read(structures: Path, bibliography: Path) -> Iterator[Row]:
    records = [record.fields for record in sdf_records(structures.read_text(encoding="utf-8").splitlines())]
    citations = read_citations(bibliography.read_text(encoding="utf-8"))
    phases = {fields["Name"]: PhaseEntry("", compound=_compound(fields)) for fields in records}
    phases |= {name: PhaseEntry("", compound=compound) for name, compound in _UNDRAWN.items()}
    papers = {fields["Name"]: fields.get("reference", "") for fields in records}
    papers |= {solvent: keys for keys, solvents in _PAPERS.items() for solvent in solvents}

    @cache
    def reference(keys: str) -> Publication:
        """The file cites papers for a solvent as a whole, so which of several gave a value is not known."""
        cited = [citations.get(key, key) for key in keys.split(", ")] if keys and keys != _IDEAL else []
        if len(cited) > 1:
            return Publication(f"Hille et al., the Solv@TUM database, from one of: {' | '.join(cited)}")
        return Publication.cited(cited[0]) if cited else COMPILATION

    for number, fields in enumerate(records, start=1):
        solute = _compound(fields)
        for name, value in fields.items():
            if solvent := re.fullmatch(r"logK \((.*)\)", name):
                keys = papers.get(solvent[1], "")
                yield Row(
                    f"Record {number}, {name}",
                    MeasurementEntry(
                        solute,
                        float(value),
                        reference(keys),
                        phases[solvent[1]],
                        AIR,
                        reported_value=value,
                        reported_unit="log K",
                        derivation="From the vapour pressure, with an activity coefficient of 1." * (keys == _IDEAL),
                    ),
                )


def _compound(fields: dict[str, str]) -> CompoundEntry:
    return CompoundEntry(fields["SMILES"], fields["Name"].replace(r"\xb1", "±").lower())


_FOLDER = f"{GITHUB}/hille721/solvatum/711f195c6de5b64a1f62da8d8e525773841bf82a/solvatum/data"
SOURCE = Source(
    "solvatum",
    "5,952 log K(solvent/air) in 146 solvents",
    f"Hille et al., doi:{_DOI}",
    "CC BY-SA 4.0.",
    read,
    [
        PinnedFile(f"{_FOLDER}/solvatum.sdf", "4ed8236e81a11030ebc09a8be0110b594afe8e235d8d27a9a05040982ccfe198"),
        PinnedFile(
            f"{_FOLDER}/solvatum_references.bib", "3c0349cd17106cffa128056d903faf572e6a4596bc3aaedb2c0e394c67d97475"
        ),
    ],
    revision=1,
)

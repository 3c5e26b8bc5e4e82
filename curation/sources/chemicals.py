"""log Kow, melting and boiling points from the `chemicals` package.

Only tables of measurements are read. The package's own functions fall back on Joback's estimates, and its Yaws,
Wikidata and Common Chemistry tables do not say which of their values are measured.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version

from curation.chemistry import opsin
from curation.chemistry.names.not_compounds import is_number_of_a_mixture
from curation.domain.conditions import ZERO_CELSIUS
from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row, Skipped
from curation.domain.handbooks import ORGANIC, handbook_table
from curation.domain.names import ON_RECORD
from curation.sources.numbered import MIXTURE, NO_STRUCTURE, compounds_by_cas
from curation.sources.source import Source

CRC = Publication("CRC Handbook of Chemistry and Physics, as tabulated in the chemicals package.")
_SYRACUSE = Publication("Syracuse Research Corporation's log Kow data, as tabulated in the chemicals package.")
_OPEN_NOTEBOOK = Publication("Bradley et al., Open Melting Point Dataset, as tabulated in the chemicals package.")


@dataclass(frozen=True)
class _Table:
    title: str
    path: str
    column: str
    key: str
    reference: Publication
    names: str = ""
    only_on_record: bool = False
    """For the inorganic table, which has water and the gases among two thousand minerals."""


_INORGANIC = "Misc/Physical Constants of Inorganic Compounds.csv"
_TABLES = (
    _Table("Syracuse log Kow", "Environment/Syrres logP data.csv.gz", "logP", "log_kow", _SYRACUSE, "Chemical"),
    _Table("CRC log Kow", "Environment/CRC logP table.tsv", "logP", "log_kow", CRC, "Name"),
    _Table("CRC melting points", ORGANIC, "Tm", "mp", CRC, "Name"),
    _Table("CRC boiling points", ORGANIC, "Tb", "bp", CRC, "Name"),
    _Table("CRC inorganic melting points", _INORGANIC, "Tm", "mp", CRC, only_on_record=True),
    _Table("CRC inorganic boiling points", _INORGANIC, "Tb", "bp", CRC, only_on_record=True),
    _Table("Open Notebook melting points", "Phase Change/OpenNotebook Melting Points.tsv", "Tm", "mp", _OPEN_NOTEBOOK),
)


def read() -> Iterator[Row]:
    compounds = _compounds()
    for table in _TABLES:
        for cas, value in handbook_table(table.path)[table.column].dropna().items():
            label = f"{table.title}, {cas}"
            if table.only_on_record and (cas not in compounds or compounds[cas].looked_up_in != ON_RECORD):
                yield Row(label, Skipped("An inorganic compound that is no solute on record."))
                continue
            if is_number_of_a_mixture(cas):
                yield Row(label, MIXTURE)
                continue
            if cas not in compounds:
                yield Row(label, NO_STRUCTURE)
                continue
            in_kelvin = table.key != "log_kow"
            yield Row(
                label,
                MeasurementEntry(
                    compounds[cas],
                    round(value - ZERO_CELSIUS, 9) if in_kelvin else value,
                    table.reference,
                    property=table.key,
                    reported_value=f"{value:.10g}",
                    reported_unit="K" if in_kelvin else "log K",
                ),
            )


def _compounds() -> dict[str, CompoundEntry]:
    names: dict[str, str] = {}
    for table in _TABLES:
        rows = handbook_table(table.path).dropna(subset=table.column)
        listed = rows[table.names].fillna("") if table.names else dict.fromkeys(rows.index, "")
        names |= {cas: name.strip() for cas, name in listed.items() if name or cas not in names}
    return compounds_by_cas(names)


SOURCE = Source(
    "chemicals",
    "Measured log Kow, melting and boiling points",
    "Caleb Bell and contributors, the chemicals package; and each value's own reference.",
    "The package is under the MIT licence. It does not state the terms of the compilations that it tabulates.",
    read,
    edition=lambda: f"chemicals {version('chemicals')}, OPSIN {opsin.has_java()}",
    distinct=False,
)

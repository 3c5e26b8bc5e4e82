"""Enthalpies of vaporisation at 25 °C, and of fusion at the melting point, from the `chemicals` package."""

from collections.abc import Iterator
from dataclasses import replace

from curation.chemistry.names.not_compounds import is_number_of_a_mixture
from curation.domain.entries import Entry, MeasurementEntry, Publication, Row
from curation.domain.handbooks import handbook_table
from curation.domain.quantities import H_FUSION, H_VAPORISATION
from curation.sources import chemicals
from curation.sources.numbered import MIXTURE, NO_STRUCTURE, compounds_by_cas
from curation.sources.source import Source

_GHARAGHEIZI = Publication(
    "Gharagheizi's compilation of enthalpies of vaporisation at 25 °C, as tabulated in the chemicals package."
)
_TABLES = (
    ("CRC vaporisation", "CRC Handbook Heat of Vaporization", "Hvap298", H_VAPORISATION, chemicals.CRC),
    ("Gharagheizi", "Ghazerati Appendix Vaporization Enthalpy", "Hvap298", H_VAPORISATION, _GHARAGHEIZI),
    ("CRC fusion", "CRC Handbook Heat of Fusion", "Hfus", H_FUSION, chemicals.CRC),
)


def read() -> Iterator[Row]:
    tables = [handbook_table(f"Phase Change/{file}.tsv").dropna(subset=column) for _, file, column, _, _ in _TABLES]
    compounds = compounds_by_cas(
        {cas: name.strip() for each in tables for cas, name in each.Chemical.fillna("").items()}
    )
    for (title, _, column, key, reference), table in zip(_TABLES, tables, strict=True):
        for cas, joules in table[column].items():
            entry: Entry = MIXTURE if is_number_of_a_mixture(cas) else NO_STRUCTURE
            if entry is NO_STRUCTURE and cas in compounds:
                entry = MeasurementEntry(
                    compounds[cas],
                    joules / 1000,
                    reference,
                    property=key,
                    reported_value=f"{joules:.10g}",
                    reported_unit="J/mol",
                )
            yield Row(f"{title}, {cas}", entry)


SOURCE: Source = replace(
    chemicals.SOURCE, key="enthalpies", content="Measured enthalpies of vaporisation and fusion", read=read
)

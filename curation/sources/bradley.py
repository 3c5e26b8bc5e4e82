"""Bradley's curated melting points, each the mean of measurements that agree within 5 °C."""

from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

COMPILATION = Publication("Bradley et al., Double Plus Good Melting Point Dataset.", "10.6084/m9.figshare.1031638")


def read(path: Path) -> Iterator[Row]:
    for label, row in csv_rows(path):
        yield Row(
            label,
            MeasurementEntry(
                CompoundEntry(row["smiles"], row["name"]),
                float(row["mpC"]),
                COMPILATION,
                property="mp",
                reported_value=row["mpC"],
                reported_unit="°C",
                mean_of=(float(row["min"]), float(row["max"])),
            ),
        )


SOURCE = Source(
    "bradley",
    "3,041 melting points",
    f"Bradley et al., doi:{COMPILATION.doi}",
    "Reported to be CC0.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/connorcoley/conv_qsar_fast/879c69203b8e820feb86fe8e712c2b5f710e91e9/data/"
            "BradleyDoublePlusGoodMeltingPointDataset.csv",
            "fde83b8e9058dcbe60335f698d25090ae3e70159094a4f3ec2eee859184b8c92",
        ),
    ],
)

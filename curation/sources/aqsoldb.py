"""AqSolDB: solubilities in water, chosen from nine compilations. It gives no temperatures, so 25 °C is taken."""

from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

COMPILATION = Publication("Sorkun et al. (2019), the AqSolDB data set.", "10.1038/s41597-019-0151-1", 2019)


def read(path: Path) -> Iterator[Row]:
    for label, row in csv_rows(path):
        yield Row(
            label,
            MeasurementEntry(
                CompoundEntry(row["SMILES"], row["Name"]),
                float(row["Solubility"]),
                COMPILATION,
                property="log_s",
                reported_value=row["Solubility"],
                reported_unit="log mol/L",
                uncertainty=float(row["SD"]) or None,
            ),
        )


SOURCE = Source(
    "aqsoldb",
    "9,982 solubilities in water",
    f"Sorkun et al. 2019, doi:{COMPILATION.doi}",
    "CC0.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/mcsorkun/AqSolDB/8e02b548fd9a78778ff89a5aa9a460d1a289cc3a/results/data_curated.csv",
            "363a42a4e4ea8e6039758146d34efdd95cde2da81c665316cacc1869e0a805ed",
        ),
    ],
)

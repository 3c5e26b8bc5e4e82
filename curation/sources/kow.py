"""log Kow by SMILES, with no names or references. By their number and their values, they are PHYSPROP's."""

from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.domain.quantities import LOG_KOW
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

COMPILATION = Publication("The log Kow data set of OpenChem, which appears to be from PHYSPROP.")


def read(path: Path) -> Iterator[Row]:
    for label, row in csv_rows(path):
        # The column headed Kow holds its logarithm.
        yield Row(
            label,
            MeasurementEntry(
                CompoundEntry(row["SMILES"]),
                float(row["Kow"]),
                COMPILATION,
                property=LOG_KOW,
                reported_value=row["Kow"],
                reported_unit="log K",
            ),
        )


SOURCE = Source(
    "kow",
    "14,176 log Kow",
    "PHYSPROP (inferred), through OpenChem",
    "This is a third party's copy, from an MIT repository. PHYSPROP's own terms were not seen.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/Mariewelt/OpenChem/f427076119683bf14152644fb7adf9b32f0cf7e2/benchmark_datasets/logp_dataset/"
            "logP_labels.csv",
            "3baa5087b336a5f393999db0001588a475cbbc8f963f03a9bc097cd5caa873ef",
        )
    ],
    distinct=False,
)

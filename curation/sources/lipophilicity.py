"""AstraZeneca's log D between octanol and water at pH 7.4, as MoleculeNet took them from ChEMBL."""

from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.domain.quantities import LOG_KOW
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

PH = 7.4
COMPILATION = Publication(
    "AstraZeneca's log D at pH 7.4, deposited in ChEMBL, as MoleculeNet's data set Lipophilicity."
)


def read(path: Path) -> Iterator[Row]:
    for label, row in csv_rows(path):
        yield Row(
            label,
            MeasurementEntry(
                CompoundEntry(row["smiles"], synonyms=row["CMPD_CHEMBLID"]),
                float(row["exp"]),
                COMPILATION,
                property=LOG_KOW,
                reported_value=row["exp"],
                reported_unit="log D",
                ph=PH,
            ),
        )


SOURCE = Source(
    "lipophilicity",
    "4,200 log D at pH 7.4",
    "AstraZeneca, through ChEMBL and MoleculeNet",
    "Reported to be CC BY-SA 3.0. This is a third party's copy.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/WangYitian123/RTlogD/23b90f5615d38513a9547033952eb1ef062a32c3/original_data/Lipo_logD.csv",
            "3d2a409dc8bdf620876bb7257faf4996df29a19dd0244d0b4a6a8064c306cded",
        )
    ],
    distinct=False,
)

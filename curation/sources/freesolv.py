"""FreeSolv: hydration free energies."""

from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import AIR, WATER, CompoundEntry, MeasurementEntry, Publication, Row
from curation.domain.units import PARTITIONING, parse_unit
from curation.sources.source import GITHUB, PinnedFile, Source

_DOI = "10.1007/s10822-014-9747-x"


def read(path: Path) -> Iterator[Row]:
    unit = parse_unit("kcal/mol", PARTITIONING)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if line.startswith("#"):
            continue
        _, smiles, name, measured, error, _computed, _, reference, _, notes = line.split("; ", 9)
        yield Row(
            f"Line {number}",
            MeasurementEntry(
                CompoundEntry(smiles, name),
                unit.to_standard(float(measured)),
                Publication.cited(f"doi:{reference}" if reference.startswith("10.") else reference),
                WATER,
                AIR,
                reported_value=measured,
                reported_unit="kcal/mol",
                uncertainty=None if "assigned a default value" in notes else unit.spread(0, float(error)),
            ),
        )


SOURCE = Source(
    "freesolv",
    "642 hydration free energies",
    f"Mobley and Guthrie, doi:{_DOI}",
    "CC BY 4.0.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/MobleyLab/FreeSolv/ff0961a3177863c8002e8487ff9718c513974138/database.txt",
            "2d13f095713bc39b85f85dd7b4e5483fbb12fc694bf253bb1d92a4c4d484f260",
        ),
    ],
)

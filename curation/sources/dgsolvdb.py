"""dGsolvDB1: solvation free energies, each the mean of what several compilations give."""

import json
from ast import literal_eval
from collections.abc import Iterator
from pathlib import Path

from curation.domain.entries import AIR, CompoundEntry, MeasurementEntry, PhaseEntry, Publication, Row
from curation.domain.origins import ValueOrigin
from curation.domain.units import PARTITIONING, parse_unit
from curation.sources.source import GITHUB, PinnedFile, Source, csv_rows

COMPILATION = Publication("Chung et al. (2022), the dGsolvDB1 data set.", "10.1021/acs.jcim.1c01103", 2022)


def read(path: Path) -> Iterator[Row]:
    unit = parse_unit("kcal/mol", PARTITIONING)
    for label, row in csv_rows(path):
        # The columns headed uESE are computed, and the solvents' names are unreliable ("7-methylpyridine").
        mean, spread = row["dGsolv_avg [kcal/mol]"], float(row["dGsolv_std [kcal/mol]"] or 0)
        compilations = literal_eval(row["Source_all"])
        # CompSol's free energies are computed from vapour-liquid equilibria and other measurements.
        is_indirect = all(each.startswith("CompSol") for each in compilations)
        yield Row(
            label,
            MeasurementEntry(
                CompoundEntry(row["Solute SMILES"]),
                unit.to_standard(float(mean)),
                COMPILATION,
                PhaseEntry("", compound=CompoundEntry(row["Solvent SMILES"])),
                AIR,
                reported_value=mean,
                reported_unit="kcal/mol",
                uncertainty=unit.spread(0, spread) or None,
                origin=ValueOrigin.INDIRECT if is_indirect else ValueOrigin.DIRECT,
                derivation=f"From {'; '.join(compilations)}." * is_indirect,
                mean_of=tuple(map(unit.to_standard, json.loads(row["dGsolv_all [kcal/mol]"]))),
            ),
        )


SOURCE = Source(
    "dgsolvdb",
    "4,860 solvation free energies",
    f"Chung et al. 2022, doi:{COMPILATION.doi}",
    "Reported to be CC BY 4.0. This copy is from a GPL-3.0 repository.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/jgethier/solvation-models/ea9ca4eb87bed00df1d8243c8ea0badaa26bdf34/dGSolvDB1_curated.csv",
            "f87471ba3adfa67f31e78d451f7b775e804b88011b34cc4bbf5d345ea38a873f",
        ),
    ],
    revision=1,
)

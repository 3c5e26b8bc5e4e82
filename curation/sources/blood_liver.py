"""Table 1 of Palomba et al. 2012, built in, so that a site with no network has records to curate and train on.

The paper gives names only. The structures are OPSIN's reading of them, five are from `chemicals`, and three
(JP-10, teflurane and 2,2-dichloro-1,1,1-trifluoroethane) are model-written. The paper states no temperature.
"""

import csv
from collections.abc import Iterator
from importlib.resources import files

from curation.domain.entries import CitationEntry, CompoundEntry, MeasurementEntry, Publication, Row
from curation.sources.source import Source

_DOI = "10.3390/molecules171214937"
PAPER = Publication(
    "Palomba et al. (2012) QSPR models for predicting log P(liver) values for volatile organic compounds combining "
    "statistical methods and domain knowledge. Molecules 17, 14937, table 1. The in vitro values are those of "
    "Abraham et al.; the table states no temperature.",
    _DOI,
    2012,
)
SECOND_SPLIT = Publication("Palomba et al. (2012), table 1, second experiment: half held out for testing.", year=2012)


def read() -> Iterator[Row]:
    lines = files("curation.sources").joinpath("blood_liver.csv").read_text(encoding="utf-8").splitlines()
    for number, row in enumerate(csv.DictReader(lines), start=1):
        yield Row(
            f"Table 1, compound {number}",
            MeasurementEntry(
                CompoundEntry(row["smiles"], row["name"]),
                float(row["log_p_liver"]),
                PAPER,
                property="log_p_liver",
                reported_value=row["log_p_liver"],
                reported_unit="log P",
                split=row["split_1"],
                also_in={SECOND_SPLIT: CitationEntry(row["split_2"])},
            ),
        )


SOURCE = Source(
    "blood_liver",
    "122 blood-to-liver partition coefficients, with the paper's two splits",
    f"Abraham et al., as tabulated by Palomba et al. 2012, doi:{_DOI}",
    "Figures from a published paper.",
    read,
)

"""Brown's workbook: solute descriptors, calibrated system parameters and the log K they were fitted to."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from curation.domain.entries import (
    AIR,
    CompoundEntry,
    DescriptorsEntry,
    MeasurementEntry,
    PhaseEntry,
    Publication,
    Row,
    Skipped,
    SystemEntry,
)
from curation.domain.origins import ValueOrigin
from curation.models import Split, SystemParameters
from curation.sources.source import GITHUB, PinnedFile, Source

BROWN_2021 = Publication(
    "Brown, T. N. (2021) Empirical regressions between system parameters and solute descriptors of polyparameter "
    "linear free energy relationships (PPLFERs) for predicting solvent-air partitioning. Fluid Phase Equilibria 540, "
    "113035.",
    "10.1016/j.fluid.2021.113035",
    2021,
)
BROWN_2022 = Publication(
    "Brown, T. N. (2022) QSPRs for predicting equilibrium partitioning in solvent-air systems from the chemical "
    "structures of solutes and solvents. Journal of Solution Chemistry.",
    "10.1007/s10953-022-01162-2",
    2022,
)
_PREDICTION = Skipped("An empirical system is a prediction from the solvent's descriptors, not a record.")


def read(path: Path) -> Iterator[Row]:
    workbook = CalamineWorkbook.from_path(path)
    cited = cache(Publication.cited)

    solutes: dict[str, DescriptorsEntry] = {}
    for label, row in _sheet(workbook, "solutes"):
        chemid = row["chemid"]
        identifier = {"other_id": chemid} if chemid[0].isalpha() else {"cas": chemid}
        solutes[chemid] = DescriptorsEntry(
            CompoundEntry(row["smiles"], row["name"], **identifier),
            {name: row[name] for name in "ESABVL"},
            cited(row["reference"]) if row["reference"] else _database(row["ufz db list"]),
            split=_split(row["QSPR dataset"]),
        )
        yield Row(label, solutes[chemid])

    systems: dict[str, SystemEntry] = {}
    for label, row in _sheet(workbook, "system"):
        if row["source"] != "experimental":
            yield Row(label, _PREDICTION)
            continue
        systems[row["chemid"]] = SystemEntry(
            PhaseEntry(row["name"], compound=solutes[row["chemid"]].solute),
            AIR,
            SystemParameters.Form.GOSS,
            {name: row[name] for name in "sabvlc"},
            BROWN_2021 if "2021 only" in row["QSPRdataset"] else BROWN_2022,
            split=_split(row["QSPRdataset"]),
        )
        yield Row(label, systems[row["chemid"]])

    by_name = {system.solvent.name: system for system in systems.values()}
    for label, row in _sheet(workbook, "logK"):
        solute, by_id = solutes[row["solute chemid"]], systems[row["solvent chemid"]]
        # The rows of 3-methyl-1-butanol carry the CAS number of 2-methyl-1-butanol.
        system = by_name.get(row["solvent"], by_id)
        is_descriptor = row["reference"] == "solute descriptor"
        splits = {solute.split, system.split}
        yield Row(
            label,
            MeasurementEntry(
                solute.solute,
                row["logKs[a,w]"],
                solute.reference if is_descriptor else cited(row["reference"]),
                system.solvent,
                AIR if row["phase 2"] == "air" else by_name["water"].solvent,
                reported_value=f"{row['logKs[a,w]']:.10g}",
                reported_unit="log K",
                origin=ValueOrigin.DESCRIPTOR if is_descriptor else ValueOrigin.DIRECT,
                outlier=bool(row["outlier"]),
                split=Split.VALIDATE if Split.VALIDATE in splits else Split.TRAIN if splits == {Split.TRAIN} else "",
            ),
            "" if system is by_id else f"Stored for {row['solvent']}, as named; its chemid is {by_id.solvent.name}'s.",
        )


def _sheet(workbook: CalamineWorkbook, name: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    header, *rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
    for number, cells in enumerate(rows, start=2):
        yield f"Sheet {name}, row {number}", dict(zip(header, cells, strict=True))


@cache
def _database(name: str) -> Publication:
    return Publication(f"UFZ-LSER database, list “{name}”, as compiled by Brown (2021, 2022).")


def _split(text: str) -> str:
    """The side that the 2022 paper put a row on. Where the two papers differ, its side is written last."""
    side = text.rpartition(" ")[2]
    return side if side in Split.values and "2021 only" not in text else ""


SOURCE = Source(
    "brown2022",
    "5,007 descriptor sets, 91 system equations and 15,770 log K",
    f"Brown 2021, doi:{BROWN_2021.doi}; Brown 2022, doi:{BROWN_2022.doi}. For a single value, cite its own "
    "reference, or else the UFZ-LSER database.",
    "The repository says free to use and redistribute. The descriptors derive from UFZ-LSER, which is reported to be "
    "for non-commercial use only.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/tnbrowncontam/ifsqsar/6dab1de9c716b03c4fec9938aae4432000b2668e/datasets/"
            "TNB_solutes_solvents_ifsqar_dataset.xlsx",
            "f3c76d83544555cf60c798b8b8a82c0bb7fc13511655a24ea36d04af92847306",
        )
    ],
    revision=1,
)

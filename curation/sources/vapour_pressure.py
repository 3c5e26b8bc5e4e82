"""Zang et al.'s vapour pressures at 25 °C. A compound is given only by its CAS numbers and its molar mass."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path

from rdkit import Chem
from rdkit.Chem import Descriptors

from curation.chemistry.cas import cas_before_date, normalise_cas
from curation.chemistry.names.not_compounds import is_number_of_a_mixture
from curation.chemistry.structures import StructureError, standardise
from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Refused, Row
from curation.domain.quantities import LOG_VP
from curation.domain.units import Dimension, parse_unit
from curation.models import Split
from curation.sources.numbered import MIXTURE, NO_STRUCTURE, compounds_by_cas
from curation.sources.source import GITHUB, PinnedFile, Source

COMPILATION = Publication("Zang et al. (2017), the vapour pressure data set.", "10.1021/acs.jcim.6b00625", 2017)
MASS_TOLERANCE = 0.5
"""g/mol: less than a hydrogen atom, and more than tables of atomic weights differ by."""
_UNIT = "log mmHg"


def read(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    compounds = compounds_by_cas({cas: "" for row in rows for cas in _numbers(row["CAS"])})
    unit = parse_unit(_UNIT, (Dimension.PRESSURE,))
    for number, row in enumerate(rows, start=2):
        label, solute = f"Row {number}", compound_of(row["CAS"], float(row["MW"]), compounds)
        if isinstance(solute, Refused):
            yield Row(label, solute)
            continue
        yield Row(
            label,
            MeasurementEntry(
                solute,
                unit.to_standard(float(row["LogVP"])),
                COMPILATION,
                property=LOG_VP,
                reported_value=row["LogVP"],
                reported_unit=_UNIT,
                split=Split.TRAIN if row["Tr_1_Tst_0"] == "1" else Split.VALIDATE,
            ),
            f"The date {row['CAS']} is read as the CAS number {solute.cas}." if cas_before_date(row["CAS"]) else "",
        )


def compound_of(cell: str, molar_mass: float, compounds: Mapping[str, CompoundEntry]) -> CompoundEntry | Refused:
    """The compound that a cell of CAS numbers means, among `compounds` by number. It must have that molar mass.

    Several numbers pool stereoisomers, which are stored flat and under none of them.
    """
    numbers = _numbers(cell)
    if not numbers:
        return Refused(f"{cell} is not a CAS number.")
    if all(map(is_number_of_a_mixture, numbers)):
        return MIXTURE
    known = [compounds[cas] for cas in numbers if cas in compounds]
    if not known:
        return NO_STRUCTURE
    try:
        molecules = {each: Chem.MolFromSmiles(standardise(each.entered).smiles) for each in known}
    except StructureError as error:
        return Refused(str(error))
    fitting = [each for each in known if abs(Descriptors.MolWt(molecules[each]) - molar_mass) < MASS_TOLERANCE]
    if not fitting:
        return Refused(f"The structure that is known for {cell} has not the row's molar mass, {molar_mass:.1f} g/mol.")
    if len(fitting) == 1 and "," not in cell:
        return fitting[0]
    flat = {Chem.MolToSmiles(molecules[each], isomericSmiles=False) for each in fitting}
    if len(flat) > 1 or "," not in cell:
        return Refused(f"{cell} could mean several compounds.")
    return CompoundEntry(flat.pop(), looked_up_in=fitting[0].looked_up_in)


def _numbers(cell: str) -> list[str]:
    """The valid CAS numbers in the cell, or those that a spreadsheet could have made its date of."""
    return cas_before_date(cell) or list(filter(None, map(normalise_cas, cell.split(","))))


SOURCE = Source(
    "vapour_pressure",
    "2,713 vapour pressures at 25 °C",
    f"Zang et al. 2017, doi:{COMPILATION.doi}",
    "Apache-2.0.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/zang1123/Physicochemical-Property-Prediction/d2a82d7e7c884c52cfb6b85e2a99650a2c98369e/"
            "VP-FP350-MW.txt",
            "3cebe59f8e6288d0ef3ef0f8eca1157d4b5c1ca477bcecd06360c366ff2e9537",
        )
    ],
    distinct=False,
)

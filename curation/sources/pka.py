"""Macroscopic pKa from DataWarrior and iBonD, each given as its acid microstates >> its base microstates.

The microstates were enumerated, not measured, so they tell the compound and the net charges but not the site.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from curation.chemistry.ionisation import SITE_KINDS, find_sites, step_label
from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Refused, Row
from curation.domain.quantities import PKA_ACID, PKA_BASE
from curation.sources.source import GITHUB, PinnedFile, Source

_PREPARED = "as prepared for Uni-pKa"
DATAWARRIOR = Publication(f"The pKa data set of DataWarrior, {_PREPARED}.")
IBOND = Publication(f"The iBonD data bank, {_PREPARED}.")
FARTHEST = 3.0
"""Spreads. A value further than this from a kind's typical pKa is not put down to that kind."""

_DOI_PREFIX = "http://dx.doi.org/"
_LONE_CHARGE = Chem.MolFromSmarts("[$([+;!$(*~[-])]),$([-;!$(*~[+])]),$([+;!H0])]")
_PERMANENT_CATION = Chem.MolFromSmarts("[+;!$(*~[O-]);!$([NX2]~[-])]")
"""It includes the ylides by which the file gives a quaternary ion a neutral form."""
_UNCHARGER = rdMolStandardize.Uncharger()


def read(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t"), start=2):
            yield Row(f"Row {number}", _entry(row["SMILES"], row["TARGET"], row["ref."]))


def _entry(microstates: str, reported: str, reference: str) -> MeasurementEntry | Refused:
    acids, bases = ([Chem.MolFromSmiles(one) for one in side.split(",")] for side in microstates.split(">>"))
    if not all([*acids, *bases]):
        return Refused("One of the microstates is not a valid structure.")
    charge = Chem.GetFormalCharge(acids[0])
    if Chem.GetFormalCharge(bases[0]) != charge - 1:
        return Refused("The acid and the base do not differ by one proton.")
    parent = _neutral_parent(bases + acids if charge > 0 else acids + bases)
    if parent is None:
        return Refused("This is a permanent ion, which has no uncharged form. partdb holds neutral solutes.")
    value = float(reported)
    return MeasurementEntry(
        CompoundEntry(Chem.MolToSmiles(parent)),
        value,
        _publication(reference),
        property=PKA_ACID if _is_of_an_acid(parent, charge, value) else PKA_BASE,
        site=step_label(charge),
        reported_value=reported,
        reported_unit="pKa",
    )


def _neutral_parent(microstates: list[Chem.Mol]) -> Chem.Mol | None:
    """Return the uncharged molecule, from the least charged microstate that gives one by moving protons."""
    for mol in sorted(microstates, key=lambda mol: len(mol.GetSubstructMatches(_LONE_CHARGE))):
        parent = _UNCHARGER.uncharge(mol)
        is_sound = not Chem.SanitizeMol(parent, catchErrors=True)
        if is_sound and not Chem.GetFormalCharge(parent) and not parent.HasSubstructMatch(_PERMANENT_CATION):
            return parent
    return None


def _is_of_an_acid(parent: Chem.Mol, charge: int, value: float) -> bool:
    """Whether an acidic group makes the step, if the sites lose their protons in the order of their typical pKa.

    Where no site fits, a cation's step is a base's and any other is an acid's.
    """
    kinds = sorted((SITE_KINDS[site.kind] for site in find_sites(parent)), key=lambda kind: kind.pka)
    position = sum(not kind.is_acid for kind in kinds) - charge
    if 0 <= position < len(kinds) and abs(value - kinds[position].pka) <= FARTHEST * kinds[position].spread:
        return kinds[position].is_acid
    return charge <= 0


def _publication(reference: str) -> Publication:
    if reference.startswith("DataWarrior"):
        return DATAWARRIOR
    doi = reference.removeprefix(_DOI_PREFIX).strip()
    return Publication(f"doi:{doi}, through iBonD and Uni-pKa.", doi) if doi.startswith("10.") else IBOND


SOURCE = Source(
    "pka",
    "8,232 pKa",
    "DataWarrior and iBonD, as prepared for Uni-pKa, doi:10.1021/jacsau.4c00271",
    "This copy is from an Apache-2.0 repository. iBonD is reported to be for non-profit use.",
    read,
    [
        PinnedFile(
            f"{GITHUB}/dptech-corp/Uni-pKa/7cfbf6532d7e14f427abaed5859bd1001b4b6377/dataset/dwar-iBond.tsv",
            "c5359e9d11afa21bfe59aa023afb8674d206440e9bf188c87de5506e1994d14d",
        )
    ],
    distinct=False,
)

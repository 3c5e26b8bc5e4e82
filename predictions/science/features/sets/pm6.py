"""The 26 PM6 descriptors of Puzyn et al. 2011, through MOPAC. About a second a structure."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from predictions.science.features.sets import FeatureSet, mopac
from predictions.science.features.sets.conformers import Conformer, conformers

NAMES = (
    *("nAT", "nX", "MW", "HOF", "EE", "Core", "TE", "TE+", "HOFc", "TEc", "IP", "HOMO", "LUMO"),
    *("Dx", "Dy", "Dz", "Dtot", "SAS", "MV", "Q-", "Q+", "Ahof", "Ad", "EN", "Hard", "Shift"),
)
HALOGENS = {"F", "Cl", "Br", "I"}

ENERGY = r"TOTAL ENERGY +=(?= *\S+ EV)"


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    table = pd.DataFrame(np.nan, index=range(len(forms)), columns=list(NAMES))
    for row, form in enumerate(forms):
        for start in conformers(form, tries=3):
            with suppress(mopac.NoResult):
                table.loc[row] = pd.Series(_descriptors(Chem.MolFromSmiles(form), start))
    return table


def _descriptors(molecule: Chem.Mol, start: Conformer) -> dict[str, float]:
    elements, charge = start.elements, Chem.GetFormalCharge(molecule)
    gas = mopac.run(f"PM6 DISP CHARGE={charge} GNORM=5 MULLIK", elements, start.positions)  # DISP prints the energies.
    positions = gas.positions
    water = mopac.run(f"PM6 DISP CHARGE={charge} 1SCF EPS=78.4", elements, positions)
    cation = mopac.run(f"PM6 DISP CHARGE={charge + 1} 1SCF UHF", elements, positions)
    field = mopac.run(f"PM6 DISP CHARGE={charge} 1SCF STATIC", elements, positions)

    homo, lumo = gas.numbers(r"HOMO LUMO ENERGIES \(EV\) =", 2)
    charges = gas.by_atom("MULLIKEN POPULATIONS AND CHARGES", 2)[:, 1]
    *dipole, total_dipole = gas.numbers(r"\n SUM", 4)
    # MOPAC's axes are arbitrary, so the dipole is resolved along the molecule's own, longest first.
    axes = np.linalg.svd(positions - positions.mean(axis=0))[2]
    return {
        "nAT": len(elements),
        "nX": sum(element in HALOGENS for element in elements),
        "MW": Descriptors.MolWt(molecule),
        "HOF": gas.heat,
        "EE": gas.number("ELECTRONIC ENERGY +="),
        "Core": gas.number("CORE-CORE REPULSION +="),
        "TE": gas.number(ENERGY),
        "TE+": cation.number(ENERGY),
        "HOFc": water.heat,
        "TEc": water.number(ENERGY),
        "IP": cation.number(ENERGY) - gas.number(ENERGY),
        "HOMO": homo,
        "LUMO": lumo,
        **dict(zip(("Dx", "Dy", "Dz"), np.abs(axes @ dipole), strict=True)),
        "Dtot": total_dipole,
        "SAS": water.number("COSMO AREA +="),
        "MV": water.number("COSMO VOLUME +="),
        "Q-": charges.min(),
        "Q+": charges.max(),
        **dict(zip(("Ahof", "Ad"), field.numbers(r"Average Polarizability from:.*\n", 2), strict=True)),
        "EN": -(homo + lumo) / 2,
        "Hard": (lumo - homo) / 2,
        "Shift": (homo + lumo) / 2,
    }


FEATURES = FeatureSet(
    "PM6 descriptors (needs MOPAC)",
    compute,
    version=lambda: f"1, {mopac.release()}, RDKit {rdBase.rdkitVersion}",
    names=lambda: NAMES,
    slow=True,
)

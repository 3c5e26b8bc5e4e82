"""The 26 PM6 descriptors of Puzyn et al. 2011, through MOPAC where it is installed. About a second a structure."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from predictions.qspr.features import FeatureSet, FeaturesUnavailable
from predictions.qspr.features.conformers import conformer

NAMES = (
    *("nAT", "nX", "MW", "HOF", "EE", "Core", "TE", "TE+", "HOFc", "TEc", "IP", "HOMO", "LUMO"),
    *("Dx", "Dy", "Dz", "Dtot", "SAS", "MV", "Q-", "Q+", "Ahof", "Ad", "EN", "Hard", "Shift"),
)
HALOGENS = {"F", "Cl", "Br", "I"}
MOST_ATOMS = 100
"""With hydrogens. MOPAC's time grows as the cube of this, and larger structures get no values."""
SECONDS = 600
NUMBER = r"(-?\d+\.\d+)"


class _Failed(Exception):
    """MOPAC gave no result for this structure."""


def compute(forms: Sequence[str], columns: Sequence[str] | None) -> pd.DataFrame:
    rows = []
    for form in forms:
        try:
            rows.append(_descriptors(form))
        except _Failed:
            rows.append({})
    return pd.DataFrame(rows, columns=list(NAMES), dtype=float)


def _descriptors(form: str) -> dict[str, float]:
    small = Chem.AddHs(Chem.MolFromSmiles(form)).GetNumAtoms() <= MOST_ATOMS
    molecule = conformer(form, tries=3) if small else None
    if molecule is None:
        raise _Failed
    elements = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    charge = Chem.GetFormalCharge(molecule)
    gas = _mopac(f"CHARGE={charge} GNORM=5 MULLIK", elements, molecule.GetConformer().GetPositions())
    positions = _block(gas, "CARTESIAN COORDINATES", len(elements), 3)
    # Each in a process of its own: jobs chained in one file inherit the density of the job before.
    water = _mopac(f"CHARGE={charge} 1SCF EPS=78.4", elements, positions)
    cation = _mopac(f"CHARGE={charge + 1} 1SCF UHF", elements, positions)
    field = _mopac(f"CHARGE={charge} 1SCF STATIC", elements, positions)

    homo, lumo = _numbers(gas, r"HOMO LUMO ENERGIES \(EV\) =", 2)
    charges = _block(gas, "MULLIKEN POPULATIONS AND CHARGES", len(elements), 2)[:, 1]
    *dipole, total_dipole = _numbers(gas, r"\n SUM", 4)
    # MOPAC's axes are arbitrary, so the dipole is resolved along the molecule's own, longest first.
    axes = np.linalg.svd(positions - positions.mean(axis=0))[2]
    energy, cation_energy = _total_energy(gas), _total_energy(cation)
    return {
        "nAT": len(elements),
        "nX": sum(element in HALOGENS for element in elements),
        "MW": Descriptors.MolWt(molecule),
        "HOF": _number(gas, "FINAL HEAT OF FORMATION ="),
        "EE": _number(gas, "ELECTRONIC ENERGY +="),
        "Core": _number(gas, "CORE-CORE REPULSION +="),
        "TE": energy,
        "TE+": cation_energy,
        "HOFc": _number(water, "FINAL HEAT OF FORMATION ="),
        "TEc": _total_energy(water),
        "IP": cation_energy - energy,
        "HOMO": homo,
        "LUMO": lumo,
        **dict(zip(("Dx", "Dy", "Dz"), np.abs(axes @ dipole), strict=True)),
        "Dtot": total_dipole,
        "SAS": _number(water, "COSMO AREA +="),
        "MV": _number(water, "COSMO VOLUME +="),
        "Q-": charges.min(),
        "Q+": charges.max(),
        **dict(zip(("Ahof", "Ad"), _numbers(field, r"Average Polarizability from:.*\n", 2), strict=True)),
        "EN": -(homo + lumo) / 2,
        "Hard": (lumo - homo) / 2,
        "Shift": (homo + lumo) / 2,
    }


def _mopac(keywords: str, elements: Sequence[str], positions: np.ndarray) -> str:
    atoms = [f"{element} {x:.6f} {y:.6f} {z:.6f}" for element, (x, y, z) in zip(elements, positions, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.mop"
        job.write_text("\n".join([f"PM6 DISP THREADS=1 {keywords}", "", "", *atoms, ""]), encoding="ascii")
        subprocess.run(
            [_program(), job.name], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS
        )
        return job.with_suffix(".out").read_text(encoding="latin-1")


def _numbers(output: str, label: str, count: int) -> list[float]:
    found = re.search(label + rf" *{NUMBER}" * count, output)
    if found is None:
        raise _Failed
    return [float(number) for number in found.groups()]


def _number(output: str, label: str) -> float:
    return _numbers(output, label, 1)[0]


def _total_energy(output: str) -> float:
    """In eV. The line before it gives the same in kcal/mol."""
    return _number(output, r"TOTAL ENERGY +=(?= *\S+ EV)")


def _block(output: str, heading: str, atoms: int, columns: int) -> np.ndarray:
    """The last table under this heading, one row an atom."""
    rows = re.findall(r"^ *\d+ +[A-Za-z]+" + rf" +{NUMBER}" * columns + " *$", output.rpartition(heading)[2], re.M)
    if heading not in output or len(rows) < atoms:
        raise _Failed
    return np.array(rows[:atoms], dtype=float)


def _program() -> str:
    if program := shutil.which("mopac"):
        return program
    raise FeaturesUnavailable(
        "PM6 descriptors need MOPAC, and there is no `mopac` on the PATH. "
        "Install it (Debian and conda-forge call it mopac), or choose other features."
    )


@cache
def _release(program: str) -> str:
    output = _mopac("1SCF", ["H", "H"], np.array([[0, 0, 0], [0, 0, 0.74]]))
    found = re.search(r"MOPAC v?\S*\d\S*", output)
    return found.group() if found else program


FEATURES = FeatureSet(
    "PM6 descriptors, through MOPAC",
    compute,
    version=lambda: f"1, {_release(_program())}, RDKit {rdBase.rdkitVersion}",
    names=lambda: NAMES,
    slow=True,
)

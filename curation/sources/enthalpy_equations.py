"""Published equations for the enthalpy of solvation at 25 °C: ΔH = eE + sS + aA + bB + lL + c, in kJ/mol.

RMG's database has 71. Those that rest on fewer than 20 solutes or on an unstated number are left out, since six
coefficients fitted to so few run to hundreds of kJ/mol. So are two that appear to be fitted to computed values.
"""

import math
from collections.abc import Iterator

from curation.domain.abraham import EquationType
from curation.domain.entries import AIR, WATER, CompoundEntry, PhaseEntry, Publication, Row, SystemEntry
from curation.sources.source import Source

CHUNG = Publication("Chung et al. (2022), enthalpy equations as given by the database of RMG.", year=2022)
MINTZ = Publication(
    "Mintz, Clark, Acree and Abraham (2007), J. Chem. Inf. Model. 47, 115. Coefficients as given by the database of "
    "RMG, not taken from the paper.",
    year=2007,
)
_RMSE_PER_MAE = 4.184 * math.sqrt(math.pi / 2)
"""From kcal/mol to kJ/mol, and from the mean size of normal errors to their standard deviation."""

# By the solvent's SMILES: e, s, a, b, l, c, the number of solutes, and the mean absolute error in kcal/mol.
_OF_CHUNG = {
    "O": (10.57, -0.76, -26.35, -28.45, -5.87, -11.64, 58, 1.04),
    "CCCCCCCCO": (-0.22, 4.38, -53.32, -9.58, -9.18, -5.70, 164, 0.50),
    "c1ccccc1": (6.44, -13.86, -10.37, -2.61, -8.52, -4.57, 200, 0.35),
    "C1CCCCC1": (2.59, 1.63, 2.26, -1.42, -9.04, -6.74, 226, 0.31),
    "CCCCOCCCC": (5.80, -7.53, -38.23, 4.62, -9.23, -7.19, 78, 0.27),
    "CCCCCCCC": (2.83, -0.98, -2.38, 0.97, -9.21, -6.58, 53, 0.29),
    "CCCCO": (0.13, 0.09, -53.50, -6.53, -8.51, -7.30, 133, 0.47),
    "ClC(Cl)(Cl)Cl": (3.74, -5.26, -0.85, -6.25, -8.93, -6.17, 180, 0.37),
    "ClC(Cl)Cl": (8.59, -13.13, 0.85, -17.64, -8.58, -7.41, 102, 0.39),
    "CCCCCCCCCC": (2.53, -2.29, -4.30, 4.23, -9.16, -6.81, 48, 0.35),
    "CN(C)C=O": (-1.55, -10.44, -47.20, -8.67, -7.51, -3.38, 173, 0.71),
    "CS(C)=O": (0.33, -19.09, -47.87, -4.51, -6.37, -2.60, 157, 0.53),
    "CCCCCCCCCCCC": (2.17, -2.33, 5.82, 1.77, -9.26, -6.24, 35, 0.30),
    "CCO": (-1.23, 0.32, -50.23, -11.60, -7.85, -7.38, 144, 0.53),
    "CCCCCCC": (4.62, -0.51, 0.25, 0.26, -9.07, -7.32, 162, 0.34),
    "CCCCCCCCCCCCCCCC": (1.61, -1.09, -1.95, -0.03, -9.32, -4.52, 127, 0.38),
    "CCCCCC": (4.27, 0.42, 2.37, 0.80, -9.61, -6.43, 124, 0.29),
    "CCCCCCCCC": (3.10, 1.06, 2.52, -5.78, -9.11, -5.20, 35, 0.28),
    "CCCCC": (6.88, -2.23, -13.56, -3.98, -8.80, -6.72, 24, 0.26),
    "Cc1ccccc1": (6.21, -13.64, -8.10, -3.51, -8.37, -5.66, 111, 0.36),
    "CC#N": (4.53, -20.50, -27.52, -6.75, -6.62, -3.24, 81, 0.51),
    "CCOC(C)=O": (4.39, -14.53, -29.06, -2.31, -7.79, -6.06, 82, 0.40),
    "CO": (-3.31, -0.38, -39.37, -17.68, -7.50, -6.78, 211, 0.57),
    "CC(=O)O": (2.05, -2.41, -33.37, -24.31, -8.87, -1.53, 92, 0.41),
    "Clc1ccccc1": (4.50, -9.70, -12.90, -5.20, -9.04, -5.29, 127, 0.31),
    "ClCCCl": (5.89, -18.67, -9.79, -6.67, -8.06, -2.39, 92, 0.34),
    "CCCCCCO": (-0.53, 2.05, -45.74, -11.45, -9.22, -4.98, 85, 0.44),
    "CC(C)CO": (4.63, 2.00, -53.97, -8.70, -8.61, -7.13, 98, 0.41),
    "CC(C)O": (-1.46, 3.85, -48.63, -8.75, -8.00, -7.79, 112, 0.48),
    "COCCO": (12.75, -30.69, -37.86, 0.12, -8.85, 1.58, 23, 0.30),
    "ClCCl": (4.78, -14.36, -2.39, -10.80, -7.76, -5.36, 108, 0.40),
    "Clc1ccccc1Cl": (4.46, -9.81, -8.69, -5.49, -9.14, -4.66, 91, 0.31),
    "CCCCCO": (3.98, 1.94, -53.08, -9.02, -9.17, -6.22, 92, 0.46),
    "CCCO": (-3.33, 5.87, -50.01, -9.41, -8.10, -8.65, 119, 0.55),
    "CCC(C)O": (1.52, 3.63, -50.69, -9.24, -8.35, -6.74, 89, 0.46),
    "C1CCOC1": (4.98, -17.08, -42.02, 3.04, -8.58, -5.70, 90, 0.39),
    "CC(C)(C)O": (4.74, 1.43, -57.56, -12.14, -8.73, -3.39, 83, 0.41),
    "CC(C)=O": (2.98, -16.72, -34.47, -4.40, -6.85, -5.88, 87, 0.46),
    "CCC(C)(C)O": (13.91, -9.32, -62.45, -2.70, -8.67, -7.31, 22, 0.36),
    "CCCC(C)O": (5.07, 1.27, -70.71, -5.28, -8.61, -6.55, 34, 0.30),
    "CN1CCCC1=O": (20.67, -24.40, -48.04, 5.51, -8.54, -3.45, 21, 0.62),
    "NC=O": (3.56, -6.93, -29.49, -23.07, -7.16, -5.30, 81, 0.41),
    "C1COCCO1": (5.40, -19.56, -34.75, -0.36, -7.72, -4.20, 118, 0.36),
    "CCCCC(CC)COC(=O)CCCCC(=O)OCC(CC)CCCC": (17.00, -39.35, -44.91, 45.28, -5.85, -12.84, 21, 0.44),
    "OCCO": (-4.82, -11.74, -44.28, -8.02, -6.23, -3.23, 25, 0.78),
    "CCCCCCCCCCCCCC": (6.52, -3.37, -4.28, -1.58, -9.12, -6.94, 22, 0.33),
    "CC1COC(=O)O1": (1.91, -16.09, -17.85, -11.51, -6.51, -4.22, 113, 0.46),
    "CC(C)CCCC(C)CCCC(C)CCCCC(C)CCCC(C)CCCC(C)C": (8.38, -10.53, 3.15, 7.87, -7.42, -8.39, 25, 0.18),
    "COC(=O)OC": (6.68, -17.44, -28.87, -2.99, -8.18, -3.11, 59, 0.42),
    "CCOC(=O)OCC": (6.62, -16.15, -25.49, -0.17, -8.75, -4.31, 80, 0.29),
}


def read() -> Iterator[Row]:
    yield Row("Water, Mintz", _equation(WATER, (9.91, 2.836, -32.01, -41.816, -6.354, -13.31), 373, 3.68, MINTZ))
    for smiles, (*coefficients, count, error) in _OF_CHUNG.items():
        solvent, rmse = PhaseEntry("", compound=CompoundEntry(smiles)), round(_RMSE_PER_MAE * error, 2)
        yield Row(smiles, _equation(solvent, tuple(coefficients), int(count), rmse, CHUNG))


def _equation(
    solvent: PhaseEntry, esablc: tuple[float, ...], count: int, rmse: float, reference: Publication
) -> SystemEntry:
    coefficients = dict(zip("esablc", esablc, strict=True))
    return SystemEntry(
        solvent, AIR, EquationType.GAS.value, coefficients, reference, n=count, rmse=rmse, is_enthalpy=True
    )


SOURCE = Source(
    "enthalpy_equations",
    f"{len(_OF_CHUNG) + 1} published equations for the enthalpy of solvation",
    "Chung et al. 2022, doi:10.1021/acs.jcim.1c01103, and Mintz et al. 2007, through the database of RMG.",
    "Published equations. RMG's database is under the MIT licence.",
    read,
)

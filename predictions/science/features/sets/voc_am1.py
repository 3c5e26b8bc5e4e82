"""The `voc` descriptors at AM1 geometries, as in Palomba et al. 2012.

Mor29u has a period of 0.22 Å, so it changes greatly with the 0.03 Å by which AM1 and a force field differ in C–H.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from rdkit import Chem

from predictions.science.features.sets import mopac, voc
from predictions.science.features.sets.conformers import Conformer


def am1_conformers(form: str) -> list[Conformer]:
    charge, found = Chem.GetFormalCharge(Chem.MolFromSmiles(form)), []
    for start in voc.force_field_conformers(form):
        with suppress(mopac.NoResult):
            output = mopac.run(f"AM1 CHARGE={charge} GNORM=1", start.elements, start.positions)
            found.append(Conformer(start.elements, output.positions, output.heat))
    return found


FEATURES = replace(
    voc.FEATURES,
    title="AMW, ALOGP, Pol, Se and 3D-MoRSE signals, at AM1 geometries (needs MOPAC)",
    compute=partial(voc.compute, geometries=am1_conformers),
    version=lambda: f"{voc.FEATURES.version()}, {mopac.release()}",
)

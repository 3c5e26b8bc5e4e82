"""One reproducible geometry for a structure."""

from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

SEED = 2012


def conformer(form: str, tries: int) -> Chem.Mol | None:
    """The lowest in energy of some seeded conformers, by MMFF94 or else UFF, with hydrogens. None if none embeds."""
    molecule = Chem.AddHs(Chem.MolFromSmiles(Chem.CanonSmiles(form)))
    options = rdDistGeom.ETKDGv3()
    options.randomSeed = SEED
    options.maxIterations = 50
    with rdBase.BlockLogs():
        if "." in form or not rdDistGeom.EmbedMultipleConfs(molecule, tries, options):
            return None
        if rdForceFieldHelpers.MMFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        elif rdForceFieldHelpers.UFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.UFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        else:
            return None
    # Mirror images tie, and rounding keeps the choice between them the same on every machine.
    energies = [round(energy, 2) for _, energy in results]
    return Chem.Mol(molecule, confId=molecule.GetConformers()[energies.index(min(energies))].GetId())

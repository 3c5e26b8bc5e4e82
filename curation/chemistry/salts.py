"""The neutral parent of a salt or an ion."""

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from curation.chemistry.parsing import StructureError


def _skeleton(mol: Chem.Mol) -> str:
    """The first block of the InChIKey, which is the same however many protons an acid has lost."""
    return Chem.MolToInchiKey(mol)[:14]


def _skeletons(smiles: str) -> set[str]:
    return {_skeleton(Chem.MolFromSmiles(one)) for one in smiles.split()}


_WATER = _skeletons("O [H+]")
_CATIONS = _skeletons("[Li+] [Na+] [K+] [Rb+] [Cs+] [Mg+2] [Ca+2] [Sr+2] [Ba+2] [NH4+]")
_MINERAL_ACIDS = _skeletons("F Cl Br I O[N+](=O)[O-] OS(=O)(=O)O OP(=O)(O)O O[Cl+3]([O-])([O-])[O-]")
# Mesylate, besylate, tosylate, acetate, oxalate, maleate or fumarate, succinate, tartrate, citrate.
_ORGANIC_ACIDS = _skeletons(
    "CS(=O)(=O)O OS(=O)(=O)c1ccccc1 Cc1ccc(cc1)S(=O)(=O)O CC(=O)O OC(=O)C(=O)O OC(=O)C=CC(=O)O OC(=O)CCC(=O)O "
    "OC(=O)C(O)C(O)C(=O)O OC(=O)CC(O)(CC(=O)O)C(=O)O"
)
_CARBON = Chem.MolFromSmarts("[#6]")
_BASE = Chem.MolFromSmarts("[$([NX3;!$(N[C,S,P]=[O,S]);!$(N~O)]),$([NX2]=C),nX2,$([#7+;!$(*~[O-])])]")
_ACID = Chem.MolFromSmarts("[$([O,S;H1]),$([#7;!H0]),$([#6H1,#6H2](C=O)C=O),$([-;!$(*~[+])])]")
IONIC_BOND = Chem.MolFromSmarts("[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba]~[#7,#8,#16,F,Cl,Br,I]")
_UNCHARGER = rdMolStandardize.Uncharger()


def ionise(mol: Chem.Mol) -> Chem.Mol:
    """The salt of a molecule drawn with a bond to its alkali or alkaline-earth metal."""
    salt = Chem.RWMol(mol)
    for pair in mol.GetSubstructMatches(IONIC_BOND):
        salt.RemoveBond(*pair)
        for atom, change in zip(map(salt.GetAtomWithIdx, pair), (1, -1), strict=True):
            atom.SetFormalCharge(atom.GetFormalCharge() + change)
    if Chem.SanitizeMol(salt, catchErrors=True):
        raise StructureError("Cannot tell how the metal is bound. Draw the salt as separate ions.")
    return salt.GetMol()


def neutral_parent(mol: Chem.Mol) -> Chem.Mol:
    """The one acid or base left when counter-ions and water of crystallisation are taken away."""
    parts = {_skeleton(part): part for part in map(_UNCHARGER.uncharge, Chem.GetMolFrags(mol, asMols=True))}
    parents = {key: part for key, part in parts.items() if key not in _WATER | _CATIONS | _MINERAL_ACIDS}
    if len(parents) > 1:
        parents = {key: part for key, part in parents.items() if key not in _ORGANIC_ACIDS} or parents
    if not any(part.HasSubstructMatch(_CARBON) for part in parents.values()):
        raise StructureError("An inorganic salt, ion or mixture is outside the models. Give a neutral compound.")
    if any(Chem.GetFormalCharge(part) for part in parents.values()):
        raise StructureError(
            "This has a permanent ion, or a metal ion that partdb cannot take away. The models are for neutral "
            "solutes; an ionic liquid can be a solvent."
        )
    parent, *others = parents.values()
    counter_ions = parts.keys() - parents.keys() - _WATER
    is_salt = (
        not others
        and (counter_ions or Chem.GetFormalCharge(mol))
        and (counter_ions <= _CATIONS or parent.HasSubstructMatch(_BASE))
        and (counter_ions.isdisjoint(_CATIONS) or parent.HasSubstructMatch(_ACID))
    )
    if not is_salt:
        raise StructureError("This is a mixture or a solvate, not one solute. Give each compound on its own.")
    return parent

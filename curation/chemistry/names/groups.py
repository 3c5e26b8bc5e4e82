"""The groups and families that chemists search for by name, as SMARTS."""

from curation.chemistry.names.spelling import name_key

_GROUPS = {
    "phthalate": "O=C([OX2])c1ccccc1C(=O)[OX2]",
    "terephthalate": "O=C([OX2])c1ccc(cc1)C(=O)[OX2]",
    "paraben": "[OX2H]c1ccc(cc1)C(=O)O[#6]",
    "benzoate": "O=C([OX2])c1ccccc1",
    "acetate": "[CH3]C(=O)[OX2]",
    "acrylate": "[CH2]=[CH]C(=O)[OX2]",
    "methacrylate": "[CH2]=C([CH3])C(=O)[OX2]",
    "triazine": "[$(n1cncnc1),$(n1ncncc1),$(n1nnccc1)]",
    "s-triazine": "n1cncnc1",
    "triazole": "[$(n1ncnc1),$(n1nncc1)]",
    "alcohol": "[CX4][OX2H]",
    "carboxylic acid": "[CX3;$(C[#6]),H1](=O)[OX2H]",
    "ester": "[#6][OX2][CX3;$(C[#6]),H1]=O",
    "lactone": "[#6]@[OX2]@[CX3;$(C[#6])]=O",
    "ether": "[#6;!$(C=O)][OX2][#6;!$(C=O)]",
    "epoxide": "C1OC1",
    "peroxide": "[OX2][OX2]",
    "aldehyde": "[CX3H1;$(C[#6])]=O",
    "ketone": "[#6][CX3](=O)[#6]",
    "carbonate": "[OX2]C(=O)[OX2]",
    "amine": "[NX3;$(N[#6]);!$(N[C,S,P]=[O,S,N]);!$(N~[O,N])]",
    "amide": "[NX3][CX3;$(C[#6]),H1]=O",
    "lactam": "[NX3]@[CX3;$(C[#6])]=O",
    "carbamate": "[NX3]C(=O)[OX2]",
    "nitrile": "[#6]C#N",
    "nitro": "[#6][N+](=O)[O-]",
    "nitrate": "[OX2][N+](=O)[O-]",
    "nitrosamine": "[NX3]N=O",
    "oxime": "C=N[OX2]",
    "azo": "[#6]N=N[#6]",
    "isocyanate": "N=C=O",
    "thiol": "[#6][SX2H]",
    "sulfide": "[#6][SX2][#6]",
    "sulfoxide": "[#6][SX3](~[OX1])[#6]",
    "sulfone": "[#6][SX4](=O)(=O)[#6]",
    "sulfonamide": "[#6][SX4](=O)(=O)[NX3]",
    "sulfonate": "[#6][SX4](=O)(=O)O",
    "sulfonic acid": "[#6][SX4](=O)(=O)[OX2H]",
    "sulfonylurea": "[SX4](=O)(=O)NC(=O)N",
    "phosphate": "O=P(O)(O)O",
    "organophosphate": "[O,S]=P([O,S][#6])([O,S])[O,S]",
    "phosphonate": "[#6]P(=O)(O)O",
    "siloxane": "[Si]O[Si]",
    "alkene": "[CX3]=[CX3]",
    "alkyne": "C#C",
    "phenyl": "[cH]1[cH][cH][cH][cH]c1-*",
    "trifluoromethyl": "C(F)(F)F",
    "perfluoroalkyl": "C(F)(F)C(F)(F)F",
    "PFAS": "[CX4;H0;!$(C[Cl,Br,I])](F)F",
    "PCB": "Cl[$(c1ccccc1-c1ccccc1),$(c1cccc(c1)-c1ccccc1),$(c1ccc(cc1)-c1ccccc1)]",
    "PBDE": "Br[$(c1ccccc1Oc1ccccc1),$(c1cccc(c1)Oc1ccccc1),$(c1ccc(cc1)Oc1ccccc1)]",
    "dioxin": "c1ccc2Oc3ccccc3Oc2c1",
    "bisphenol": "[OX2H]c1ccc(cc1)[C,S]c1ccc([OX2H])cc1",
    "barbiturate": "O=C1CC(=O)NC(=O)N1",
    "steroid": "[#6]1~[#6]~[#6]~[#6]2~[#6](~[#6]~1)~[#6]~[#6]~[#6]1~[#6]~2~[#6]~[#6]~[#6]2~[#6]~[#6]~[#6]~[#6]~1~2",
}
GROUPS = {name_key(name): smarts for name, smarts in _GROUPS.items()}


def group_named(name: str) -> str | None:
    """Return the SMARTS of a group, which may be named in the plural or with "group" after it."""
    key = name_key(name).removesuffix("group").removesuffix("ring")
    return GROUPS.get(key) or GROUPS.get(key.removesuffix("s"))

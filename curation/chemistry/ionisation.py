"""Groups that are mostly charged somewhere between pH 4 and 10. Every prediction is for the neutral form."""

from dataclasses import dataclass

from rdkit import Chem

_ELECTRON_POOR = "$(c[N+](=O)[O-]),$(cC#N),$(c[Cl,Br,I,F]),$(cC=O)"
_ACIDS = {
    "carboxylic acid": "[OH]C=O",
    "sulfur oxoacid": "[OH][SX4,SX3]=O",
    "phosphorus oxoacid": "[OH,SH]P=[O,S]",
    "phenol with an electron-withdrawing group": f"[OH;$(Oc:[{_ELECTRON_POOR}]),$(Oc:a:[{_ELECTRON_POOR}]),"
    f"$(Oc:a:a:[{_ELECTRON_POOR}])]",
    "acidic enol": "[OH][#6]=,:[#6][#6]=O",
    "thiophenol": "[SH]c",
    "tetrazole": "[nH;$(n1nnnc1),$(n1nncn1)]",
    "imide": "[NH](C=O)C=O",
    "acidic sulfonamide": "[NH;$(Na),$(NC=O),$(NSC(F)F)]S(=O)=O",
    "hydroxamic acid": "[OH][NH]C=O",
}
_BASES = {
    "aliphatic amine": "[NX3+0;!$(N[!#6]);!$(N[#6X3]);!$(NC#*)]",
    "amidine or guanidine": "[NX2;!$(N[!#6]);!$(NC=O);!$(NC#N)]=C[NX3;!$(N[!#6]);!$(NC=O);!$(NC#N)]",
    "imidazole": "[nX2;$(n1c[nX3]cc1);!$(n:c:[nX2]);!$(n:c:c=O);!$(n:c:n:c=O)]",
    "pyridine": "[nX2;$(n1ccccc1);!$(n:c[F,Cl,Br,I,O])]",
}
_PATTERNS = {name: Chem.MolFromSmarts(smarts) for name, smarts in (_ACIDS | _BASES).items()}


@dataclass(frozen=True)
class IonisableGroup:
    name: str
    is_acid: bool
    atoms: tuple[int, ...]
    """The atoms that lose or gain a proton, counted from 0 in the order of the SMILES."""


def ionisable_groups(form: str) -> list[IonisableGroup]:
    """The acidic and basic groups of a modelling form. This goes by the kind of group, and estimates no pKa."""
    mol = Chem.MolFromSmiles(form)
    return [
        IonisableGroup(name, name in _ACIDS, tuple(sorted({match[0] for match in matches})))
        for name, pattern in _PATTERNS.items()
        if (matches := mol.GetSubstructMatches(pattern))
    ]

"""The kinds of site that gain or lose a proton between about pKa −2 and 16.

The typical values and spreads are round figures for a site whose molecule is otherwise uncharged. A kind that is
ionised only far outside the pH scale, such as a plain alcohol, ether, ketone or amide, is left out.
"""

from dataclasses import dataclass
from enum import Enum

_ACCEPTOR = "[$([CX3]=O),$(C#N),$([SX4](=O)=O),$([N+](=O)[O-])]"
_KETONE = "[CX3;!$(C[#7,#8])](=O)"
_POOR = "[$(c[N+,C,S]=O),$(cC#N),$(c[F,Cl,Br,I]),$(cC(F)F),n]"
_AMINO = "[NX3+0;!$(N[C,S]=O)]"
_DEACTIVATING = "[F,Cl,Br,I,OX2,N+,SX3,SX4,$(C#N),$(C(F)F)]"


class Centre(Enum):
    """A broad class of atoms. It has a SMARTS that starts at the atom, and says whether the atom loses a proton."""

    HYDROXYL = "[OX2H]", True
    THIOL = "[SX2,SeX2;!H0]", True
    SULFONAMIDE_NH = "[NX3;!H0][SX4]", True
    NH = "[NX3;!H0][#6X3,#6X2,#7+]", True
    RING_NH = "[nH]", True
    FLANKED_CH = "[CX4;!H0]([C,S;!X4,#16]=,#[O,N])[C,S;!X4,#16]=,#[O,N]", True
    CH_AT_NITROGEN = "[C;!H0]~[N+,NX1]", True
    AMINE = "[NX3+0;!$(N[C,S,P]=[O,S,N])]", False
    IMINE = "[NX2+0]", False
    AZOLE = "[nX2+0;r5]", False
    AZINE = "[nX2+0;!r5]", False
    OXYGEN = "[OX1;-,$(O=c)]", False

    def __init__(self, smarts: str, is_acid: bool) -> None:
        self.smarts, self.is_acid = smarts, is_acid


@dataclass(frozen=True)
class SiteKind:
    name: str
    centre: Centre
    pka: float
    """The typical pKa. That of a base is its conjugate acid's."""
    spread: float
    """The standard deviation among compounds."""
    patterns: tuple[str, ...]
    """SMARTS that start at the site, any of which makes an atom of the centre this kind. With none, any atom is."""

    @property
    def is_acid(self) -> bool:
        return self.centre.is_acid


def _kinds(centre: Centre, *rows: tuple[str, float, float, str]) -> list[SiteKind]:
    return [SiteKind(name, centre, pka, spread, tuple(smarts.split())) for name, pka, spread, smarts in rows]


SITE_KINDS = (
    *_kinds(
        Centre.HYDROXYL,
        ("carboxylic acid", 3.9, 1.0, "[OH]C=O"),
        ("sulfonic or other strong acid", -2.5, 1.2, "[OH][$([SX4](=O)=O),$([N+]=O),$([Cl;X3,X4])]"),
        ("phosphorus oxoacid", 2.0, 1.0, "[OH]P"),
        ("sulfinic, arsonic or like acid", 3.5, 1.5, "[OH][S,Se,As,Te,$([NX2]=O)]"),
        ("boronic acid", 8.6, 1.2, "[OH]B"),
        ("hydroxamic acid", 8.7, 1.2, "[OH][$(NC=O),n]"),
        ("oxime", 10.2, 1.8, "[OH][NX2]"),
        ("acidic enol", 5.0, 2.2, "[OH]C=C[C,S]=O [OH]c:c:c=O [OH][c;r7]"),
        ("enol", 9.0, 2.2, "[OH]C=[C,N]"),
        ("hydroxyazole", 7.0, 2.2, "[OH][c;r5]"),
        ("dinitrophenol or polyhalophenol", 4.8, 1.6,
         "[OH]c1c([N+,F,Cl,Br,I])cc([N+,F,Cl,Br,I,$(C#N)])cc1[N+,F,Cl,Br,I] "
         "[OH]c1c([N+])cc([N+])cc1 [OH]c1c([N+])cccc1[N+]"),
        ("phenol with an electron-withdrawing group", 8.2, 1.4,
         f"[OH;$(Oc:{_POOR}),$(Oc:a:{_POOR}),$(Oc:a:a:{_POOR})]"),
        ("phenol", 10.0, 0.8, "[OH]c"),
        ("halogenated alcohol", 11.5, 1.8, "[OH]CC([F,Cl])[F,Cl]"),
        ("hemiacetal or hydroperoxide", 12.4, 1.0, "[OH]O [OH][CX4][OX2]"),
    ),
    *_kinds(
        Centre.THIOL,
        ("thioacid", 2.8, 1.5, "[#16,#34;!H0][C,P]=[O,S]"),
        ("thiophenol", 6.0, 1.5, "[#16,#34;!H0][#6X3]"),
        ("thiol", 9.6, 1.2, ""),
    ),
    *_kinds(
        Centre.SULFONAMIDE_NH,
        ("acyl sulfonamide", 4.5, 1.6, "[N;!H0](S)[C,S]=O"),
        ("acidic sulfonamide", 7.8, 1.7, "[N;!H0](S)a [N;!H0]SC(F)F"),
        ("sulfonamide", 10.3, 1.2, ""),
    ),
    *_kinds(
        Centre.NH,
        ("imide", 8.8, 1.7, "[NH](C=[O,S])C=[O,S]"),
        ("nitro- or cyanoguanidine", 12.5, 1.5, "[N;!H0]([$([N+]=O),$(C#N)])C(~N)~N"),
        ("nitramine or cyanamide", 7.0, 2.8, "[N;!H0][N+,CX2]~[O,NX1]"),
        ("thioamide or thiourea", 12.0, 1.8, "[N;!H0]C=S"),
        ("amide with an electron-withdrawing group", 11.8, 2.0,
         "[NH](C=O)[c,C]=,:[#7] [NH]([#7,#8])C=O [NH](c)C(=O)C([F,Cl])[F,Cl]"),
        ("hydrazone or enamine with two acceptors", 7.0, 2.2, "[N;!H0][N,C]=C(C#N)[C,S,N]=,#[O,N] [NH](c)N=C(C=O)C=O"),
        ("aryl lactam", 12.3, 1.4, "[NH;R](c)C=O"),
        ("anilide", 14.0, 1.5, "[NH](c)C=O"),
        ("dinitroaniline or heteroaryl aniline", 14.0, 2.0, "[N;!H0]c1c([N+])cc([N+])cc1 [NH](c)c:n"),
    ),
    *_kinds(
        Centre.RING_NH,
        ("tetrazole", 4.4, 1.2, "[nH;$(n1nnnc1),$(n1nncn1)]"),
        ("azolone or cyclic thioamide", 7.8, 2.0, "[nH]c=S [nH]c(=O)[o,s] [nH;r5][o,s,n]c=O [nH]([o,s])c=O"),
        ("uracil or like imide", 9.2, 1.3, "[nH]c(=O)nc=O [nH](c=O)c=O"),
        ("pyridone or like lactam", 10.3, 1.8, "[nH;!r5] [nH]c=O"),
        ("triazole or purine NH", 9.2, 1.8,
         "[nH;$(n1nncc1),$(n1nccn1),$(n1ncnc1),$(n1cnnc1),$(n1cncc1[nX2,nX3]),$(n1cnc(n)c1)]"),
        ("imidazole or pyrazole NH", 12.8, 1.8, "[nH]n [nH]c[nX2]"),
        ("pyrrole or indole NH", 15.0, 2.0, ""),
    ),
    *_kinds(
        Centre.FLANKED_CH,
        ("cyclic or triply activated carbon acid", 5.5, 2.5,
         f"[CX4;!H0;R](@C=O)@C=O [CX4H]({_ACCEPTOR})({_ACCEPTOR}){_ACCEPTOR}"),
        ("1,3-diketone or like carbon acid", 9.8, 2.0, f"[CX4;!H0]({_KETONE}){_ACCEPTOR}"),
        ("malonate or like carbon acid", 12.8, 2.0, f"[CX4;!H0;!$(CC(=O)[OH])]({_ACCEPTOR}){_ACCEPTOR}"),
    ),
    *_kinds(
        Centre.CH_AT_NITROGEN,
        ("nitroalkane", 7.5, 2.5, "[CX4;!H0][N+]=O"),
        ("hydrogen cyanide", 9.2, 0.5, "[CH]#N"),
    ),
    *_kinds(
        Centre.AMINE,
        ("amine with an electron-withdrawing group", 5.3, 1.6, "[NX3;!$(N[!C,!X4])]C[$(C(F)F),$(C#N)]"),
        ("aliphatic amine", 9.2, 1.3, "[NX3;!$(N[!C,!X4])]"),
        ("weakly basic aniline", 0.6, 1.8,
         "[NX3;!$(N[!#6]);!$(Nc:n);!$(Nc:a:a:n);$(N(c)c),$(Nc:c[N+]),$(Nc:c:c:c[N+])]"),
        ("aniline", 3.8, 1.4, "[NX3;!$(N[!#6]);!$(Nc:n);!$(Nc:a:a:[n;r6])]c"),
        ("hydrazide", 2.8, 1.2, "[NX3;!$(N[#6X3])][$(N[C,S]=[O,S,N]),n]"),
        ("hydrazine", 6.3, 1.6, "[NX3;!$(N[#6X3])][NX3+0]"),
        ("hydroxylamine", 4.6, 1.3, "[NX3][OX2]"),
        ("enamine", 7.5, 2.5, "[NX3;!$(N[!#6])]C=[C;!$(C-[!C,!X4])]"),
    ),
    *_kinds(
        Centre.IMINE,
        ("cyano-, nitro- or sulfonylamidine", 0.0, 2.0,
         "[NX2;$(N[S,N+]),$(NC#N),$(N=CN[S,N+]),$(N=CNC#N)]=[#6]~[#7X3]"),
        ("acylamidine or amidoxime", 5.5, 2.5, "[NX2;$(NC=O),$(N=CNC=O),$(NO),$(N=CNO)]=[#6]~[#7X3]"),
        ("inner nitrogen of a biguanide", 5.0, 2.5, "[NX2](C(=[NX2])N)=C(N)N"),
        ("amidine or guanidine", 10.2, 2.2, "[NX2]=[#6]~[#7X3] [NX2]=c"),
        ("oxime or hydrazone nitrogen", 0.5, 2.0, "[NX2](=C)[#7,#8,#16]"),
        ("imine", 5.0, 2.6, "[NX2]=[CX3]"),
        ("azo compound", -1.0, 2.2, "[NX2](c)=[NX2]"),
    ),
    *_kinds(
        Centre.AZOLE,
        ("purine or nitroimidazole", 1.8, 1.6, "n1c[nX3]c([n,N+])c1 n1c[nX3]cc1[n,N+] n1c([N+])[nX3]cc1"),
        ("imidazole", 5.9, 1.5, "[nX2]1c[nX3]cc1"),
        ("pyrazole", 2.0, 1.4, "[nX2]1[nX3]ccc1"),
        ("aminothiazole or aminooxazole", 4.3, 1.4, f"[nX2]1c({_AMINO})[o,s]cc1"),
        ("thiazole or oxazole", 1.6, 1.5, "[nX2]1c[o,s]cc1"),
        ("triazole or aminodiazole", 1.8, 1.7, f"[nX2]1c[nX3]nc1 [nX2]1c[nX3]cn1 [nX2]1cn[nX3]c1 [nX2]c{_AMINO}"),
        ("anhydro base or porphyrin", 5.0, 2.8,
         "[nX2;!$(n[n,o,s])]c[nX3;!r5] [nX2;!$(n[n,o,s])]c:c:c[nX3;!r5] [nX2]1cccc1"),
        ("weakly basic azole", -1.5, 1.8, ""),
    ),
    *_kinds(
        Centre.AZINE,
        ("azinone", 1.5, 2.2, "nc=[O,S] nac=[O,S] naac=[O,S]"),
        ("azine with an electron-withdrawing group", 1.0, 2.0, f"[nX2]c{_DEACTIVATING}"),
        ("2- or 4-aminopyridine", 6.8, 1.7, f"[nX2]1c({_AMINO})cccc1 [nX2]1ccc({_AMINO})cc1"),
        ("pyridine", 4.5, 1.4, "[nX2]1ccccc1"),
        ("diaminopyrimidine or aminoquinazoline", 5.8, 1.6,
         f"[nX2]1c({_AMINO})nc({_AMINO})cc1 [nX2]1cnc({_AMINO})c2ccccc12"),
        ("aminodiazine or aminotriazine", 3.3, 1.7, f"[nX2]c{_AMINO} [nX2]aac{_AMINO}"),
        ("diazine or triazine", 1.3, 1.7, ""),
    ),
    *_kinds(
        Centre.OXYGEN,
        ("amine oxide", 4.5, 0.8, "[O-][NX4+]"),
        ("azine N-oxide", 0.6, 1.5, "[O-][n+]"),
        ("pyridone oxygen", -0.5, 2.2, "O=c[nX3] O=cc:c[nX3]"),
        ("carboxylate of an inner salt", 2.5, 1.2, "[O-]C=O"),
    ),
)  # fmt: skip
"""An atom of a centre is of the first kind that it matches. Stored models hold positions in this table."""

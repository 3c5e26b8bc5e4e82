"""Every chloro and bromo congener of six parents: the 1,436 structures of Puzyn et al. 2011."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

from rdkit import Chem

PARENTS = {
    "c1ccccc1": ("CBz", "BBz"),
    "c1ccc(-c2ccccc2)cc1": ("PCB", "PBB"),
    "c1ccc(Oc2ccccc2)cc1": ("PCDE", "PBDE"),
    "c1ccc2c(c1)oc1ccccc12": ("PCDF", "PBDF"),
    "c1ccc2c(c1)Oc1ccccc1O2": ("PCDD", "PBDD"),
    "c1ccc2ccccc2c1": ("PCN", "PBN"),
}
"""Each parent's chlorinated and brominated family."""

HALOGENS = ("Cl", "Br")
PARENT = "parent"


@dataclass(frozen=True)
class Congener:
    form: str
    family: str
    parent: str
    halogens: int


def substituted(parent: str, element: str) -> dict[str, int]:
    """Each distinct way to replace aromatic hydrogens by one element, with the number replaced."""
    skeleton = Chem.MolFromSmiles(parent)
    sites = [site for (site,) in skeleton.GetSubstructMatches(Chem.MolFromSmarts("[cH]"))]
    found = {}
    for count in range(1, len(sites) + 1):
        for chosen in combinations(sites, count):
            molecule = Chem.RWMol(skeleton)
            for site in chosen:
                molecule.AddBond(site, molecule.AddAtom(Chem.Atom(element)), Chem.BondType.SINGLE)
            Chem.SanitizeMol(molecule)
            found[Chem.MolToSmiles(molecule)] = count
    return found


@cache
def congeners() -> tuple[Congener, ...]:
    """The 1,430 members of the twelve families, and their six parents."""
    found = []
    for smiles, families in PARENTS.items():
        parent = Chem.CanonSmiles(smiles)
        found.append(Congener(parent, PARENT, parent, 0))
        for element, family in zip(HALOGENS, families, strict=True):
            found += [Congener(form, family, parent, count) for form, count in substituted(parent, element).items()]
    return tuple(found)


def family_of(form: str) -> str | None:
    """The family of a modelling form, such as PCB; PARENT for a parent; None for anything else."""
    return _families().get(form)


@cache
def _families() -> dict[str, str]:
    return {congener.form: congener.family for congener in congeners()}

"""How two structures differ."""

from collections.abc import Callable

from rdkit import Chem
from rdkit.Chem import rdChemReactions, rdFMCS
from rdkit.Chem.MolStandardize import rdMolStandardize
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from curation.chemistry.inchikeys import Difference, skeleton
from curation.chemistry.structures import Structure

_OPEN_HEMIACETAL = rdChemReactions.ReactionFromSmarts("[OH:1][CX4:2]-@[OX2:3]>>([OH0:1]=[C:2].[OH:3])")


def compare(first: Structure, second: Structure) -> Difference:
    if first.inchikey == second.inchikey:
        return Difference.NONE
    if skeleton(first.inchikey) == skeleton(second.inchikey):
        either_is_flat = adds_stereo(first.smiles, second.smiles) or adds_stereo(second.smiles, first.smiles)
        return Difference.FLAT if either_is_flat else Difference.STEREO
    if first.form != second.form and not _are_tautomers(_opened(first.form), _opened(second.form)):
        return Difference.CONNECTIVITY
    if first.is_salt and second.is_salt and _elements(first.smiles) == _elements(second.smiles):
        return Difference.TAUTOMER  # They differ in where a proton sits, or in how many counter-ions are drawn.
    return Difference.SALT if first.is_salt or second.is_salt else Difference.TAUTOMER


def adds_stereo(flat: str, full: str) -> bool:
    """Whether `full` is `flat` with more of its stereo given. Both are spellings of one skeleton."""
    vague, definite = (Chem.MolToInchi(Chem.MolFromSmiles(smiles)) for smiles in (flat, full))
    if vague == definite or vague.partition("/i")[2].partition("/")[0] != definite.partition("/i")[2].partition("/")[0]:
        return False
    return Chem.MolFromInchi(definite).HasSubstructMatch(Chem.MolFromInchi(vague), useChirality=True)


def _elements(smiles: str) -> set[int]:
    return {atom.GetAtomicNum() for atom in Chem.MolFromSmiles(smiles).GetAtoms()} - {1}


def _opened(form: str) -> str:
    """Return a sugar or another cyclic hemiacetal as its open chain, with which it is in equilibrium."""
    if not (products := _OPEN_HEMIACETAL.RunReactants([Chem.MolFromSmiles(form)])):
        return form
    Chem.SanitizeMol(opened := products[0][0])
    return Chem.MolToSmiles(opened)


def _are_tautomers(first: str, second: str) -> bool:
    if first == second:
        return True
    mols = Chem.MolFromSmiles(first), Chem.MolFromSmiles(second)

    def alike(counts_hydrogens: Callable[[Chem.Atom], bool]) -> bool:
        return _frame(mols[0], counts_hydrogens) == _frame(mols[1], counts_hydrogens)

    if CalcMolFormula(mols[0]) != CalcMolFormula(mols[1]) or not alike(lambda atom: False):
        return False
    # A hydrogen that moves only between carbons makes an isomer, such as α- and β-ionone, and no tautomer.
    if alike(lambda atom: atom.GetSymbol() != "C"):
        return False
    if alike(lambda atom: atom.GetSymbol() == "C"):
        return True
    # Between carbon and another atom it may be either: acetone and its enol, or propanal and allyl alcohol.
    enumerator = rdMolStandardize.TautomerEnumerator()
    return len({Chem.MolToSmiles(enumerator.Canonicalize(mol)) for mol in mols}) == 1


def _frame(mol: Chem.Mol, counts_hydrogens: Callable[[Chem.Atom], bool]) -> str:
    """The heavy atoms and what is bonded to what, without bond orders."""
    frame = Chem.RWMol()
    for atom in mol.GetAtoms():
        bare = Chem.Atom(atom.GetAtomicNum())
        # The isotope serves as a label that the canonical SMILES keeps.
        bare.SetIsotope(atom.GetTotalNumHs() if counts_hydrogens(atom) else 0)
        frame.AddAtom(bare)
    for bond in mol.GetBonds():
        frame.AddBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), Chem.BondType.SINGLE)
    return Chem.MolToSmiles(frame)


def leaves_stereo_open(smiles: str) -> bool:
    """Whether the drawing could stand for more than one stereoisomer."""
    elements = Chem.FindPotentialStereo(Chem.MolFromSmiles(smiles))
    return any(element.specified != Chem.StereoSpecified.Specified for element in elements)


def differing_atoms(first: str, second: str) -> tuple[list[int], list[int]]:
    """For each SMILES, the atoms outside the largest part that they share, or inside it but bound otherwise."""
    mols = [Chem.MolFromSmiles(first), Chem.MolFromSmiles(second)]
    shared = rdFMCS.FindMCS(mols, timeout=1, ringMatchesRingOnly=True, bondCompare=rdFMCS.BondCompare.CompareAny)
    core = Chem.MolFromSmarts(shared.smartsString)
    states = [[_state(atom) for atom in mol.GetAtoms()] for mol in mols]
    anchor = mols[0].GetSubstructMatch(core)
    alike = max(
        (
            [(one, other) for one, other in zip(anchor, match, strict=True) if states[0][one] == states[1][other]]
            for match in mols[1].GetSubstructMatches(core, uniquify=False, maxMatches=200)
        ),
        key=len,
        default=[],
    )
    ours, theirs = (sorted(set(range(len(states[side]))) - {pair[side] for pair in alike}) for side in (0, 1))
    return ours, theirs


def _state(atom: Chem.Atom) -> tuple[object, ...]:
    bonds = sorted(int(bond.GetStereo()) for bond in atom.GetBonds())
    return (
        atom.GetTotalNumHs(),
        atom.GetFormalCharge(),
        atom.GetIsotope(),
        atom.GetPropsAsDict(True, True).get("_CIPCode"),
        bonds,
    )

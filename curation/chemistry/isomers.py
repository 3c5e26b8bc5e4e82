"""Which drawings are one compound for partitioning. Mirror images are, and diastereomers are not."""

import re
from functools import lru_cache

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from curation.chemistry.comparison import adds_stereo, compare
from curation.chemistry.inchikeys import Difference, skeleton
from curation.chemistry.names.spelling import name_key, stereo_prefixes
from curation.chemistry.structures import Structure

_CACHED = 50_000


@lru_cache(maxsize=_CACHED)
def _stereo(smiles: str) -> tuple[int, bool, bool]:
    """Return the number of independent carbon centres, whether any is left open, and whether a C=C bond is.

    The bridgeheads of a ring system fix one another, and count as one. Nitrogen and its double bonds invert too easily
    to make compounds of their own.
    """
    mol, bridgeheads = Chem.MolFromSmiles(smiles), list[int]()
    centres, left_open, open_bond = set(), set(), False
    for element in Chem.FindPotentialStereo(mol):
        is_open = element.specified != Chem.StereoSpecified.Specified
        if element.type == Chem.StereoType.Bond_Double:
            bond = mol.GetBondWithIdx(element.centeredOn)
            open_bond |= is_open and bond.GetBeginAtom().GetAtomicNum() == bond.GetEndAtom().GetAtomicNum() == 6
        elif (
            element.type == Chem.StereoType.Atom_Tetrahedral
            and mol.GetAtomWithIdx(element.centeredOn).GetSymbol() == "C"
        ):
            centres.add(element.centeredOn)
            left_open |= {element.centeredOn} if is_open else set()
    if len(centres) > 1:
        rdMolDescriptors.CalcNumBridgeheadAtoms(mol, bridgeheads)
    is_bridge_given = not (centres - left_open).isdisjoint(bridgeheads)
    open_centre = bool(left_open.difference(bridgeheads) if is_bridge_given else left_open)
    return len(centres.difference(bridgeheads)) + (not centres.isdisjoint(bridgeheads)), open_centre, open_bond


def hides_diastereomers(smiles: str) -> bool:
    """Return whether the drawing stands for isomers that differ in their properties, such as cis and trans."""
    centres, open_centre, open_bond = _stereo(smiles)
    return open_bond or (open_centre and centres > 1)


@lru_cache(maxsize=_CACHED)
def isomer_key(smiles: str) -> str:
    """Return what a structure shares with its mirror image and its racemate, and with no diastereomer."""
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    return re.sub("/[ms][^/]*" if _stereo(smiles)[0] > 1 else "/[tms][^/]*", "", inchi)


def is_same_isomer(first: Structure, second: Structure) -> bool:
    """Return whether the two differ at most as mirror images, or in that one does not say which it is."""
    if first.inchikey == second.inchikey:
        return True
    return skeleton(first.inchikey) == skeleton(second.inchikey) and isomer_key(first.smiles) == isomer_key(
        second.smiles
    )


@lru_cache(maxsize=_CACHED)
def says_more(full: str, vague: str) -> bool:
    """Return whether the first SMILES, or its mirror image, is the second with more of its stereo given."""
    mirrored = re.sub("@@?", lambda mark: "@" if mark[0] == "@@" else "@@", full)
    return adds_stereo(vague, full) or (mirrored != full and adds_stereo(vague, mirrored))


def could_be_one(first: Structure, second: Structure) -> bool:
    """Return whether the two are the same isomer, or one leaves open some stereo that the other gives."""
    if skeleton(first.inchikey) != skeleton(second.inchikey):
        return False
    return (
        is_same_isomer(first, second)
        or says_more(first.smiles, second.smiles)
        or says_more(second.smiles, first.smiles)
    )


def contradict(first: Structure, second: Structure) -> bool:
    """Return whether the two cannot stand for one substance. A salt can for its parent, and a tautomer for another."""
    difference = compare(first, second)
    if difference is Difference.STEREO:
        are_definite = not (hides_diastereomers(first.smiles) or hides_diastereomers(second.smiles))
        unlabelled = (isomer_key(each.smiles).partition("/i")[0] for each in (first, second))
        return are_definite and len(set(unlabelled)) > 1
    return difference is Difference.CONNECTIVITY


def are_named_apart(first: Structure, second: Structure) -> bool:
    """Return whether names and CAS numbers tell two diastereomers apart, even if their drawings do not.

    Sources draw cis- and trans-chlordane alike, and α- and β-endosulfan as mirror images. A general name, such as
    chlordane, is not apart from its isomers.
    """
    if not all((first.cas, second.cas, first.name, second.name)) or first.cas == second.cas:
        return False
    if skeleton(first.inchikey) != skeleton(second.inchikey):
        return False
    one, other = stereo_prefixes(first.name), stereo_prefixes(second.name)
    if not (hides_diastereomers(first.smiles) or hides_diastereomers(second.smiles)):
        return _stereo(first.smiles)[0] > 1 and {*one, *other} == {"alpha", "beta"} and len(one) == len(other) == 1
    if one or other:
        return bool(one and other) and one != other
    shorter, longer = sorted((name_key(first.name), name_key(second.name)), key=len)
    return shorter not in longer

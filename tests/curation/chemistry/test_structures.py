import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from curation.chemistry.identifiers import identify
from curation.chemistry.parsing import MAX_ATOMS, MAX_LINE
from curation.chemistry.structures import StructureError, standardise, standardise_ion

SAME = {
    "five-valent nitro": ("CN(=O)=O", "C[N+](=O)[O-]"),
    "N-oxide": ("O=n1ccccc1", "[O-][n+]1ccccc1"),
    "sulfoxide": ("CS(C)=O", "C[S+](C)[O-]"),
    "isocyanide": ("CN=[C]", "C[N+]#[C-]"),
    "lactam": ("OC1=NCCCCC1", "O=C1NCCCCC1"),
    "amide": ("CC(O)=Nc1ccc(O)cc1", "CC(=O)Nc1ccc(O)cc1"),
    "pyridone": ("Oc1ccccn1", "O=c1cccc[nH]1"),
    "imidazole": ("Cc1c[nH]cn1", "Cc1cnc[nH]1"),
    "Kekulé form": ("CC1=C(C)C=CC=C1", "Cc1ccccc1C"),
    "explicit hydrogens": ("[H]OC([H])([H])C([H])([H])[H]", "OCC"),
    "zwitterion": ("C[C@H]([NH3+])C(=O)[O-]", "C[C@H](N)C(=O)O"),
    "InChI": ("InChI=1S/C6H6/c1-2-4-6-5-3-1/h1-6H", "c1ccccc1"),
    "CAS number": ("71-43-2", "c1ccccc1"),
    "padded CAS number": ("000071-43-2", "c1ccccc1"),
    "name": ("Benzene", "c1ccccc1"),
    "SMILES before formula": ("CO", "OC"),
    "nitrous oxide": ("O=N#N", "N#[N+][O-]"),
    "ozone": ("O=[O]=O", "[O-][O+]=O"),
    "carbon monoxide": ("[C]=O", "[C-]#[O+]"),
    "oxygen": ("[O][O]", "O=O"),
    "shifted double bonds": ("CC1=C(C)C=CC=CC=C1", "CC1=CC=CC=CC=C1C"),
    "atom maps": ("[CH3:1][OH:2]", "OC"),
    "bonded sodium": ("CC(=O)O[Na]", "CC(=O)[O-].[Na+]"),
}
REFUSED = {
    "CC Cl": "has a space",
    "c1cccn1": r"\[nH\]",
    "CN(C)(C)C": r"Atom 2 \(N\).*charge",
    "CC(=O)ONa": r"CC\(=O\)O\[Na\]",
    "C[N+](C)(C)C.[Cl-]": "permanent ion",
    "CCO.CCCCCC": "mixture",
    "C*": "wildcard",
    "[CH3]": "radical",
    "71-43-3": "check digit",
    "1975-05-08": "Try 75-05-8",
    "5/8/1975": "75-05-8",
    "PCB": "ambiguous",
    "PCP": "ambiguous",
    "BBP": "ambiguous",
    "NP": "ambiguous",
    "CCO.O": "mixture",
    "CCO.CCO": "mixture",
    "CCCCCC.Cl": "mixture",
    "[Na+].[Cl-]": "inorganic",
    "CC(C": "bracket",
    "InChI=1S/C6H6/c1-2-4": "InChI",
    "InChI=1S/2CH3.Hg/h2*1H3;": "metal",
    " ": "No structure",
    "C" * (MAX_ATOMS + 1): f"limit is {MAX_ATOMS}",
    "C" * (MAX_LINE + 1): "characters",
}
VARIED = [
    *("Nc1nc2[nH]cnc2c(=O)[nH]1", "Nc1ncnc2[nH]cnc12", "O=c1[nH]c(=O)c2[nH]c(=O)[nH]c2[nH]1", "CN(C)C(=N)N=C(N)N"),
    *("Cc1cc(NS(=O)(=O)c2ccc(N)cc2)no1", "CCC1(c2ccccc2)C(=O)NC(=O)NC1=O", "S=c1[nH]c2ccccc2s1", "CC(N)=S", "CC(=O)S"),
    *("c1ccc2[nH]nnc2c1", "Cc1nn[nH]n1", "O=c1cc[nH]cc1", "Oc1cccccc1=O", "CC(=O)NO", "CNC(=O)Oc1ccccc1", "CP(=S)(O)O"),
    *("C[C@H](NC(=O)CN)C(=O)O", "C/C=C/C(=O)NC", "[2H]OC", "C[N+](C)(C)CC(=O)[O-]", "CCN=[N+]=[N-]", "CO[N+](=O)[O-]"),
    *("CCN.Cl", "[K+].[O-]c1ccccn1", "c1ccc2c(c1)-c1ccccc1-2", "CC1=CC2=CC=CC2=C1", "NC(=O)c1ccc[nH]c1=O", "C[SiH2]C"),
]


@pytest.mark.parametrize(("one", "other"), SAME.values(), ids=SAME)
def test_two_spellings_are_one_compound(one, other):
    first, second = identify(one), identify(other)
    assert (first.inchikey, first.smiles, first.form) == (second.inchikey, second.smiles, second.form)


@pytest.mark.parametrize(("text", "message"), REFUSED.items(), ids=[text[:20] for text in REFUSED])
def test_a_refusal_gives_its_cause(text, message):
    with pytest.raises(StructureError, match=message):
        identify(text)


@pytest.mark.parametrize(
    "smiles",
    ["O", "C[Si](C)(C)O[Si](C)(C)C", "[N]=O", "[He]", "[Hg]", "[H][H]", "C[Hg]C", "CC1(C)CCCC(C)(C)N1[O]", "C[PH2]"],
)
def test_a_stable_compound_is_kept_whole_and_reads_back(smiles):
    structure = standardise(smiles)
    assert Chem.MolToInchi(Chem.MolFromSmiles(structure.form)) == Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    assert standardise(structure.smiles) == structure


@pytest.mark.parametrize(
    ("drawn", "usual"),
    [
        ("OC1=NCCCCC1", "O=C1NCCCCC1"),
        ("Oc1ccncc1", "O=c1cc[nH]cc1"),
        ("N=c1cccc[nH]1", "Nc1ccccn1"),
        ("N=C(S)N", "NC(N)=S"),
        ("Oc1ccnc(O)n1", "O=c1cc[nH]c(=O)[nH]1"),
        ("c1c[nH]c2nccc-2c1", "c1cnc2[nH]ccc2c1"),
        ("CS(=O)(O)=N", "CS(N)(=O)=O"),
    ],
)
def test_the_usual_tautomer_is_modelled(drawn, usual):
    assert standardise(drawn).form == Chem.CanonSmiles(usual)


def test_an_enol_is_not_its_ketone():
    enol, ketone = standardise("C=C(C)O"), standardise("CC(C)=O")
    assert enol.inchikey != ketone.inchikey
    assert enol.form != ketone.form


@pytest.mark.parametrize(
    ("one", "other"), [("C/C=C/C", r"C/C=C\C"), ("[2H]c1c([2H])c([2H])c([2H])c([2H])c1[2H]", "c1ccccc1")]
)
def test_stereo_and_isotopes_make_two_records_of_one_form(one, other):
    first, second = standardise(one), standardise(other)
    assert first.inchikey != second.inchikey
    assert first.form == second.form
    assert any("ignore" in note for note in first.notes) == ("2H" in one)


def test_a_zwitterion_keeps_its_stereo_and_says_what_is_modelled():
    alanine = standardise("C[C@H]([NH3+])C(=O)[O-]")
    assert (alanine.smiles, alanine.form, alanine.is_salt) == ("C[C@H](N)C(=O)O", "CC(N)C(=O)O", False)
    assert "neutral form" in alanine.notes[0]


@pytest.mark.parametrize(
    ("salt", "parent"),
    [
        ("[Na+].[O-]C(=O)c1ccccc1", "OC(=O)c1ccccc1"),
        ("CC(=O)[O-].CC(=O)[O-].[Ca+2].O", "CC(=O)O"),
        ("CC[NH3+].[Cl-]", "CCN"),
        ("CCN.[H+].[Cl-]", "CCN"),
        ("CN(C)Cc1ccccc1.CS(=O)(=O)O", "CN(C)Cc1ccccc1"),
        ("CC(=O)[O-]", "CC(=O)O"),
    ],
)
def test_a_salt_is_its_own_record_modelled_as_its_parent(salt, parent):
    structure = standardise(salt)
    assert structure.is_salt
    assert structure.inchikey != standardise(parent).inchikey
    assert structure.form == standardise(parent).form
    assert "neutral form" in structure.notes[0]


@pytest.mark.parametrize("smiles", VARIED)
def test_atom_order_and_spelling_change_neither_identity_nor_form(smiles):
    expected, mol, rng = standardise(smiles), Chem.MolFromSmiles(smiles), random.Random(smiles)
    drawings = [mol, *rdMolStandardize.TautomerEnumerator().Enumerate(mol)]
    spellings = [Chem.MolToInchi(mol), Chem.MolToMolBlock(mol).strip(), Chem.MolToV3KMolBlock(mol)]
    for drawing in (each for each in drawings if Chem.MolToInchiKey(each) == expected.inchikey):
        shuffled = Chem.RenumberAtoms(drawing, rng.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms()))
        spellings.append(Chem.MolToSmiles(shuffled, canonical=False, kekuleSmiles=rng.random() < 0.5))
        spellings.append(Chem.MolToSmiles(Chem.AddHs(shuffled), canonical=False))
    assert len(spellings) > 3
    assert {(each.inchikey, each.form) for each in map(standardise, spellings)} == {(expected.inchikey, expected.form)}


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"CCCCNNOOSPcn1()=#./*é\0", "Cl", "[nH]", "[O-]", "[N+]", "[Na]", "[C]", "[H]"]), max_size=9
    )
)
def test_any_text_is_refused_or_keeps_its_formula_and_reads_back(tokens):
    try:
        structure = standardise("".join(tokens))
    except StructureError:
        return
    again = standardise(structure.smiles)
    assert (again.inchikey, again.form) == (structure.inchikey, structure.form)
    formulas = {CalcMolFormula(Chem.MolFromSmiles(each)) for each in (structure.smiles, structure.form)}
    assert structure.is_salt or len(formulas) == 1


def test_every_structure_of_browns_is_stored_whatever_its_atom_order(sources):
    solutes = pd.read_excel(next((sources / "brown2022").glob("*.xlsx")), "solutes", engine="calamine")
    structures = [standardise(smiles) for smiles in solutes.smiles]
    assert len(structures) == 5007
    assert not any(structure.is_salt for structure in structures)
    for structure in random.Random(1).sample(structures, 500):
        (shuffled,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(structure.smiles), 1, 1, allHsExplicit=True)
        assert standardise(shuffled) == structure


def test_an_ion_is_the_same_wherever_its_charge_is_drawn():
    assert standardise_ion("CCn1cc[n+](C)c1") == standardise_ion("CC[n+]1ccn(C)c1")
    assert standardise_ion("N#C[N-]C#N") == standardise_ion("N#CN=C=[N-]")
    assert standardise_ion("F[B-](F)(F)F") == "F[B-](F)(F)F"
    with pytest.raises(StructureError, match="one ion"):
        standardise_ion("CCO")

import pytest
from rdkit import Chem

from curation.chemistry.ionisation import (
    SITE_KINDS,
    IonisableGroup,
    charge_of_step,
    find_sites,
    ionisable_groups,
    is_neutral_at,
    sites_of,
    step_label,
)

CAFFEINE, ATRAZINE = "Cn1c(=O)c2c(ncn2C)n(C)c1=O", "CCNc1nc(Cl)nc(NC(C)C)n1"
EXAMPLES = {
    "carboxylic acid": "CC(=O)O",
    "sulfonic or other strong acid": "CS(=O)(=O)O",
    "phosphorus oxoacid": "CP(=O)(O)O",
    "sulfinic, arsonic or like acid": "O=S(O)c1ccccc1",
    "boronic acid": "OB(O)c1ccccc1",
    "hydroxamic acid": "CC(=O)NO",
    "oxime": "CC(C)=NO",
    "acidic enol": "O=c1cc(O)c2ccccc2o1",
    "enol": "OC=C(c1ccccc1)c1ccccc1",
    "hydroxyazole": "Cc1cc(O)no1",
    "dinitrophenol or polyhalophenol": "Oc1c(Cl)c(Cl)c(Cl)c(Cl)c1Cl",
    "phenol with an electron-withdrawing group": "Oc1ccc(Cl)cc1",
    "phenol": "Oc1ccccc1",
    "halogenated alcohol": "OCC(F)(F)F",
    "hemiacetal or hydroperoxide": "CC(C)(C)OO",
    "thioacid": "CC(=O)S",
    "thiophenol": "Sc1ccccc1",
    "thiol": "CCS",
    "acyl sulfonamide": "O=C1NS(=O)(=O)c2ccccc21",
    "acidic sulfonamide": "CS(=O)(=O)Nc1ccccc1",
    "sulfonamide": "CS(N)(=O)=O",
    "imide": "O=C1CCC(=O)N1",
    "nitro- or cyanoguanidine": "CN=C(NC)NC#N",
    "inner nitrogen of a biguanide": "CN(C)C(=N)N=C(N)N",
    "nitramine or cyanamide": "N#CNc1ccccc1",
    "thioamide or thiourea": "NC(N)=S",
    "amide with an electron-withdrawing group": "CC(=O)Nc1nccs1",
    "hydrazone or enamine with two acceptors": "N#CC(C#N)=NNc1ccccc1",
    "aryl lactam": "O=C1Cc2ccccc2N1",
    "anilide": "CC(=O)Nc1ccccc1",
    "dinitroaniline or heteroaryl aniline": "c1ccc(Nc2ncccn2)cc1",
    "tetrazole": "c1nn[nH]n1",
    "azolone or cyclic thioamide": "O=c1[nH]c2ccccc2o1",
    "uracil or like imide": "O=c1cc[nH]c(=O)[nH]1",
    "pyridone or like lactam": "O=c1cccc[nH]1",
    "triazole or purine NH": "c1nc[nH]n1",
    "imidazole or pyrazole NH": "c1c[nH]cn1",
    "pyrrole or indole NH": "c1cc[nH]c1",
    "cyclic or triply activated carbon acid": "O=C1CCCC(=O)C1",
    "1,3-diketone or like carbon acid": "CC(=O)CC(C)=O",
    "malonate or like carbon acid": "N#CCC#N",
    "nitroalkane": "C[N+](=O)[O-]",
    "hydrogen cyanide": "C#N",
    "amine with an electron-withdrawing group": "NCC(F)(F)F",
    "aliphatic amine": "CCN",
    "weakly basic aniline": "Nc1ccc([N+](=O)[O-])cc1",
    "aniline": "Nc1ccccc1",
    "hydrazide": "CC(=O)NN",
    "hydrazine": "CNN",
    "hydroxylamine": "CON",
    "enamine": "C1=C(N2CCCC2)CCCC1",
    "cyano-, nitro- or sulfonylamidine": "CNC(=NC#N)NC",
    "acylamidine or amidoxime": "CC(N)=NO",
    "amidine or guanidine": "CC(=N)N",
    "oxime or hydrazone nitrogen": "CON=C(C)C",
    "imine": "CN=Cc1ccccc1",
    "azo compound": "c1ccc(N=Nc2ccccc2)cc1",
    "purine or nitroimidazole": CAFFEINE,
    "imidazole": "Cn1ccnc1",
    "pyrazole": "Cn1cccn1",
    "aminothiazole or aminooxazole": "Nc1nccs1",
    "thiazole or oxazole": "c1cscn1",
    "triazole or aminodiazole": "Cn1cncn1",
    "anhydro base or porphyrin": "Cn1cccc2ccnc1-2",
    "weakly basic azole": "c1cnoc1",
    "azinone": "Cn1cccnc1=O",
    "azine with an electron-withdrawing group": "Clc1ccccn1",
    "2- or 4-aminopyridine": "Nc1ccncc1",
    "pyridine": "c1ccncc1",
    "diaminopyrimidine or aminoquinazoline": "Nc1ccnc(N)n1",
    "aminodiazine or aminotriazine": "Nc1ncccn1",
    "diazine or triazine": "c1cncnc1",
    "amine oxide": "C[N+](C)(C)[O-]",
    "azine N-oxide": "[O-][n+]1ccccc1",
    "pyridone oxygen": "Cn1ccc(=O)cc1",
    "carboxylate of an inner salt": "C[N+](C)(C)CC(=O)[O-]",
}


@pytest.mark.parametrize("name", [kind.name for kind in SITE_KINDS])
def test_every_kind_is_found_in_its_example(name):
    form = EXAMPLES[name]
    assert name in [SITE_KINDS[site.kind].name for site in sites_of(form)]
    assert list(sites_of(form)) == find_sites(Chem.MolFromSmiles(form))


@pytest.mark.parametrize("form", ["CCCCCC", "CCO", "CCOCC", "CC(C)=O", "CNC(C)=O", "CC#N", "O", "O=[N+]([O-])c1ccccc1"])
def test_what_ionises_only_far_outside_the_ph_scale_has_no_site(form):
    assert not sites_of(form)


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("Oc1ccc([N+](=O)[O-])cc1", ["phenol with an electron-withdrawing group"]),
        ("CN(C)C(=N)N", ["amidine or guanidine"]),
        ("CN1CCCC1c1cccnc1", ["aliphatic amine", "pyridine"]),
        *((neutral, []) for neutral in ("Oc1ccccc1", "Nc1ccccc1", "CC(=O)Nc1ccccc1", CAFFEINE, ATRAZINE)),
    ],
)
def test_groups_that_are_charged_between_ph_4_and_10_are_named(form, names):
    assert [group.name for group in ionisable_groups(form)] == names


def test_each_group_points_to_its_atoms():
    acid, base = IonisableGroup("carboxylic acid", True, (4,)), IonisableGroup("aliphatic amine", False, (0,))
    assert ionisable_groups("NCC(=O)O") == [acid, base]


@pytest.mark.parametrize("name", ["pyridine", "diazine or triazine", "aniline", "anilide", "phenol"])
def test_weak_acids_and_bases_are_neutral_in_blood(name):
    assert is_neutral_at(EXAMPLES[name], 7.4)


@pytest.mark.parametrize(
    "name", ["aliphatic amine", "2- or 4-aminopyridine", "imidazole", "carboxylic acid", "acidic sulfonamide"]
)
def test_what_may_be_charged_in_blood_is_not_neutral(name):
    assert not is_neutral_at(EXAMPLES[name], 7.4)


def test_neutrality_follows_the_ph():
    assert is_neutral_at("CC(=O)O", 1)
    assert not is_neutral_at("c1ccncc1", 4)


def test_a_step_is_named_by_its_charges():
    assert [step_label(charge) for charge in (2, 1, 0, -1)] == ["+2/+1", "+1/0", "0/-1", "-1/-2"]
    assert [charge_of_step(step_label(charge)) for charge in range(-12, 13)] == list(range(-12, 13))


@pytest.mark.parametrize("text", ["", "phenol", "1/0", "+1/-1", "+0/-1", "0/-1 "])
def test_other_text_is_no_step(text):
    assert charge_of_step(text) is None

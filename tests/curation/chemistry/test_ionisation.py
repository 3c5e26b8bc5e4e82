import pytest

from curation.chemistry.ionisation import IonisableGroup, ionisable_groups


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("Oc1ccc([N+](=O)[O-])cc1", ["phenol with an electron-withdrawing group"]),
        ("CS(=O)(=O)O", ["sulfur oxoacid"]),
        ("CN(C)C(=N)N", ["amidine or guanidine"]),
        ("CN1CCCC1c1cccnc1", ["aliphatic amine", "pyridine"]),
        *((neutral, []) for neutral in ("CCO", "CC(N)=O", "CC#N", "C[N+](=O)[O-]", "Cn1cnc2c1c(=O)n(C)c(=O)n2C")),
    ],
)
def test_acids_and_bases_are_named(form, names):
    assert [group.name for group in ionisable_groups(form)] == names


def test_each_group_points_to_its_atoms():
    acid, base = IonisableGroup("carboxylic acid", True, (4,)), IonisableGroup("aliphatic amine", False, (0,))
    assert ionisable_groups("NCC(=O)O") == [acid, base]

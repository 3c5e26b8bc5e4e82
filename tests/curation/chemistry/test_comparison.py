import pytest

from curation.chemistry.comparison import adds_stereo, compare, differing_atoms
from curation.chemistry.inchikeys import Difference
from curation.chemistry.structures import standardise


@pytest.mark.parametrize(
    ("one", "other", "difference"),
    [
        ("CC(O)=N", "CC(N)=O", Difference.NONE),
        ("CC=CC", "C/C=C/C", Difference.FLAT),
        ("C[C@H](O)C(C)N", "C[C@H](O)[C@H](C)N", Difference.FLAT),
        (r"C/C=C\C", "C/C=C/C", Difference.STEREO),
        ("C[C@H](N)CO", "C[C@@H](N)CO", Difference.STEREO),
        ("[2H]C(Cl)(Cl)Cl", "ClC(Cl)Cl", Difference.STEREO),
        ("CC(O)=CC(C)=O", "CC(=O)CC(C)=O", Difference.TAUTOMER),
        ("Oc1ccccc1N=Nc1ccccc1", "O=C1C=CC=CC1=NNc1ccccc1", Difference.TAUTOMER),
        ("CC(=O)[O-].[Na+]", "CC(=O)O", Difference.SALT),
        ("C=CCC", "CC=CC", Difference.CONNECTIVITY),
        ("C=CCC(C)=O", "CC=CC(C)=O", Difference.CONNECTIVITY),
        ("C=CCO", "CCC=O", Difference.CONNECTIVITY),
        ("CCCO", "CC(C)O", Difference.CONNECTIVITY),
    ],
)
def test_a_difference_is_told_by_its_kind_either_way_round(one, other, difference):
    assert compare(standardise(one), standardise(other)) == difference
    assert compare(standardise(other), standardise(one)) == difference


def test_only_the_fuller_drawing_adds_stereo():
    assert adds_stereo("CC=CC", "C/C=C/C")
    assert not adds_stereo("C/C=C/C", "CC=CC")


@pytest.mark.parametrize(
    ("one", "other", "marked"),
    [
        ("CCO", "OCC", ([], [])),
        ("CCCl", "CCBr", ([2], [2])),
        ("Oc1ccccc1", "Oc1ccc(F)cc1", ([4], [4, 5])),
        ("C[C@H](N)CO", "C[C@@H](N)CO", ([1], [1])),
        ("O", "C", ([0], [0])),
    ],
)
def test_the_atoms_that_differ_are_marked(one, other, marked):
    assert differing_atoms(one, other) == marked

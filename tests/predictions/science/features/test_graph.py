import numpy as np
import pytest
from rdkit import Chem

from curation.chemistry.mcgowan import mcgowan_volume
from predictions.science.features.graph.features import featurise
from predictions.science.features.graph.graphs import read_graphs
from predictions.science.features.graph.groups import find_groups

AWKWARD = ["C", "[HH]", "[He]", "O", "N#N", "[CH3][Hg][CH3]", "C1CC2CCC1C2", "Cn1c(=O)c2c(ncn2C)n(C)c1=O", "C" * 120]
AWKWARD += ["O=C(O)c1ccccc1O", "C[Si](C)(C)O[Si](C)(C)C", "C[N+](C)(C)CC(=O)[O-]", "O=[N+]([O-])c1ccc(N)cc1"]


def same(one, other):
    return np.array_equal(one.profile_x100, other.profile_x100) and np.array_equal(
        one.fragments.identities, other.fragments.identities
    )


@pytest.mark.parametrize(
    ("form", "groups"),
    [
        ("CC(=O)O", ["CH3", "acyl C", "carboxyl O", "acid OH"]),
        ("CC(=O)NC", ["CH3", "acyl C", "amide O", "amide NH", "CH3"]),
        ("C[N+](=O)[O-]", ["CH3", "nitro N", "nitro O", "nitro O"]),
        ("CC#N", ["CH3", "alkyne C", "nitrile N"]),
        ("N#N", ["gas atom", "gas atom"]),
        ("Oc1cc[nH]c1", ["phenol OH", "aromatic C", "aromatic CH", "aromatic CH", "pyrrole NH", "aromatic CH"]),
    ],
)
def test_atoms_are_named_by_their_groups(form, groups):
    found = find_groups(read_graphs([form]))
    assert [found.names[index] for index in found.index] == groups


def test_the_volume_is_mcgowans():
    assert featurise(AWKWARD)["volume"] == pytest.approx(mcgowan_volume(AWKWARD), abs=0.0051)


def test_only_the_ortho_isomer_closes_a_hydrogen_bond():
    ortho, para = featurise(["O=Cc1ccccc1O", "O=Cc1ccc(O)cc1"])["chelate of six"]
    assert (ortho > 0, para) == (True, 0)


def test_the_order_of_the_atoms_does_not_matter():
    for seed in (1, 2, 3):
        spellings = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(form), 1, randomSeed=seed)[0] for form in AWKWARD]
        assert same(featurise(spellings), featurise(AWKWARD))


def test_a_molecule_has_the_same_features_alone_as_in_a_batch():
    batch = featurise(AWKWARD * 25)
    for row, form in enumerate(AWKWARD):
        assert same(batch.take(np.array([row + 22 * len(AWKWARD)])), featurise([form]))

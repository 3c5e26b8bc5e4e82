from collections import Counter

import numpy as np
import pytest
from rdkit import Chem

from predictions.science.brown2022 import tokens
from predictions.science.brown2022.counts import count_fragments
from predictions.science.brown2022.fragments import BATCH, FAMILIES, Pool, find

FORMS = (
    "C",
    "CC(C)(C)CC(C)C(C)C=O",
    "Oc1ccccc1[N+](=O)[O-]",
    "OCC(O)CC(Cl)CO",
    "OCCCCCl",
    "NCCOC1CC1",
    "c1ccc2[nH]ccc2c1",
    "C1CC2CCC1C2",
    "FC(F)(F)C(F)(F)S(=O)(=O)N",
    "FS(F)(F)(F)(F)CC#N",
    "C[Sn](C)(C)c1ccncc1",
)


def fragments_of(forms):
    """The SMARTS of each key, and the count of each (key, molecule)."""
    smarts, counts = {}, Counter()
    for found in find(forms):
        for match, (key, molecule) in enumerate(zip(found.keys.tolist(), found.molecules.tolist(), strict=True)):
            smarts.setdefault(key, found.smarts(match))
            counts[key, molecule] += 1
    return smarts, counts


def test_every_count_is_what_rdkit_finds_for_the_smarts():
    smarts, counts = fragments_of(FORMS)
    molecules = [Chem.MolFromSmiles(form) for form in FORMS]
    assert len(smarts) > 1000
    for key, text in smarts.items():
        pattern = Chem.MolFromSmarts(text)
        found = [len(molecule.GetSubstructMatches(pattern)) for molecule in molecules]
        assert found == [counts[key, row] for row in range(len(FORMS))], text


def test_every_family_is_exercised_above():
    assert {found.family for found in find(FORMS)} == set(range(len(FAMILIES)))


@pytest.mark.parametrize("form", FORMS)
def test_the_order_of_the_atoms_changes_nothing(form):
    others = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(form), 2, randomSeed=1)
    assert all(fragments_of([other])[1] == fragments_of([form])[1] for other in others)


def test_matched_atoms_are_numbered_within_their_own_molecule():
    for found in find(["CCO", "OCCN"]):
        molecule = Chem.MolFromSmiles(["CCO", "OCCN"][found.molecules[-1]])
        matches = molecule.GetSubstructMatches(Chem.MolFromSmarts(found.smarts(-1)))
        assert set(found.atoms(-1)) in map(set, matches)


def test_an_intramolecular_hydrogen_bond_tells_ortho_from_para():
    def bridges(form):
        return {text for text in fragments_of([form])[0].values() if tokens.DONOR in text and tokens.ACCEPTOR in text}

    assert bridges("Oc1ccccc1C=O") - bridges("Oc1ccc(C=O)cc1")


def test_the_pools_go_by_size():
    sizes = {pool: {family.shape.size for family in FAMILIES if family.pool is pool} for pool in Pool}
    assert list(sizes.values()) == [{1, 2}, {1}, {2, 3, 4, 5}, {4, 5, 6}]


def test_the_table_is_the_same_across_batches():
    forms = ["CCO"] * BATCH + ["CCCN", "CCO"]
    counts = count_fragments(forms).of(["CCO", "CCCN"]).toarray()
    assert counts[:, 0].sum() == sum(fragments_of(["CCO"])[1].values())


def test_a_structure_is_most_like_itself():
    table = count_fragments(["CCCCO", "CCCO", "c1ccccc1"])
    (similarity,) = table.similarities(["CCCCO"])
    assert similarity[0] == 1 > similarity[1] > similarity[2] == 0
    assert np.all(next(table.similarities(["[Xe]"])) == 0)

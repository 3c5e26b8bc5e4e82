from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from predictions.science.features.sets import (
    FeaturesUnavailable,
    available,
    coral,
    describe,
    describe_only,
    feature_sets,
    rdkit,
    versions,
    voc,
)
from predictions.science.features.sets.conformers import conformers

needs_mopac = pytest.mark.skipif(not available("pm6"), reason="MOPAC is not installed")


@pytest.mark.parametrize("name", feature_sets())
def test_some_columns_alone_equal_those_of_the_whole_table(name, tmp_path):
    if not available(name):
        pytest.skip("MOPAC is not installed")
    forms = ["C[NH3+].[Cl-]", "C[S+](C)C"] if name == "cation" else ["CCO", "ClCCl", "[Ar]", "CCO"]
    whole = describe(forms, [name], tmp_path)
    columns = list(whole.columns[::-7])
    assert whole.iloc[0].notna().mean() > 0.5
    for cache in (None, tmp_path):
        np.testing.assert_allclose(describe_only(forms, columns, cache), whole[columns], atol=1e-9)
    assert describe_only([], columns).shape == (0, len(columns))


@pytest.fixture
def computed(monkeypatch):
    calls = []

    def compute(forms, columns):
        calls.append((list(forms), columns))
        return rdkit.compute(forms, columns)

    monkeypatch.setattr(rdkit, "FEATURES", replace(rdkit.FEATURES, compute=compute))
    return calls


def test_the_cache_computes_a_structure_once_for_each_version(computed, tmp_path, monkeypatch):
    first = describe(["CCO", "CCN"], ["rdkit"], tmp_path)
    second = describe(["CCC", "CCN", "CCC"], ["rdkit"], tmp_path)
    np.testing.assert_array_equal(first.iloc[1], second.iloc[1])
    monkeypatch.setattr(rdkit, "FEATURES", replace(rdkit.FEATURES, version=lambda: "next"))
    describe(["CCO"], ["rdkit"], tmp_path)
    assert [forms for forms, _ in computed] == [["CCO", "CCN"], ["CCC"], ["CCO"]]


def test_a_part_of_a_row_is_computed_alone_and_never_cached(computed, tmp_path):
    describe_only(["CCO"], ["rdkit:TPSA"], tmp_path)
    assert describe(["CCO"], ["rdkit"], tmp_path)["rdkit:MolWt"][0] == pytest.approx(46.07, abs=0.01)
    assert computed == [(["CCO"], ["TPSA"]), (["CCO"], None)]


def test_a_fragment_that_is_absent_counts_zero():
    assert describe_only(["CC"], ["coral:EC0-O-1", "coral:EC0-H-1"]).iloc[0].tolist() == [0, 6]


def test_formaldehyde_has_the_attributes_of_the_soil_paper():
    connectivity = {"EC0-O-1": 1, "EC0-C-3": 1, "EC0-H-1": 2}
    assert coral.attributes("C=O") == connectivity | {"NNC-O-101": 1, "NNC-C-303": 1, "NNC-H-101": 2, "NOSP0100": 1}


def test_cation_features_ignore_the_anion():
    forms = ["CC[n+]1ccccc1.[Br-]", "[Cl-].c1cccc[n+]1CC", "CC[n+]1ccccc1", "CCO", "C[NH3+].[Na+].[O-2]"]
    assert describe_only(forms, ["cation:nAtom"]).fillna(-1).iloc[:, 0].tolist() == [18, 18, 18, -1, -1]


def test_the_flat_descriptors_of_pentane_by_hand():
    found = describe_only(["CCCCC"], ["voc:AMW", "voc:Pol", "voc:Se"]).iloc[0].tolist()
    assert found == pytest.approx([72.151 / 17, 2, 5 + 12 * 2.592 / 2.746])


def test_morse_signals_equal_rdkits():
    molecule, (found,) = Chem.AddHs(Chem.MolFromSmiles("CC(Cl)CO")), conformers("CC(Cl)CO", 3)
    placed = Chem.Conformer(molecule.GetNumAtoms())
    placed.SetPositions(found.positions)
    molecule.AddConformer(placed)
    assert voc.morse(found) == pytest.approx(rdMolDescriptors.CalcMORSE(molecule)[:64], rel=2e-3, abs=5e-3)


def test_butane_is_mostly_anti_and_its_signals_lie_between_anti_and_gauche():
    anti, gauche = conformers("C(C)CC", 20, most=5)
    assert [np.linalg.norm(one.positions[0] - one.positions[3]) for one in (anti, gauche)] == pytest.approx(
        [3.9, 3.1], abs=0.1
    )
    share = 1 / (1 + np.exp((gauche.energy - anti.energy) / 0.593))
    expected = share * voc.morse(gauche) + (1 - share) * voc.morse(anti)
    assert voc.compute(["CCCC"], None)[list(voc.MORSE)].iloc[0].tolist() == pytest.approx(expected, abs=1e-3)


@needs_mopac
def test_pm6_gives_chlorobenzene_its_known_properties():
    found = describe(["Clc1ccccc1"], ["pm6"]).iloc[0].rename(lambda name: name.removeprefix("pm6:"))
    assert len(found) == 26
    assert pytest.approx(found.EE + found.Core, abs=1e-3) == found.TE
    assert found.HOFc < found.HOF
    assert found.Dx == pytest.approx(found.Dtot, abs=0.01)
    # Measured: 12.4 kcal/mol, 9.07 eV, 1.69 D and 83 bohr³.
    assert found[["HOF", "IP", "Dtot", "Ahof", "Ad"]].tolist() == pytest.approx([12.4, 9.07, 1.69, 83, 83], rel=0.12)


@needs_mopac
def test_a_structure_too_large_for_mopac_gets_no_values():
    assert describe(["C" * 40], ["pm6"]).isna().all(axis=None)


def test_without_mopac_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not available("voc_am1")
    with pytest.raises(FeaturesUnavailable, match="Install it"):
        versions(["pm6"])

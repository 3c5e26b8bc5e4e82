from collections import Counter

from curation.chemistry.structures import standardise
from predictions.science.features.congeners import PARENT, congeners, family_of


def test_the_families_have_their_known_sizes():
    chlorinated = {"CBz": 12, "PCB": 209, "PCDE": 209, "PCDF": 135, "PCDD": 75, "PCN": 75}
    brominated = {"BBz": 12, "PBB": 209, "PBDE": 209, "PBDF": 135, "PBDD": 75, "PBN": 75}
    assert Counter(congener.family for congener in congeners()) == chlorinated | brominated | {PARENT: 6}
    assert len({congener.form for congener in congeners()}) == 1436


def test_the_homologues_of_the_polychlorinated_biphenyls():
    found = Counter(congener.halogens for congener in congeners() if congener.family == "PCB")
    assert [found[count] for count in range(1, 11)] == [3, 12, 24, 42, 46, 42, 24, 12, 3, 1]


def test_congeners_are_modelling_forms():
    assert all(standardise(congener.form).form == congener.form for congener in congeners()[::7])


def test_mixed_halogens_and_other_skeletons_have_no_family():
    assert family_of(standardise("C1=C2C(=CC(=C1Cl)Cl)OC3=CC(=C(C=C3O2)Cl)Cl").form) == "PCDD"
    assert family_of("Clc1ccc(Br)cc1") is None
    assert family_of("Cc1ccc(Cl)cc1") is None

"""A name leads to the right compound, or is refused for what it is."""

import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from curation.chemistry import catalogue, opsin
from curation.chemistry.agreement import identify_rows
from curation.chemistry.cas import normalise_cas
from curation.chemistry.identifiers import identify, identify_all
from curation.chemistry.inchikeys import Identifiers
from curation.chemistry.isomers import contradict, hides_diastereomers, is_same_isomer
from curation.chemistry.names.common import common_names, meanings
from curation.chemistry.names.groups import GROUPS
from curation.chemistry.names.not_compounds import MIXTURE_NUMBERS
from curation.chemistry.names.spelling import name_key
from curation.chemistry.structures import Structure, StructureError, standardise
from predictions.search.substructures import read_substructure

needs_java = pytest.mark.skipif(not opsin.has_java(), reason="OPSIN needs Java")
PCB_153 = "Clc1cc(Cl)c(-c2cc(Cl)c(Cl)cc2Cl)cc1Cl"


def row(**identifiers):
    (found,) = identify_rows([Identifiers(**identifiers)], lambda _: None)
    return found


def test_the_shared_cases_come_out_as_they_should(sources):
    with (sources.parents[1] / "cases" / "names.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    for case, found in zip(cases, identify_all(case["input"] for case in cases), strict=True):
        smiles, *_ = outcomes = case["outcome"].split(" or ")
        if isinstance(found, StructureError):
            assert "refused" in outcomes, found
        else:
            assert smiles != "refused", case
            assert found.form == standardise(smiles).form, case


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Petroleum Ether", "a mixture"),
        ("poly(vinyl chloride)", "a polymer"),
        ("PDMS", "a polymer"),
        ("9003-53-6", "a mixture or a polymer"),
        ("1330-20-7", "a mixture or a polymer"),
        ("25154-52-3", "a mixture or a polymer"),
        ("F-53B", "or a known name"),
        ("Tween 80", "trade name"),
        ("fat", "a class"),
        ("nonylphenol", "a mixture of isomers"),
        ("COS", "carbonyl sulfide"),
        ("TCP", r"1,2,3-trichloropropane \(96-18-4\); 2,4,6-trichlorophenol"),
        ("tylenol", r"only as a catalogue's synonym.*103-90-2"),
        ("DTXSID0000001", "US EPA"),
        ("PCB 210", "1 to 209"),
        ("2,3,7-TCDD", "do not fit"),
        ("CCO |Sg:n:1:n:ht|", "polymer"),
    ],
)
def test_a_refusal_says_what_the_name_is(name, reason):
    with pytest.raises(StructureError, match=reason):
        identify(name)


@pytest.mark.parametrize(
    ("spellings", "smiles"),
    [
        (["PCB153", "pcb 153", "CB-153", "PCB #153", "PCB‑153"], PCB_153),
        (["PBDE 209", "decaBDE"], "Brc1c(Br)c(Br)c(Oc2c(Br)c(Br)c(Br)c(Br)c2Br)c(Br)c1Br"),
        (["2,3,4,7,8-PeCDF"], "Clc1cc2oc3c(Cl)c(Cl)c(Cl)cc3c2cc1Cl"),
        (["OCDD"], "Clc1c(Cl)c(Cl)c2Oc3c(Cl)c(Cl)c(Cl)c(Cl)c3Oc2c1Cl"),
        (["PFBS", "pfbs"], "OS(=O)(=O)C(F)(F)C(F)(F)C(F)(F)C(F)(F)F"),
        (["PFPeA"], "OC(=O)C(F)(F)C(F)(F)C(F)(F)C(F)(F)F"),
        (["N-MeFBSE"], "OCCN(C)S(=O)(=O)C(F)(F)C(F)(F)C(F)(F)C(F)(F)F"),
        (["4:2 FTS", "4:2-FTSA"], "OS(=O)(=O)CCC(F)(F)C(F)(F)C(F)(F)C(F)(F)F"),
        (["L3"], "C[Si](C)(C)O[Si](C)(C)O[Si](C)(C)C"),
        (["γ-valerolactone", "gamma valerolactone", "GAMMA-Valerolactone"], "CC1CCC(=O)O1"),
        (["p,p′-DDT", "4,4'-DDT", "pp-DDT"], "Clc1ccc(cc1)C(c1ccc(Cl)cc1)C(Cl)(Cl)Cl"),
        (["C[C@H](O)c1ccccc1 |o1:1|"], "CC(O)c1ccccc1"),
        (["C[C@H](O)c1ccccc1 |a:1|"], "C[C@H](O)c1ccccc1"),
        (["C[C@H]1CCCC[C@H]1O |&1:1,6|"], "C[C@H]1CCCC[C@H]1O"),
    ],
)
def test_a_compound_is_found_however_it_is_written(spellings, smiles):
    assert {identify(text).inchikey for text in spellings} == {standardise(smiles).inchikey}


@pytest.mark.parametrize("pair", [("1,2-dichlorododecane", "12-dichlorododecane"), ("(+)-carvone", "(-)-carvone")])
def test_punctuation_that_tells_compounds_apart_counts(pair):
    assert len(set(map(name_key, pair))) == 2


def test_the_congeners_are_all_there_and_numbered_as_the_catalogue_numbers_them():
    congeners = identify_all(f"PCB {number}" for number in range(1, 210))
    assert len({each.inchikey for each in congeners}) == 209
    homologues = Counter(each.smiles.count("Cl") for each in congeners)
    assert list(homologues.values()) == [3, 12, 24, 42, 46, 42, 24, 12, 3, 1]
    listed = {
        number: {entry.inchikey for entries in catalogue.named(f"pcb {number}") for entry in entries}
        for number in range(1, 210)
    }
    differing = {number for number, keys in listed.items() if keys and congeners[number - 1].inchikey not in keys}
    # The catalogue lists “PCB 43” under PCB 44, and two numberings are in use for the others.
    assert differing <= {43, 107, 108, 109, 199, 200, 201}
    assert sum(map(bool, listed.values())) >= 44  # The catalogue numbers no others.


def test_each_common_name_agrees_with_the_catalogue_and_finds_its_compound():
    for each in common_names():
        assert normalise_cas(each.cas), each
        found = identify(each.cas)
        if entry := catalogue.by_cas().get(each.cas):
            assert not contradict(found, standardise(entry.smiles)), each
        for name in (name for name in (each.name, *each.aliases) if len(meanings(name)) == 1):
            (named,) = identify_all([name])
            assert named.inchikey == found.inchikey if isinstance(named, Structure) else "a SMILES" in str(named), name


def test_each_group_is_a_pattern():
    assert all(map(read_substructure, GROUPS.values()))


@needs_java
def test_a_synonym_counts_once_opsin_agrees_and_opsin_alone_does_not_overrule_a_catalogue():
    assert identify("2-acetoxybenzoic acid").cas == "50-78-2"
    assert "Ge" not in identify("germine").smiles
    assert identify("cis-1,2-dichloroethene").smiles != identify("trans-1,2-dichloroethene").smiles


@pytest.mark.parametrize(
    ("smiles", "hides"),
    [("CC=CC", True), ("OCC(O)C(O)C(O)C(O)CO", True), ("CCC(C)O", False), ("CC1(C)C2CCC1(C)C(=O)C2", False)],
)
def test_only_some_flat_drawings_hide_diastereomers(smiles, hides):
    assert hides_diastereomers(smiles) == hides


def test_mirror_images_are_one_isomer_and_diastereomers_are_not():
    left, right, meso = (
        standardise(f"OC(=O)[C{one}H](O)[C{two}H](O)C(=O)O") for one, two in (("@", "@@"), ("@@", "@"), ("@", "@"))
    )
    assert len({left.inchikey, right.inchikey, meso.inchikey}) == 3
    assert (is_same_isomer(left, right), is_same_isomer(left, meso), contradict(left, meso)) == (True, False, True)


@pytest.mark.parametrize(
    "identifiers",
    [
        {"name": "phenol", "cas": "71-43-2"},
        {"structure": "Oc1ccccc1", "name": "benzene"},
        {"structure": "Oc1ccccc1", "cas": "71-43-2", "name": "phenol"},
        {"structure": PCB_153, "name": "PCB 138"},
        {"structure": "Cl/C=C/Cl", "cas": "156-59-2"},
        {"name": "dieldrin", "cas": "72-20-8"},
        {"name": "quinine", "cas": "56-54-2"},
        {"name": "17α-estradiol", "cas": "50-28-2"},
        {"name": "β-endosulfan", "cas": "959-98-8"},
        {"name": "trans-permethrin", "cas": "61949-76-6"},
    ],
)
def test_a_row_that_names_two_compounds_is_refused(identifiers):
    assert "names different compounds" in str(row(**identifiers))


@pytest.mark.parametrize(
    ("identifiers", "smiles"),
    [
        ({"structure": "Oc1ccccc1", "name": "my sample", "cas": "108-95-3"}, "Oc1ccccc1"),
        ({"structure": "Oc1ccccc1", "name": "D4"}, "Oc1ccccc1"),
        ({"structure": "Oc1ccccc", "cas": "108-95-2"}, "Oc1ccccc1"),
        ({"cas": "1908-95-02", "name": "phenol"}, "Oc1ccccc1"),
        ({"structure": "OC(=O)c1ccccc1", "name": "sodium benzoate"}, "O=C(O)c1ccccc1"),
        ({"structure": "O=CC(O)C(O)C(O)C(O)CO", "name": "glucose"}, None),
        ({"structure": "ClC=CCl", "cas": "156-60-5"}, "Cl/C=C/Cl"),
    ],
)
def test_a_row_is_answered_by_whatever_in_it_can_be_used(identifiers, smiles):
    found = row(**identifiers)
    assert isinstance(found, Structure)
    assert smiles in (None, found.smiles)


def test_a_name_never_stands_in_for_a_structure_that_is_refused():
    assert "mixture" in str(row(structure="CCO.CCCCCC", name="ethanol"))


@pytest.mark.parametrize(
    ("name", "cas", "meant"),
    [
        ("trans-chlordane", "5103-71-9", None),
        ("cinchonine", "485-71-2", None),
        ("chlordane", "5103-71-9", "cis-chlordane"),
        ("trans-chlordane", "57-74-9", "trans-chlordane"),
    ],
)
def test_isomers_that_are_drawn_alike_are_told_apart_by_name_and_number(name, cas, meant):
    chlordane = standardise("ClC1CC2C(C1Cl)C1(Cl)C(Cl)=C(Cl)C2(Cl)C1(Cl)Cl")
    alkaloid = standardise("C=CC1CN2CCC1CC2C(O)c1ccnc2ccccc12")
    records = [
        replace(flat, name=name, cas=cas, looked_up_in="partdb")
        for flat, name, cas in [
            (chlordane, "chlordane", "57-74-9"),
            (chlordane, "cis-chlordane", "5103-71-9"),
            (chlordane, "trans-chlordane", "5103-74-2"),
            (alkaloid, "cinchonine", "118-10-5"),
            (alkaloid, "cinchonidine", "485-71-2"),
        ]
    ]
    known = {key: record for record in records for key in (record.name, record.cas)}
    (found,) = identify_rows([Identifiers(name=name, cas=cas)], known.get)
    assert found.name == meant if meant else "names different compounds" in str(found)


@pytest.mark.parametrize(
    ("identifiers", "doubt"),
    [
        ({"structure": PCB_153, "name": "Aroclor 1254"}, "no single compound"),
        ({"structure": "Cc1ccccc1C", "cas": "1330-20-7"}, "no single compound"),
        ({"structure": "CC(=O)Oc1ccccc1C(=O)O", "name": "tylenol"}, "103-90-2"),
        ({"cas": "108-95-2", "name": "PCP"}, "pentachlorophenol"),
        ({"cas": "87-86-5", "name": "PCP"}, None),
        ({"structure": "CC(=O)Nc1ccc(O)cc1", "name": "tylenol"}, None),
    ],
)
def test_a_name_that_is_refused_alone_is_remarked_on_if_it_cannot_be_the_rows_compound(identifiers, doubt):
    notes = row(**identifiers).notes
    assert doubt in notes[0] if doubt else not notes


def test_the_numbers_of_mixtures_are_valid_and_none_is_of_a_common_name():
    assert all(map(normalise_cas, MIXTURE_NUMBERS))
    assert MIXTURE_NUMBERS.isdisjoint(each.cas for each in common_names())


@needs_java
def test_names_read_one_by_one_share_one_opsin_which_is_replaced_if_it_dies_and_leaves_when_idle(monkeypatch):
    names = ["2-chlorobutane", "methylhexane", "caffiene", "3-methylhexane", "α-pinène"]
    with ThreadPoolExecutor(4) as pool:
        singly = {name: smiles for each in pool.map(opsin.read_names, zip(names)) for name, smiles in each.items()}
    assert (singly, len(singly)) == (opsin.read_names(names), 4)

    first = opsin._RESIDENT._process
    assert opsin.read_names(["propane"]) == {"propane": "CCC"}
    assert opsin._RESIDENT._process is first
    first.kill()
    first.communicate()
    assert opsin.read_names(["butane"]) == {"butane": "CCCC"}

    second = opsin._RESIDENT._process
    monkeypatch.setattr(opsin, "IDLE_LIMIT", 0.01)
    opsin.read_names(["pentane"])
    assert second.wait(timeout=30) != 0

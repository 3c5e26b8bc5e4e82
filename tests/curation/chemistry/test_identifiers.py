import pytest

from curation.chemistry import opsin
from curation.chemistry.cas import cas_before_date, normalise_cas
from curation.chemistry.identifiers import identify, identify_all
from curation.chemistry.structures import StructureError, standardise

needs_java = pytest.mark.skipif(not opsin.has_java(), reason="OPSIN needs Java")


def test_the_records_are_asked_first_with_a_tidy_key():
    own, asked = standardise("CCCCO"), []

    def known(key):
        asked.append(key)
        return own

    assert identify_all([" 0071‑43‑2", "My  Solute", own.inchikey], known) == [own] * 3
    assert identify("CCO", known).smiles == "CCO"
    assert asked == ["71-43-2", "my solute", own.inchikey]


def test_a_batch_keeps_its_order_and_says_where_each_structure_came_from():
    results = identify_all(["CAFFEINE", "C(", "CCO", "UHOVQNZJYSORNB-UHFFFAOYSA-N", "1234567-89-5", "CCO"])
    caffeine, broken, ethanol, benzene, unknown, again = results
    assert (caffeine.inchikey, caffeine.looked_up_in) == ("RYYVLZVUVIJVGH-UHFFFAOYSA-N", "chemicals")
    assert (caffeine.cas, caffeine.notes) == ("58-08-2", ())
    assert (benzene.smiles, ethanol.looked_up_in, again) == ("c1ccccc1", "", ethanol)
    assert isinstance(broken, StructureError)
    assert "No structure is known" in str(unknown)


@pytest.mark.parametrize("name", ["xylene", "Dichloroethane", "dichlorobenzene", "hexanes"])
def test_a_name_that_fits_several_isomers_is_refused(name):
    with pytest.raises(StructureError, match=r"ambiguous|mixture"):
        identify(name)


def test_a_name_without_a_locant_means_the_straight_chain():
    assert [identify(name).smiles for name in ("octanol", "hexane", "butanone")] == ["CCCCCCCCO", "CCCCCC", "CCC(C)=O"]


@needs_java
def test_opsin_reads_a_systematic_name_but_its_guesses_are_dropped():
    parsed = opsin.parse_names(
        ["methylhexane", "3-ethyl-7-fluorododecan-2-ol", "no such thing", "line\nbreak", "α-pinene"]
    )
    assert list(parsed) == ["3-ethyl-7-fluorododecan-2-ol", "α-pinene"]
    assert standardise(parsed["3-ethyl-7-fluorododecan-2-ol"]) == standardise("CC(O)C(CC)CCCC(F)CCCCC")


def test_without_java_a_systematic_name_is_refused_with_a_hint(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(StructureError, match="With Java"):
        identify("3-ethyl-7-fluorododecan-2-ol")


@pytest.mark.parametrize(
    ("text", "cas"), [("7732-18-5", "7732-18-5"), ("7732-18-4", None), ("7732185", None), ("", None)]
)
def test_only_a_number_whose_check_digit_holds_is_a_cas_number(text, cas):
    assert normalise_cas(text) == cas


@pytest.mark.parametrize(
    ("date", "originals"),
    [("493-01-06", ["493-01-6"]), ("1975-05-08 00:00:00", ["75-05-8"]), ("08.05.1975", ["75-05-8"]), ("75-05-8", [])],
)
def test_a_cas_number_is_recovered_from_its_date(date, originals):
    assert cas_before_date(date) == originals

import pytest
from rdkit import Chem

from curation.models import Solute
from tests.partdb.web.reading import text_of

pytestmark = pytest.mark.usefixtures("sample_site")


@pytest.mark.parametrize(
    "typed",
    [
        "Toluene",
        "Cc1ccccc1",
        "C1=CC=CC=C1C",
        "InChI=1S/C7H8/c1-7-5-3-2-4-6-7/h2-6H,1H3",
        "YXFVVABEGXRONW-UHFFFAOYSA-N",
        Chem.MolToMolBlock(Chem.MolFromSmiles("Cc1ccccc1")),
    ],
)
def test_the_box_recognises_and_draws_any_spelling(client, typed):
    response = client.get("/", {"q": typed})
    assert response.context["compound"].record_id == Solute.objects.get(smiles="Cc1ccccc1").pk
    assert "structure.svg?smiles=Cc1ccccc1&amp;" in response.text


def test_a_typo_lists_the_solute_but_does_not_claim_it(client):
    response = client.get("/", {"q": "tolueme"})
    assert [row.solute.name.lower() for row in response.context["rows"]] == ["toluene"]
    assert response.context["compound"] is None


def test_a_structure_on_no_record_is_offered_for_prediction(client):
    response = client.get("/", {"q": "CCCCOCCC#N"})
    assert "Not on record" in text_of(response)
    assert "/predict/?smiles=CCCCOCCC%23N" in response.text


def test_a_phase_is_found_by_name(client):
    assert [phase.name for phase in client.get("/", {"q": "lipid"}).context["phases"]] == [
        "storage lipid",
        "membrane lipid",
    ]


def test_ranges_work_without_text_and_page(client):
    first, second = (client.get("/", {"A_max": "0", "S_min": "0.2", "page": page}).context["rows"] for page in (1, 2))
    assert len(first) == 50
    assert not {row.solute.id for row in first} & {row.solute.id for row in second}
    assert all(row.descriptors[2] <= 0 and row.descriptors[1] >= 0.2 for row in first + second)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"q": "c1cc(", "mode": "substructure"}, "as a substructure"),
        ({"S_min": "2", "S_max": "1"}, "Put the lower bound first"),
        ({"S_min": "much"}, "S from:"),
        ({"q": "C" * 3000}, "the limit is 2,000"),
    ],
)
def test_a_bad_search_says_why(client, query, message):
    assert message in text_of(client.get("/", query))


def test_typing_gets_only_the_results(client):
    response = client.get("/", {"q": "phen"}, headers={"HX-Request": "true"})
    assert "phenol" in response.text.lower()
    assert "<form" not in response.text
    assert "HX-Request" in response["Vary"]


@pytest.mark.parametrize(
    "query", [{"smiles": "C("}, {"smiles": "C", "size": "99999x99999"}, {"smiles": "C", "size": ""}]
)
def test_a_bad_drawing_is_refused_as_plain_text(client, query):
    response = client.get("/structure.svg", query)
    assert (response.status_code, response["Content-Type"].split(";")[0]) == (400, "text/plain")

import pytest

from curation.editing.bulk import update_records
from curation.models import DescriptorSet
from partdb.templatetags.pages import fixed
from predictions.serving.live import open_predictor
from predictions.snapshots.recipes import Stage
from predictions.training.runs import train_now
from tests.partdb.web.reading import text_of

pytestmark = pytest.mark.usefixtures("sample_site")

NEW = "CCCCOCCC#N"


def ask(client, path="/predict/", **query):
    return client.get(path, query)


@pytest.mark.parametrize(
    ("solute", "solvent", "basis"),
    [("benzene", "hexane", "measured"), ("CCCCCBr", "hexane", "calculated"), (NEW, "CCOC(C)=O", "estimated")],
)
def test_the_page_shows_the_predictors_answer_with_its_interval_and_basis(client, solute, solvent, basis):
    predictor = open_predictor()
    (route,) = predictor.routes([predictor.phase(solvent)], predictor.phases.air)
    answer = predictor.log_k(predictor.describe([predictor.compound(solute)]), route)[0]
    response = ask(client, smiles=solute, solvent=solvent)
    assert f"{fixed(answer.value)}95 % interval {fixed(answer.low)} to {fixed(answer.high)} {basis}" in text_of(
        response
    )
    ratio = response.context["ratio"]
    assert sum(term.product for term in ratio.terms) == pytest.approx(ratio.by_equation.value, abs=0.005)
    assert any(each.measurement for each in response.context["evidence"].weighed) == (basis == "measured")


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ({"solvent": "1-octanol", "against": "water"}, [True, False]),
        ({"solvent": "water", "against": "1-octanol"}, [True, False]),
        ({"solvent": "dry 1-octanol", "against": "water"}, [False, True]),
        ({"solvent": "1-octanol", "against": "water", "wet": "no"}, [False, True]),
        ({"solvent": "1-octanol"}, [False]),
        ({"solvent": "hexane", "against": "water"}, [False]),
    ],
)
def test_wet_and_dry_are_named_and_octanol_against_water_shows_both(client, query, order):
    response = ask(client, smiles=NEW, **query)
    assert [ratio.route.wet for ratio in response.context["ratios"]] == order
    assert all(("wet " if wet else "dry ") in text_of(response).partition("log K(")[2] for wet in order)


def test_a_temperature_is_honoured_or_refused(client):
    assert "at 37 °C" in text_of(ask(client, smiles=NEW, solvent="membrane lipid", against="water", temperature="37"))
    assert "at 60 °C" in text_of(ask(client, smiles=NEW, solvent="hexane", temperature="60 °C"))
    refused = ask(client, smiles=NEW, solvent="hexane", temperature="160 °C")
    assert "and not 160 °C" in text_of(refused)
    assert "ratio" not in refused.context
    assert "go with a solvent or a property. Name one" in text_of(ask(client, smiles=NEW, temperature="60"))


def test_log_d_of_an_acid_one_unit_above_its_pka(client):
    query = {"smiles": "CCCCC(=O)O", "solvent": "hexane", "against": "water"}
    assert "neutral form. For all its charge states together, give a pH" in text_of(ask(client, **query))
    ratio = ask(client, **query, ph=5.8, pka_acid=4.8).context["ratio"]
    assert ratio.at_ph.answer.value - ratio.answer.value == pytest.approx(-1.0414, abs=1e-4)
    assert "9.1 % uncharged" in text_of(ask(client, **query, ph=5.8, pka_acid=4.8)).replace("\xa0", " ")
    assert "Give the pH too" in text_of(ask(client, **query, pka_acid=4.8))


@pytest.mark.parametrize("path", ["/predict/", "/predict/report/"])
@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ({"smiles": "NCC(=O)O", "property": "pka_acid"}, "carboxylic acid +1/0"),
        ({"smiles": "CCCCCC", "property": "pka_base"}, "no basic group"),
        ({"smiles": "CCCCN", "property": "log_kow", "ph": 7, "temperature": "10 °C"}, "log D at pH 7"),
        ({"smiles": "CCCCN", "solvent": "hexane", "against": "water", "ph": 2}, "The value lies between"),
        ({"smiles": "benzene", "solvent": "water", "temperature": "-5 °C"}, "Enthalpy of transfer into water"),
    ],
)
def test_the_page_and_its_report_explain_a_temperature_and_a_ph(client, path, query, shown):
    assert shown in text_of(ask(client, path, **query))


@pytest.mark.parametrize(("word", "basis"), [("yes", "estimated"), ("no", "measured"), ("", "measured")])
def test_estimate_takes_yes_and_no(client, word, basis):
    response = ask(client, smiles="benzene", solvent="hexane", estimate=word)
    assert response.context["ratio"].answer.basis == basis
    assert (" checked" in str(response.context["form"]["estimate"])) == (word == "yes")


def test_the_users_own_equation(client):
    own = DescriptorSet.objects.get(solute__smiles="Oc1ccccc1")
    response = ask(client, "/predict/equation/", smiles="phenol", s=2, l=0.5, c="−1", rmse=0.1, against="water")
    answer = response.context["ratio"].answer
    assert answer.value == pytest.approx(2 * own.S + 0.5 * own.L - 1)
    assert answer.error >= 0.1
    assert "log K(your phase / water)" in text_of(response)
    assert "Give the coefficients" in text_of(ask(client, "/predict/equation/", smiles="phenol", s=""))


def test_fragments_are_marked_for_the_published_method(client):
    response = ask(client, smiles=NEW, method="brown2022")
    basicity = next(each for each in response.context["descriptors"] if each.name == "B")
    assert sum(each.contribution for each in basicity.fragments) == pytest.approx(basicity.answer.value)
    assert "&amp;atoms=" in response.text


def test_neighbours_are_other_solutes_with_their_own_values(client):
    found = ask(client, smiles="CCCCO", solvent="hexane").context["analogues"]
    assert len(found) == 4
    assert all(each.smiles != "CCCCO" and each.answer.basis != "estimated" for _, each in found)


def test_properties_come_all_together_or_one_in_full(client):
    values = {each.choice.key: each for each, _ in ask(client, "/predict/properties/", smiles=NEW).context["values"]}
    assert "no model" in values["mp"].problem
    assert ask(client, smiles=NEW, property="log_kow").context["single"].answer == values["log_kow"].answer


def test_a_misspelt_solute_gets_a_suggestion_and_no_number(client):
    response = ask(client, smiles="toleune", solvent="hexane")
    assert "ratio" not in response.context
    assert client.get(response.context["meant"][0][1]).context["compound"].form == "Cc1ccccc1"


def test_the_permalink_gives_the_same_answer_after_the_records_change(client):
    before = ask(client, smiles="CCCCCBr", solvent="hexane").context
    update_records(DescriptorSet.objects.filter(solute__smiles="CCCCCBr"), user=None, reason="Remeasured", L=4.1)
    assert train_now(Stage.CORE) == []
    assert ask(client, smiles="CCCCCBr", solvent="hexane").context["ratio"].answer != before["ratio"].answer
    pinned = client.get(before["snapshot_context"].permalink)
    assert pinned.context["ratio"].answer == before["ratio"].answer
    assert "This is snapshot 1" in text_of(pinned)
    assert f"/solutes/{before['compound'].record_id}/?snapshot=1" in pinned.text


@pytest.mark.parametrize("number", ["99", "-1", "one", "٣", "9" * 30])
def test_an_unknown_snapshot_is_not_found(client, number):
    assert ask(client, smiles="CCO", snapshot=number).status_code == 404

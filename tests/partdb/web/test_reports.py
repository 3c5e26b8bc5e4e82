import pytest
from django.urls import reverse
from lxml import html


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.fromstring(response.content.decode()).text_content().split())


def test_each_listed_model_has_a_page_and_a_file(sample_site, client):
    listed = html.fromstring(client.get(reverse("models")).content).xpath("//tbody//a/@href")
    assert reverse("qmrf", args=[1, "best/descriptors"]) in listed
    for address in listed[:4]:
        assert b"Limits of applicability" in client.get(address).content
    assert client.get(listed[1])["Content-Disposition"].endswith('"qmrf-best-descriptors-1.xml"')


@pytest.mark.parametrize(("snapshot", "name"), [(1, "best/features"), (1, "study/none"), (99, "systems")])
def test_what_is_no_model_has_no_report(sample_site, client, snapshot, name):
    assert client.get(reverse("qmrf", args=[snapshot, name])).status_code == 404


def test_a_qprf_gives_the_apis_answer_and_names_its_models(sample_site, client):
    question = {"smiles": "CCCCCCCCCCCCOCC", "solvent": "toluene"}
    answer, report = client.get("/api/v1/predict/", question).json(), text_of(client.get(reverse("qprf"), question))
    assert f"{answer['log_k_low']:.2f} to {answer['log_k_high']:.2f}" in report
    assert f"Level {answer['log_k_ul']}:" in report
    assert "E, S, A, B and L (best)" in report
    assert "8. Regulatory purpose" in report


def test_a_measured_answer_is_credited_to_no_model(sample_site, client):
    report = text_of(client.get(reverse("qprf"), {"smiles": "benzene", "property": "log_p_liver"}))
    assert "None: the answer is measured." in report
    assert "Palomba" in report


def test_descriptors_have_a_qprf(sample_site, client):
    assert "L, level" in text_of(client.get(reverse("qprf"), {"smiles": "CCCCCCCCCCCCOCC"}))


@pytest.mark.parametrize("question", [{}, {"smiles": "c1cccn1"}, {"smiles": "CCO", "property": "log_s"}])
def test_a_question_with_no_answer_has_no_report(sample_site, client, question):
    assert "Regulatory purpose" not in text_of(client.get(reverse("qprf"), question))

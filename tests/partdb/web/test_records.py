from urllib.parse import urldefrag, urljoin

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from curation.models import DescriptorSet, Measurement, Reference, Solute, Solvent, Status
from partdb.web import context
from predictions.snapshots.recipes import Stage
from predictions.training.runs import train_now
from tests import sample
from tests.partdb.web.reading import links_of, text_of

pytestmark = pytest.mark.any_database

HOSTILE = '<script>alert("x")</script>'


def crawl(client, *starts, each_kind=2):
    """The site's responses, by address: a few of each kind that links lead to."""
    waiting, seen, responses = list(starts), {}, {}
    for address in waiting:
        path = address.partition("?")[0]
        if address.startswith(("http", "/api/", "/admin/", "/static/")):
            continue
        match = resolve(path)
        kind = seen.setdefault((match.url_name, match.url_name == "calculator" and path), set())
        if address in starts or (address not in kind and len(kind) < each_kind):
            kind.add(address)
            if address not in responses:
                response = responses[address] = client.get(address)
                if response["Content-Type"].startswith("text/html"):
                    waiting += [urldefrag(urljoin(address, link)).url for link in links_of(response)]
    return responses


def hexane():
    return Solvent.objects.get(name="hexane")


def test_every_link_leads_somewhere(sample_site, client):
    responses = crawl(client, "/", "/predict/?smiles=benzene&solvent=hexane&against=water")
    assert {address: each.status_code for address, each in responses.items() if each.status_code != 200} == {}
    kinds = {resolve(address.partition("?")[0]).url_name for address in responses}
    assert kinds >= {"solute", "solvent", "system", "measurement", "reference", "snapshot", "calculator", "drawing"}


def test_a_site_with_only_the_starter_answers_and_has_no_broken_page(db, client):
    asked = "/predict/?smiles=caffeine&solvent=toluene&against=water"
    responses = crawl(client, "/", asked, "/?q=CCO&mode=similarity")
    assert "starter snapshot" in text_of(responses[asked])
    assert responses[asked].context["ratio"].answer.basis == "estimated"
    assert {address: each.status_code for address, each in responses.items() if each.status_code != 200} == {}


def test_a_plots_points_lead_to_the_measurements(sample_site, client):
    own = Measurement.objects.filter(solvent=hexane())
    response = client.get(f"/systems/{hexane().pk}/{own[0].against_id}/")
    assert response.context["plotted"] == own.count()
    assert response.context["scatter"] == pytest.approx(0.1, abs=0.03)
    linked = {int(part.partition("/")[0]) for part in response.context["plots"][0].split('href="/measurements/')[1:]}
    assert len(linked) > own.count() / 2
    assert linked <= set(own.values_list("pk", flat=True))


def test_the_reversed_system_has_the_opposite_equation(sample_site, client):
    water = Solvent.objects.get(name="water").pk
    there, back = (
        client.get(f"/systems/{a}/{b}/").context["used"][0] for a, b in ((hexane().pk, water), (water, hexane().pk))
    )
    assert [each.value for each in there.coefficients if each] == [-each.value for each in back.coefficients if each]


def edit(record, reason, **values):
    for name, value in values.items():
        setattr(record, name, value)
    record._change_reason = reason
    record.save()


def test_history_shows_approved_versions_and_text_stays_text_and_drafts_show_nowhere(sample_site, client, curator):
    solute = Solute.objects.create(name="secret first name", entered="CCCCCOCCCl")
    edit(solute, "secret reason", name="secret second name")
    solute._history_user = curator
    edit(solute, "Checked", name="ether", status=Status.APPROVED)
    edit(solute, "secret withdrawal", name="secret third name", status=Status.DRAFT)
    edit(solute, HOSTILE, name=HOSTILE, status=Status.APPROVED)
    draft = Solute.objects.create(name="secret solute", entered="CCCCCOCCBr")
    hidden = Reference.objects.create(citation="secret reference")
    shown = Reference.objects.create(citation=HOSTILE, status=Status.APPROVED)
    values = {"solute": solute, "S": 0.6, "A": 0, "B": 0.5, "L": 4.2}
    edit(DescriptorSet.objects.create(**values, reference=hidden, status=Status.APPROVED), "Cited", reference=shown)
    DescriptorSet.objects.create(**values, E=7.654, reference=shown)
    air = Solvent.objects.get(name="air")
    measured = Measurement.objects.create(
        solute=solute, solvent=hexane(), against=air, value=4.4, reference=shown, status=Status.APPROVED
    )
    assert train_now(Stage.CORE) == []
    edit(solute, "secret until the next snapshot", name="secret fourth name")

    page = client.get(f"/solutes/{solute.pk}/")
    assert f"name: ether → {HOSTILE}" in text_of(page)
    assert f"reference: another record → {HOSTILE}" in text_of(page)
    assert "(curator)" not in page.text
    starts = [
        f"/solutes/{solute.pk}/",
        f"/solvents/{hexane().pk}/",
        f"/measurements/{measured.pk}/",
        f"/references/{shown.pk}/",
    ]
    starts += [
        "/?q=script",
        "/?q=COCC&mode=substructure",
        "/predict/?smiles=CCCCCOCCBr&solvent=hexane",
        "/data/references/",
    ]
    client.force_login(curator)
    assert "(curator)" in client.get(starts[0]).text
    for address, response in crawl(client, *starts, each_kind=1).items():
        assert not any(text in response.text for text in ("secret", "7.654", "<script>")), address
    assert client.get("/", {"q": "secret solute"}).context["hits"].ids == []
    assert [client.get(path).status_code for path in (f"/solutes/{draft.pk}/", f"/references/{hidden.pk}/")] == [
        404,
        404,
    ]


@pytest.mark.parametrize(
    "path", ["/solutes/0/", f"/solvents/{2**70}/", "/systems/1/1/", "/snapshots/5/", "/calculate/x/"]
)
def test_what_is_not_there_is_not_found(sample_site, client, path):
    assert client.get(path).status_code == 404


def test_query_counts_do_not_grow_with_page_size(sample_site, client, curator, monkeypatch):
    client.force_login(curator)
    reference = Reference.objects.get(citation=sample.CITATION).pk
    paths = [
        "/?A_min=0",
        f"/solvents/{hexane().pk}/",
        f"/references/{reference}/",
        "/data/solvents/",
        "/data/references/",
    ]

    def visit(size):
        monkeypatch.setattr(context, "PAGE_SIZE", size)
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                rows = client.get(path).context["rows"]
            yield len(queries), len(rows)

    list(visit(2))
    for (few, small), (many, large) in zip(list(visit(2)), list(visit(50)), strict=True):
        assert small == 2 < large
        assert few == many <= 8


def test_a_closed_site_shows_only_its_sign_in(sample_site, client, settings, researcher):
    settings.PARTDB_PUBLIC = False
    for path in ("/", "/predict/?smiles=CCO", "/solutes/1/", "/structure.svg?smiles=C", "/data/"):
        assert client.get(path).url.startswith("/sign-in/")
    assert "Snapshot" not in client.get("/sign-in/").text
    client.force_login(researcher)
    assert client.get("/").status_code == 200

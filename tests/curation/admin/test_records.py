import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.admin.display import admin_url
from curation.models import (
    Citation,
    DescriptorSet,
    Finding,
    Measurement,
    Property,
    Proposal,
    Reference,
    Solute,
    Solvent,
    Status,
    SystemParameters,
)
from tests.curation.doors import act, save
from tests.curation.records import descriptors, log_k, phase, reference, solute, stored
from tests.curation.stand_in import service  # noqa: F401

RECORDS = [Solute, Solvent, DescriptorSet, SystemParameters, Measurement, Citation, Reference]


@pytest.fixture
def as_curator(client, curator):
    client.force_login(curator)
    return client


@pytest.fixture
def as_contributor(client, contributor):
    client.force_login(contributor)
    return client


def one_of_each(name, length=2, **fields):
    paper, compound = reference(name, **fields), solute("C" * length, name, **fields)
    cited = {"reference": paper, "status": Status.APPROVED, **fields}
    liquid = phase(name, kind="liquid", compound=compound, **fields)
    SystemParameters.objects.create(solvent=liquid, against=phase("air"), **dict.fromkeys("sabvlc", 1), **cited)
    Citation.objects.create(measurement=log_k(compound, name, "air", 1, **cited), **cited)
    descriptors(compound, **cited)
    Finding.objects.create(key=name, kind="residual", severity=1, solute=compound)


@pytest.mark.parametrize("model", RECORDS)
def test_every_screen_opens_shows_text_as_text_and_saves_unchanged(as_curator, model):
    one_of_each("<i>name</i>")
    record = model.objects.earliest("pk")
    for view in [
        ("changelist",),
        ("add",),
        ("deleted",),
        *((name, record.pk) for name in ("change", "history", "delete")),
    ]:
        response = as_curator.get(admin_url(model, *view), {"q": "name"} if view == ("changelist",) else {})
        assert response.status_code == 200
        assert "<i>name" not in response.text
    assert save(as_curator, record).redirect_chain
    assert stored(record).version == 1


@pytest.mark.parametrize("model", [*RECORDS, Finding])
def test_a_list_makes_as_many_queries_for_many_rows_as_for_one(as_curator, model):
    counts = []
    for lengths in ([1], range(2, 6)):
        for length in lengths:
            one_of_each(f"name {length}", length)
        with CaptureQueriesContext(connection) as queries:
            as_curator.get(admin_url(model, "changelist"))
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("model", RECORDS)
def test_a_contributor_sees_no_trace_of_anothers_draft(as_contributor, model):
    one_of_each("secret", status=Status.DRAFT)
    draft = model.objects.filter(status=Status.DRAFT).get()
    views = [("changelist",), ("add",), ("deleted",), *((name, draft.pk) for name in ("change", "history", "delete"))]
    pages = [as_contributor.get(admin_url(model, *view), follow=True) for view in views]
    for field in model.links():
        asked = {"app_label": "curation", "model_name": model._meta.model_name, "field_name": field.name}
        pages.append(as_contributor.get("/admin/autocomplete/", asked))
    assert pages[0].status_code == pages[1].status_code == 200
    assert not any("secret" in page.text for page in pages)
    assert as_contributor.get(admin_url(Finding, "changelist")).status_code == 403


@pytest.mark.parametrize("term", ["butene", "0624-64-6", "CC=CC", "IAQRGUVFOMOMEM-UHFFFAOYSA-N", "BUTYLENE"])
def test_a_solute_and_its_values_are_found_by_any_identifier(as_curator, term):
    wanted = descriptors(solute("C/C=C/C", "trans-2-butene", cas="624-64-6", synonyms="butylene"))
    descriptors(solute())
    for record in (wanted, wanted.solute):
        found = as_curator.get(admin_url(record, "changelist"), {"q": term}).context["cl"].result_list
        assert list(found) == [record]


def test_a_property_that_names_two_phases_lists_their_values_in_both_directions(as_curator):
    Property.objects.create(key="log_kaw", name="log Kaw", solvent=phase("air"), against=phase("water"))
    ethanol = solute()
    wanted = {log_k(ethanol, "air", "water", -3), log_k(ethanol, "water", "air", 3)}
    log_k(ethanol, "oil", "air", 2)
    listed = as_curator.get(admin_url(Measurement, "changelist"), {"property": "log_kaw"}).context["cl"].result_list
    assert set(listed) == wanted


def test_the_history_shows_who_why_before_and_after_and_restores_any_version(as_curator):
    record = descriptors(solute())
    save(as_curator, record, E="0.75", reason="Table 2")
    latest = as_curator.get(admin_url(record, "history", record.pk)).context["versions"][0]
    assert (latest.entry.history_user.username, latest.entry.history_change_reason) == ("curator", "Table 2")
    assert [(change.field, change.before, change.after) for change in latest.changes] == [("E", 0.25, 0.75)]

    restore = admin_url(record, "restore", record.history.earliest().history_id)
    assert "Someone else changed" in as_curator.post(restore, {"seen": 1}, follow=True).text
    as_curator.post(restore, {"seen": 2})
    assert (stored(record).E, stored(record).version) == (0.25, 3)


def test_a_deleted_record_can_be_restored(as_curator):
    record = solute(name="ethanol")
    Finding.objects.create(key="k", kind="residual", severity=1, solute=record)
    as_curator.post(admin_url(record, "delete", record.pk), {"post": "yes"})
    (deletion,) = as_curator.get(admin_url(Solute, "deleted")).context["versions"]
    as_curator.post(admin_url(Solute, "restore", deletion.entry.history_id))
    assert (stored(record).name, stored(record).inchikey) == ("ethanol", record.inchikey)


def test_the_second_editor_gets_a_conflict_and_keeps_what_they_typed(as_curator):
    record = solute()
    save(as_curator, record, name="first")
    page = save(as_curator, record, name="second", seen=1).text
    assert "Someone else changed" in page
    assert 'value="second"' in page
    assert stored(record).name == "first"


@pytest.mark.parametrize(("entered", "message"), [("c1cccn1", "[nH]"), ("OCC", "already on record")])
def test_a_bad_or_repeated_structure_is_explained_on_the_form(as_curator, entered, message):
    solute("CCO")
    assert message in as_curator.post(admin_url(Solute, "add"), {"entered": entered, "status": "draft"}).text
    assert Solute.objects.count() == 1


def test_a_contributors_edit_waits_for_a_curator(as_contributor, curator):
    client, record = as_contributor, descriptors(solute())
    assert "Waiting for a curator" in save(client, record, E="0.3", status="rejected").text
    page = admin_url(Proposal, "change", Proposal.objects.get().pk)
    assert client.post(page, {"choice": "accept"}).status_code == 403
    act(client, "reject", record)
    act(client, "delete_selected", record, post="yes")
    assert stored(record).version == 1
    client.force_login(curator)
    client.post(page, {"choice": "accept"})
    assert (stored(record).E, stored(record).status) == (0.3, Status.APPROVED)


def test_bulk_approval_reports_what_came_along_and_keeps_the_reason(as_curator):
    record = descriptors(solute(status=Status.DRAFT), status=Status.DRAFT)
    assert "Approved 1 descriptor set, and 1 " in act(as_curator, "approve", record, reason="Checked")
    assert record.history.latest().history_change_reason == "Checked"


def test_approving_a_rejected_twin_is_refused_in_words(as_curator):
    solute()
    assert "twice" in act(as_curator, "approve", solute(status=Status.REJECTED))


WORK = {
    "title": ["Partitioning of CO<sub>2</sub> &amp; N<sub>2</sub>"],
    "author": [{"given": "A.", "family": "Author"}, {"family": "Mononym"}, {"name": "The Group"}],
    "container-title": ["J. Tests"],
    "volume": "7",
    "article-number": "12",
    "issued": {"date-parts": [[2020]]},
}


def test_a_doi_fills_the_reference_from_crossref(as_curator, service):  # noqa: F811
    service.replies += [(429, ""), (200, {"message": WORK})]
    as_curator.post(admin_url(Reference, "add"), {"doi": "doi:10.1000/a#1", "status": "draft"})
    citation = "Author, A.; Mononym; The Group. Partitioning of CO2 & N2. J. Tests, 7, 12 (2020)."
    assert list(Reference.objects.values_list("citation", "year", "doi")) == [(citation, 2020, "10.1000/a#1")]
    assert service.asked[-1][0] == "/works/10.1000%2Fa%231"


def test_a_doi_that_crossref_lacks_is_still_valid_with_a_typed_citation(as_curator, service):  # noqa: F811
    service.replies.append((404, "Resource not found."))
    form = {"doi": "10.5281/zenodo.1", "status": "draft"}
    assert "may still be valid" in as_curator.post(admin_url(Reference, "add"), form).text
    as_curator.post(admin_url(Reference, "add"), form | {"citation": "A data set"})
    assert (Reference.objects.count(), len(service.asked)) == (1, 1)

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.editing.proposals import accept
from curation.importing import requests
from curation.importing.options import Options
from curation.models import ImportBatch, Measurement, Property, Proposal
from curation.tasks import run_imports

LIST = "/admin/curation/importbatch/"
TABLE = b"smiles,log Kow,reference\nCCO,-0.31,A\n<b>C(,1,A\n"


@pytest.fixture
def act(client, site):
    """Posts as the signed-in user, lets the worker run, and returns the page that they then see."""

    def post(url, **data):
        response = client.post(url, data)
        run_imports()
        return client.get(response.url) if response.status_code == 302 else response

    return post


def upload(content=TABLE, name="table.csv"):
    return SimpleUploadedFile(name, content)


def imported(user, content=TABLE, **options):
    batch = requests.submit_file(upload(content), user=user, **options)
    run_imports()
    batch.refresh_from_db()
    return batch


def test_a_curator_maps_previews_imports_and_undoes(client, act, curator):
    client.force_login(curator)
    page = act(f"{LIST}add/", file=upload(b"Stoff,Wert\nCCO,-0.31\n<b>C(,1\n"))
    url = page.request["PATH_INFO"]
    assert "Cannot tell what the table holds" in page.text

    mapping = {"column_0": "smiles", "column_1": "log_kow", "reference": "Meier 2001"}
    page = act(url, choice="import", approve="on", **mapping)
    assert "log_kow = -0.31" in page.text
    assert "<b>C(" not in page.text
    assert not Measurement.objects.exists(), "a changed mapping is previewed before it is imported"

    act(url, choice="import", approve="on", **mapping)
    stored = Measurement.objects.approved().get()
    assert (stored.reference.year, stored.created_by, stored.history.get().history_user) == (2001, curator, curator)
    refused = b"".join(client.get(url.replace("change", "refused")).streaming_content).decode()
    assert refused.startswith("Stoff,Wert,refused_because\n<b>C(,1,")

    assert "past that step" in act(url, choice="import", approve="on", **mapping).text
    assert "Undone" in act(url, choice="undo").text
    assert not Measurement.objects.exists()


def test_a_waiting_import_shows_progress_and_refreshes(client, site, curator):
    client.force_login(curator)
    page = client.post(f"{LIST}add/", {"file": upload()}, follow=True)
    assert page["Refresh"]
    assert "<progress" in page.text
    assert "No worker for imports is running" in page.text
    assert "No worker for imports" in client.get(f"/api/v1/imports/{page.context['batch'].pk}/").json()["waiting"]


def test_an_unknown_format_is_refused_at_once(client, act, curator):
    client.force_login(curator)
    assert "Cannot tell the format" in act(f"{LIST}add/", file=upload(name="table.docx")).text
    assert not ImportBatch.objects.filter(source="").exists()


def test_a_discarded_upload_is_deleted(client, act, contributor):
    client.force_login(contributor)
    url = act(f"{LIST}add/", file=upload()).request["PATH_INFO"]
    batch = ImportBatch.objects.get(source="")
    act(url, choice="discard")
    assert not ImportBatch.objects.filter(source="").exists()
    assert not batch.upload.storage.exists(batch.upload.name)


def test_a_contributor_makes_only_drafts_which_a_curator_approves(client, act, contributor, curator):
    client.force_login(contributor)
    url = act(f"{LIST}add/", file=upload()).request["PATH_INFO"]
    same = {"column_0": "smiles", "column_1": "log_kow", "column_2": "reference"}
    assert act(url, choice="import", approve="on", **same).status_code == 403
    act(url, choice="import", **same)
    assert act(url, choice="approve").status_code == 403
    assert act(f"{LIST}add/", source="opera").status_code == 403
    assert Measurement.objects.get().status == "draft"

    client.force_login(curator)
    act(url, choice="approve")
    assert Measurement.objects.approved().get().history.latest().history_user == curator
    client.force_login(contributor)
    assert act(url, choice="undo").status_code == 403


def test_uploads_and_drafts_are_hidden_from_other_contributors(client, site, contributor, django_user_model):
    batch = imported(contributor)
    other = django_user_model.objects.create_user("other", is_staff=True)
    other.groups.set(contributor.groups.all())
    client.force_login(other)
    assert "table.csv" not in client.get(LIST).text
    for view in ("change", "refused"):
        assert client.get(f"{LIST}{batch.pk}/{view}/").status_code == 404
    assert "table.csv" not in client.get(f"{LIST}{batch.pk}/history/", follow=True).text
    assert imported(other, preview=True).counts == {"new": 1, "refused": 1}
    assert imported(other, b"smiles\nCCO\n", preview=True).counts == {"new": 1}


def test_a_contributors_correction_is_a_proposal(site, contributor, curator):
    table = b"smiles,E,reference\nCCO,0.25,A\n"
    imported(curator, table, approve=True)
    for _ in range(2):
        assert imported(contributor, table.replace(b"0.25", b"0.3"), options=Options(replace=True)).counts == {
            "changed": 1
        }
    proposal = Proposal.objects.get()
    assert (proposal.record.E, proposal.after) == (0.25, {"E": 0.3})
    accept(proposal, user=curator)
    assert Proposal.objects.get().record.E == 0.3


def test_a_contributor_cannot_create_a_property(site, contributor):
    batch = imported(contributor, b"smiles,value\nCCO,1\n", options=Options(property="odour"))
    assert "Ask a curator" in batch.error
    assert not Property.objects.filter(key="odour").exists()


def test_a_role_lost_while_waiting_stops_the_import(site, curator, researcher):
    with pytest.raises(PermissionDenied):
        requests.submit_file(upload(), user=researcher)
    batch = requests.submit_file(upload(), user=curator, approve=True)
    with pytest.raises(ValidationError, match="busy"):
        requests.confirm(batch, user=curator)
    curator.groups.clear()
    run_imports()
    assert not Measurement.objects.exists()


def test_a_column_that_may_be_predicted_is_read_once_the_user_chooses_its_meaning(client, act, curator):
    client.force_login(curator)
    page = act(f"{LIST}add/", file=upload(b"Predicted values\nsmiles,log Kow\nCCO,-0.31\n"))
    assert page.context["batch"].error
    page = act(page.request["PATH_INFO"], choice="preview", column_0="smiles", column_1="log_kow")
    assert page.context["batch"].counts == {"new": 1}

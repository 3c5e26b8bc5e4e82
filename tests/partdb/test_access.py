"""Walks every URL of the site, the API and admin in every role."""

import io
import logging
import re
import zipfile

import pytest
from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.urls import get_resolver

from curation.editing.submitting import submit
from curation.models import DescriptorSet, ImportBatch, Measurement, Reference, Solute, Solvent, Status
from curation.models.roles import CONTRIBUTORS
from partdb.logs import OneLineFormatter
from predictions.models import PredictionBatch
from predictions.snapshots.recipes import Stage
from predictions.training.runs import train_now
from tests.processes import PASSWORD

pytestmark = pytest.mark.any_database

DRAFT, APPROVED = 9001, 9002
SECRET, SECRET_SMILES, SECRET_VALUE = "Confidentia", "Oc1ccccc1CC(Br)C(I)CF", 0.98761
HOSTILE = "=1+1<script>alert(1)</script>\"'><img src=x onerror=alert(1)>"
OPEN_TO_ALL = {"/health/", "/sign-in/", "/sign-out/", "/admin/login/"}
QUERIES = [
    "",
    "?q=Confident&term=Confident&name__icontains=Confident&app_label=curation&model_name=measurement&field_name=solute",
    "?q=Oc1ccccc1CC&smiles=Oc1ccccc1CCCCI&solvent=toluene&mode=substructure&status=draft&other=1",
    f"?q={HOSTILE}&smiles={HOSTILE}&solvent=CCCCCCCCCCCCCCCCCCO",
    "?smiles=CCCCCCCCCCCCCCCCCCO&solvent=CCCCCCCCCCCCCCCCCCO&q=script",
]


def routes(patterns, prefix="/"):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


@pytest.fixture
def urls(sample_site):
    """Every route, filled in to point at another contributor's drafts and uploads, and at hostile approved text."""
    owner = User.objects.create_user("another")
    owner.groups.add(Group.objects.get(name=CONTRIBUTORS))
    air = Solvent.objects.get(name="air")
    for key, smiles, value in ((DRAFT, SECRET_SMILES, SECRET_VALUE), (APPROVED, "CCCCCCCCCCCCCCCCCCO", 0.4)):
        own = {"id": key, "created_by": owner}
        reference = Reference.objects.create(citation=SECRET, **own)
        solute = Solute.objects.create(name=SECRET, entered=smiles, **own)
        solvent = Solvent.objects.create(name=f"{SECRET} {key}", compound=solute, **own)
        cited = {"solute": solute, "reference": reference, **own}
        values = DescriptorSet.objects.create(S=SECRET_VALUE, **cited)
        ratio = Measurement.objects.create(solvent=solvent, against=air, value=SECRET_VALUE, **cited)
        if key == APPROVED:
            # Their drafts said something else, and that stays in their history.
            reference.citation = solute.name = solvent.name = HOSTILE
            values.S = ratio.value = value
            for record in (reference, solute, solvent, values, ratio):
                record.status = Status.APPROVED
                record.save()
            solute.synonyms = SECRET
            submit(solute, user=User.objects.get(pk=owner.pk), reason=SECRET)
    upload = ImportBatch.objects.create(id=DRAFT, file_name=f"{SECRET}.csv", created_by=owner, state="done")
    upload.refusals.save("refused.csv", ContentFile(SECRET.encode()))
    batch = PredictionBatch.objects.create(file_name=f"{SECRET}.csv", question={}, snapshot=1, created_by=owner)
    assert train_now(Stage.CORE) == []

    fillings = {
        "<int:history_id>": Solute.history.filter(name=SECRET).values_list("history_id", flat=True),
        "<int:(number|snapshot)>": [2],
        "<int:against>": [air.pk],
        r"<(int:\w+|path:\w+_id|id)>": [DRAFT, APPROVED],
        "(?<=calculate/)<slug:key>": ["rank"],
        "<slug:key>": [batch.key],
        "<slug:name>": ["solutes", "measurements", "references"],
        "<slug:extension>": ["csv"],
        r"<\w+:name>": ["best/descriptors"],
    }
    found = [route for route in routes(get_resolver().url_patterns) if not re.search(r"[\^$]", route)]
    for mark, values in fillings.items():
        found = list(dict.fromkeys(re.sub(mark, str(value), route) for route in found for value in values))
    assert [url for url in found if "<" in url] == []
    return found


def text_of(response):
    content = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")


def walk(client, urls):
    """The pages that show a secret. No page may fail, run a user's markup, or come without its policy."""
    leaks = set()
    for url in urls:
        for query in QUERIES:
            response = client.get(url + query)
            text = text_of(response)
            assert response.status_code < 500, url + query
            assert "default-src 'self'" in response["Content-Security-Policy"]
            if re.search("html|svg", response.get("Content-Type", "")):
                assert not re.search("<script>alert|<img src=x", text), url + query
            if url.endswith(".csv"):
                assert not re.search(r'(^|,)"?=1\+1', text, re.MULTILINE), url
            if re.search(f"{SECRET}|{str(SECRET_VALUE)[:6]}|C\\(Br\\)C\\(I\\)|C\\(I\\)C\\(Br\\)", text):
                leaks.add(url)
            if response.status_code in (302, 403, 404, 405) or re.search(r"\d{4}|/(add|schema)/", url):
                break  # No query changes these.
    return leaks


@pytest.mark.parametrize("role", ["anonymous", "researcher", "contributor"])
def test_drafts_their_history_and_uploads_leak_nowhere(client, urls, role, request):
    if role != "anonymous":
        client.force_login(request.getfixturevalue(role))
    assert walk(client, urls) == set()


def test_a_curator_sees_drafts_in_admin_and_not_in_what_researchers_get(client, urls, curator):
    client.force_login(curator)
    shown = walk(client, urls)
    assert {f"/admin/curation/solute/{DRAFT}/change/", f"/admin/curation/solute/{APPROVED}/history/"} <= shown
    assert not [url for url in shown if re.search("predict|datasets|snapshots|search", url)]


def test_a_closed_site_shows_a_stranger_only_the_sign_in(client, urls, settings, researcher):
    settings.PARTDB_PUBLIC = False
    for method in (client.get, client.post):
        assert {url for url in urls if method(url).status_code not in (302, 401, 403)} <= OPEN_TO_ALL
    client.force_login(researcher)
    assert client.get("/api/v1/solutes/").status_code == client.get("/").status_code == 200


@pytest.mark.parametrize("page", ["/sign-in/", "/admin/login/"])
def test_repeated_wrong_passwords_lock_the_sign_in(client, curator, page):
    for _ in range(5):
        client.post(page, {"username": "curator", "password": "guess"})
    assert client.post(page, {"username": "curator", "password": PASSWORD}).status_code == 429


def test_users_text_cannot_forge_a_log_line():
    record = logging.makeLogRecord({"msg": "No solvent %s", "args": ("x\nERROR forged\x1b[2J",)})
    assert OneLineFormatter().format(record) == r"No solvent x\nERROR forged\x1b[2J"


def test_pages_are_refused_past_the_request_rate(client, settings, db):
    settings.PARTDB_API_RATE = 2
    responses = [client.get("/calculate/", REMOTE_ADDR="127.0.0.9") for _ in range(6)]
    assert responses[0].status_code == 200
    assert any(response.status_code == 429 and int(response["Retry-After"]) > 0 for response in responses)

import hashlib
import io
import zipfile

import pytest
from lxml import html

from curation.editing.bulk import update_records
from curation.models import DescriptorSet
from predictions.models import SnapshotEntry
from predictions.predictor.predictor import Predictor
from predictions.serving.live import live_number
from predictions.snapshots.recipes import Stage
from predictions.snapshots.snapshot import Snapshot
from predictions.training import publishing
from predictions.training.runs import train_now

ROOT = "/admin/predictions/snapshotentry"


@pytest.fixture
def desk(client, sample_site, curator):
    client.force_login(curator)
    return client


def edit_phenol(user, **values):
    update_records(DescriptorSet.objects.filter(solute__name="phenol"), user=user, reason="Copied anew", **values)
    train_now(Stage.CORE)


def test_a_held_snapshot_names_the_edits_and_a_curator_can_overrule_the_hold(desk, curator):
    edit_phenol(curator, L=38)
    page = desk.get(f"{ROOT}/2/change/").text
    assert all(text in page for text in ("Held", "rmse_L rose", "Descriptors of phenol", "Copied anew", "curator"))
    assert live_number() == 1
    desk.post(f"{ROOT}/2/change/", {"decision": "live"})
    assert live_number() == 2


def test_two_snapshots_are_compared_and_one_rolled_back_to(desk, curator):
    edit_phenol(curator, S=1.02)
    page = desk.get(f"{ROOT}/2/compare/", {"other": 1})
    (table,) = page.context["tables"]
    assert (table.name, table.changed, [(c.quantity, c.after) for c in table.examples]) == (
        "descriptor sets",
        1,
        [("S", 1.02)],
    )
    assert page.context["sections"]["Estimated descriptors that moved most"][0].subject == "phenol"

    desk.post(f"{ROOT}/1/change/", {"decision": "live"})
    assert live_number() == 1
    assert "Rolled back" in desk.get(f"{ROOT}/").text
    desk.post(f"{ROOT}/1/change/", {"decision": "resume"})
    assert live_number() == 2
    assert "best/descriptors" in desk.get("/admin/predictions/run/").text


def test_a_release_keeps_its_name_and_its_bundle_checks_out_and_predicts(desk, tmp_path):
    for name in ("2027.1", "another"):
        desk.post(f"{ROOT}/1/change/", {"decision": "release", "name": name})
    assert SnapshotEntry.objects.get().release == "2027.1"

    content = desk.get(f"{ROOT}/1/bundle/").getvalue()
    with zipfile.ZipFile(io.BytesIO(content)) as bundle:
        sums = dict(reversed(line.split("  ")) for line in bundle.read("SHA256SUMS").decode().splitlines())
        assert {"measurements.csv", "references.bib", "TERMS.txt", "CITATION.txt", "manifest.json"} < sums.keys()
        assert all(hashlib.sha256(bundle.read(name)).hexdigest() == digest for name, digest in sums.items())
    (tmp_path / "release.zip").write_bytes(content)
    assert Predictor(Snapshot.open(tmp_path / "release.zip")).compound("phenol").form == "Oc1ccccc1"


def test_a_contributor_can_neither_see_nor_move_snapshots(client, sample_site, contributor):
    client.force_login(contributor)
    assert client.get(f"{ROOT}/1/change/").status_code == 403
    assert client.post(f"{ROOT}/1/change/", {"decision": "release", "name": "mine"}).status_code == 403


PAGES = ("/admin/", "/admin/curation/solute/", "/admin/curation/measurement/add/", "/admin/password_change/")


def notices(client, path):
    return html.fromstring(client.get(path).text).xpath("//*[@id='not-going-live']")


def test_every_admin_page_says_while_a_hold_keeps_edits_from_going_live(desk, curator):
    assert notices(desk, "/admin/") == []
    edit_phenol(curator, L=38)
    for path in (*PAGES, f"{ROOT}/", f"{ROOT}/1/change/"):
        (notice,) = notices(desk, path)
        assert "Snapshot 2 is held" in notice.text_content()
        assert notice.xpath(".//a/@href") == [f"{ROOT}/2/change/"]
    desk.post(f"{ROOT}/2/change/", {"decision": "live"})
    assert notices(desk, "/admin/") == []


def test_a_contributor_is_told_of_a_rollback_without_a_link_and_a_visitor_is_not_told(desk, curator, contributor):
    edit_phenol(curator, S=1.02)
    desk.post(f"{ROOT}/1/change/", {"decision": "live"})
    assert notices(desk, "/admin/")[0].xpath(".//a/@href") == [f"{ROOT}/1/change/"]
    desk.force_login(contributor)
    (notice,) = notices(desk, "/admin/")
    assert "Rolled back to snapshot 1" in notice.text_content()
    assert notice.xpath(".//a") == []
    desk.logout()
    assert notices(desk, "/admin/login/") == []


def test_the_notice_costs_one_query(sample_site, curator, django_assert_num_queries):
    edit_phenol(curator, L=38)
    with django_assert_num_queries(1):
        assert publishing.standstill().number == 2

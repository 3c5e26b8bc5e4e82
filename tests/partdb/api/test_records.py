import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.models import DescriptorSet, Measurement, Proposal, Reference, Solute, Solvent

LISTS = ["solutes", "descriptor-sets", "solvents", "systems", "measurements", "references", "snapshots"]


def results(client, path, **filters):
    response = client.get(path, {"limit": 1000} | filters)
    assert response.status_code == 200, response.content
    return response.json()["results"]


def test_queries_do_not_grow_with_the_page(api):
    for name in LISTS:
        for limit in (1, 1000):
            with CaptureQueriesContext(connection) as queries:
                assert results(api(), f"{name}/", limit=limit)
            assert len(queries) == (2 if name in ("solutes", "snapshots") else 1), name


def test_a_detail_is_its_row_of_the_list(api):
    for name in LISTS[:-1]:
        row = results(api(), f"{name}/")[-1]
        assert api().get(f"{name}/{row['id']}/").json() == row


def test_pages_neither_repeat_nor_skip_while_records_go(api):
    expected, seen, url = (
        list(Measurement.objects.order_by("pk").values_list("pk", flat=True)),
        [],
        "measurements/?count=1",
    )
    assert api().get(url).json()["count"] == len(expected)
    while url:
        page = api().get(url).json()
        seen += [row["id"] for row in page["results"]]
        Measurement.objects.filter(pk=seen[-1]).update(status="rejected")
        url = page["next"]
    assert seen == expected


def test_filters(api):
    rows = results(api(), "measurements/", solvent__name__iexact="TOLUENE", value__gte=3, value__lt=4)
    assert len(rows) == Measurement.objects.filter(solvent__name="toluene", value__gte=3, value__lt=4).count() > 0
    assert {row["name"] for row in results(api(), "solutes/", name__in="phenol,1-octanol")} == {"phenol", "1-octanol"}
    assert {row["property"] for row in results(api(), "measurements/", solvent__isnull="true")} == {"log_p_liver"}
    assert {row["solvent_name"] for row in results(api(), "measurements/", property="log_kaw")} == {"water"}


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("valeu__gte=1", "Did you mean value__gte"),
        ("value=nan", "value: Enter a number"),
        ("limit=5000", "1000"),
        ("id=1&id=2", "twice"),
        ("solute__created_by__password__istartswith=a", "no parameter"),
        ("property=nothing", "no such property"),
    ],
)
def test_a_bad_filter_is_refused(api, query, told):
    response = api().get(f"measurements/?{query}")
    assert response.status_code == 400
    assert told in response.json()["error"]


def test_search(api):
    assert results(api(), "search/", q="phenl")[0]["name"] == "phenol"
    assert all("Br" in row["smiles"] for row in results(api(), "search/", q="Br", mode="substructure"))
    nearest = results(api(), "search/", q="CCCCCCCCCCCCCCO", mode="similarity", A__gte=0.3)
    assert nearest[0]["similarity"] >= nearest[-1]["similarity"] >= 0.4
    assert all(row["descriptor_sets"][0]["A"] >= 0.3 for row in nearest)


def test_a_contributors_draft_is_theirs_alone(api, contributor, researcher, curator):
    mine = api(contributor)
    solute = mine.post("solutes/", {"entered": "OCC(F)(F)CI", "name": "secret"}).json()
    assert (solute["status"], solute["smiles"]) == ("draft", "OCC(F)(F)CI")
    phenol, reference = Solute.objects.get(name="phenol").pk, Reference.objects.first().pk
    assert mine.post("descriptor-sets/", {"solute": phenol, "S": 6, "reference": reference}).status_code == 201
    for client, sees in [(api(), False), (api(researcher), False), (mine, True), (api(curator), True)]:
        assert (client.get(f"solutes/{solute['id']}/").status_code == 200) is sees
        assert bool(results(client, "solutes/", status="draft")) is sees
        assert results(client, "solutes/", name="secret") == results(client, "search/", q="OCC(F)(F)CI") == []
        assert len(client.get(f"solutes/{phenol}/").json()["descriptor_sets"]) == 1


def test_anothers_draft_is_as_absent_as_an_unused_id(api, contributor, curator):
    draft = api(curator).post("solutes/", {"entered": "OCC(F)(F)CI"}).json()["id"]
    errors = [
        api(contributor).post("solvents/", {"name": "new", "compound": key}).json()["error"].replace(str(key), "N")
        for key in (draft, 10**9)
    ]
    assert errors[0] == errors[1]


def test_who_may_write(api, researcher, contributor, curator):
    approved = {"citation": "A paper", "status": "approved"}
    codes = [api(user).post("references/", approved).status_code for user in (None, researcher, contributor, curator)]
    assert codes == [401, 403, 403, 201]


def test_an_edit_needs_the_version_and_a_contributors_is_a_proposal(api, contributor, curator):
    record = DescriptorSet.objects.first()
    url, edit = f"descriptor-sets/{record.pk}/", {"S": 2.5, "version": 1, "reason": "A misprint"}
    assert "version" in api(curator).patch(url, {"S": 2.5}).json()["fields"]
    proposed = api(contributor).patch(url, edit)
    assert (proposed.status_code, Proposal.objects.get().after) == (202, {"S": 2.5})
    assert api().get(url).json()["S"] == record.S
    assert api(curator).patch(url, edit).json()["version"] == 2
    assert api(curator).patch(url, edit | {"S": 3}).status_code == 409
    change = record.history.latest()
    assert (change.S, change.history_user, change.history_change_reason) == (2.5, curator, "A misprint")


def test_writes_are_checked_as_in_admin(api, curator):
    client, reference = api(curator), Reference.objects.first().pk
    assert "hydrogen" in client.post("solutes/", {"entered": "c1cccn1"}).json()["fields"]["entered"][0]
    assert "already" in client.post("solvents/", {"name": "AIR", "kind": "air"}).json()["error"]
    value = {"solute": Solute.objects.first().pk, "value": 1.5, "reference": reference}
    assert "two phases or a property" in client.post("measurements/", value).json()["error"]
    kow = client.post("measurements/", value | {"property": "log_kow"}).json()
    assert (kow["solvent_name"], kow["wet"], kow["against_name"]) == ("1-octanol", True, "water")


def test_deleting(api, contributor, curator):
    own = api(contributor).post("references/", {"citation": "Mine"}).json()["id"]
    assert api(contributor).delete(f"references/{own}/").status_code == 204
    assert Reference.history.filter(id=own).latest().history_user == contributor
    air = f"solvents/{Solvent.objects.get(name='air').pk}/"
    assert [api(user).delete(air).status_code for user in (contributor, curator)] == [403, 409]

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.importing import work as imports
from curation.models import DescriptorSet
from partdb.api import downloads
from predictions.batches import work as batches
from predictions.models import LivePointer
from predictions.predictor.question import Question
from predictions.predictor.tables import predict_table
from predictions.serving.live import open_predictor
from predictions.snapshots.snapshot import Snapshot
from tests.predictions.calculators.test_fits import SOLUTE

PAIR = {"solvent": "toluene", "against": "water"}


def test_get_and_post_give_the_tables_row(api):
    table = predict_table(open_predictor(), pd.DataFrame({"smiles": ["CCCCF"]}), Question(("toluene",), "water"))
    expected = table.iloc[0].to_dict() | {"log_k_measured": None}
    assert api().get("predict/", {"smiles": "CCCCF"} | PAIR).json() == expected | PAIR
    assert api().post("predict/", {"smiles": ["CCCCF"]} | PAIR).json() == {"snapshot": 1, "results": [expected]}


def test_posted_rows_keep_their_fields_and_a_bad_one_stops_no_other(api):
    rows = [
        {"id": 7, "smiles": "CCO", "solvent": "hexane"},
        {"smiles": "C1CC"},
        {"smiles": "CCO", "solvent": "octanol", "wet": False},
    ]
    good, bad, dry = api().post("predict/?against=water&snapshot=1", rows).json()["results"]
    assert (good["id"], good["error"], dry["wet_used"]) == (7, "", "no")
    assert (bad["log_k"], bad["log_k_ul"], bool(bad["error"])) == (None, None, True)


def test_log_d(api):
    answer = api().get("predict/", {"smiles": "CCCC(=O)O", "ph": 4.8, "pka_acid": 4.8} | PAIR).json()
    assert answer["log_k_low"] - answer["log_d_low"] == pytest.approx(0.301, abs=1e-3)


@pytest.mark.parametrize(
    ("query", "status", "told"),
    [
        ("smiles=C1CC", 400, "ring"),
        ("smiles=CCO&solvnet=water", 400, "Did you mean solvent"),
        ("smiles=CCO&solvent=toluene&temperature=450K", 400, "450"),
        ("smiles=CCO&solvent=toluene&ph=7&pka_acid=4", 400, "water"),
        ("smiles=CCO&snapshot=9", 404, "no snapshot 9"),
    ],
)
def test_a_refusal_says_why(api, query, status, told):
    response = api().get(f"predict/?{query}")
    assert response.status_code == status
    assert told in response.json()["error"]


def test_limits_and_bad_bodies(api):
    assert "1000" in api().post("predict/", {"smiles": ["C"] * 1001}).json()["error"]
    for body, told in [
        (b" " * 6_000_000, "5 MB"),
        (b"[" * 100_000, "not JSON"),
        (b'["\\ud800"]', "not JSON"),
        (b"1", "object"),
    ]:
        assert told in api().generic("POST", "predict/", body, "application/json").json()["error"]


def test_a_calculator_answers_get_and_post_alike(api):
    asked = {"solute": "phenol", "solvent": "toluene", "repeats": 2}
    found = api().get("calculators/extraction/", asked).json()
    assert found == api().post("calculators/extraction/", asked).json()
    assert 0 < found["recovery"]["low"] < found["recovery"]["high"] < 1
    bad = api().post(
        "calculators/shares/", {"solute": "CCO", "phases": [{"phase": "air", "amount": 1}, {"phase": "water"}]}
    )
    assert list(bad.json()["fields"]) == ["phases.1.amount"]


def test_a_fit_is_submitted_as_a_draft(api, contributor):
    url, body = "calculators/fit-descriptors/submit/", SOLUTE | {"reference": "Notebook 7"}
    assert api().post(url, body).status_code == 401
    draft = api(contributor).post(url, body).json()
    assert (draft["status"], draft["citation"], draft["L"]) == ("draft", "Notebook 7", 5)


def test_the_equation_of_a_pair_sums_its_terms(api):
    found = api().get("equation/", PAIR).json()
    toluene, water = found["terms"]
    assert (toluene["sign"], water["sign"], toluene["origin"]) == (1, -1, "calibrated")
    assert found["coefficients"][3] == pytest.approx(toluene["coefficients"][3] - water["coefficients"][3])


def test_a_data_set_is_pinned_to_its_snapshot_and_has_an_etag(api, monkeypatch):
    first = api().get("datasets/descriptor_sets.csv", headers={"Accept": "text/csv"})
    content = first.getvalue()
    assert len(pd.read_csv(io.BytesIO(content))) == DescriptorSet.objects.count()
    assert api().get("datasets/descriptor_sets.csv", headers={"If-None-Match": first["ETag"]}).status_code == 304
    DescriptorSet.objects.update(S=9)
    LivePointer.objects.update(snapshot=None)
    assert api().get("datasets/descriptor_sets.csv").status_code == 409
    assert api().get("datasets/descriptor_sets.csv?snapshot=1").getvalue() == content
    monkeypatch.setattr(downloads, "KEPT_FILES", 1)
    assert api().get("datasets/references.bib?snapshot=1").getvalue().startswith(b"@misc{")
    assert api().get("datasets/descriptor_sets.csv?snapshot=1").getvalue() == content
    assert [api().get(f"datasets/{name}").status_code for name in ("users.csv", "solutes.bib")] == [404, 404]


def test_a_snapshot_file_opens_on_its_own(api, tmp_path):
    (live,) = api().get("snapshots/?live=true").json()["results"]
    (tmp_path / "file.zip").write_bytes(api().get(f"snapshots/{live['number']}/file/").getvalue())
    assert (
        Snapshot.open(tmp_path / "file.zip").manifest.models.keys() == api().get("snapshots/1/").json()["models"].keys()
    )


def test_a_batch_from_upload_to_download(api, researcher, curator):
    own, file = api(researcher), SimpleUploadedFile("mine.csv", b"id,smiles\nb,CCO\na,C1CC\n")
    batch = own.post("batches/", {"file": file} | PAIR, format="multipart").json()
    assert (batch["state"], own.get(f"{batch['url']}result.csv").status_code) == ("queued", 409)
    batches.work_through()
    (batch,) = own.get("batches/").json()["results"]
    assert (batch["state"], batch["rows"], batch["refused"]) == ("done", 2, 1)
    assert pd.read_csv(io.BytesIO(own.get(batch["result"]).getvalue())).id.tolist() == ["b", "a"]
    for other in (api(), api(curator)):
        codes = [other.get(batch["url"]), other.get(batch["result"]), other.delete(batch["url"])]
        assert [response.status_code for response in codes] == [404] * 3
    assert [own.delete(batch["url"]).status_code, own.get(batch["url"]).status_code] == [204, 404]


def test_an_import_from_preview_to_undo(api, contributor, curator, researcher):
    def upload(user, **options):
        file = SimpleUploadedFile("new.csv", b"smiles,S,reference\nOCC(F)(F)CI,0.7,Notebook 7\nC1CC,1,Notebook 7\n")
        return api(user).post("imports/", {"file": file} | options, format="multipart")

    def after(user, step):
        assert api(user).post(f"{url}{step}/").status_code == 202
        imports.work_through()
        return list(DescriptorSet.objects.filter(reference__citation="Notebook 7").values_list("status", flat=True))

    assert [upload(researcher).status_code, upload(contributor, approve="true").status_code] == [403, 403]
    assert api(contributor).get(f"imports/{upload(curator, preview='true').json()['id']}/").status_code == 404
    url = f"imports/{upload(contributor, preview='true').json()['id']}/"
    imports.work_through()
    assert api(contributor).get(url).json()["counts"] == {"new": 1, "refused": 1}
    assert b"C1CC" in api(contributor).get(f"{url}refused/").getvalue()
    assert [after(contributor, "confirm"), after(curator, "approve"), after(curator, "undo")] == [
        ["draft"],
        ["approved"],
        [],
    ]


def test_a_wrong_address_is_refused_in_json_and_a_missing_slash_is_added(api):
    for path in ("nothing/", "datasets/%C2%AE.%0A", "solutes/x/"):
        assert "no such endpoint" in api().get(path).json()["error"]
    assert api().get("solutes?limit=1").url == "/api/v1/solutes/?limit=1"

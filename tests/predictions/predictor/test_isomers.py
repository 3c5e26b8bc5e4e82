"""A diastereomer's measurement is never `measured` for another, and each way of asking gives one answer."""

import pandas as pd
import pytest

from curation.importing.loading import load_file
from curation.importing.options import Options
from predictions.predictor.predictor import Predictor
from predictions.predictor.question import Question
from predictions.predictor.solutes import SoluteIndex
from predictions.predictor.tables import predict_table
from predictions.search.engine import Mode, Query, SearchError, search
from predictions.serving.live import open_snapshot
from predictions.snapshots.recipes import Stage
from predictions.training.runs import train_now

RECORDS = r"""name,cas,smiles,mp
maleic acid,110-16-7,OC(=O)/C=C\C(=O)O,135
fumaric acid,110-17-8,OC(=O)/C=C/C(=O)O,287
a hexitol,,OCC(O)C(O)C(O)C(O)CO,130
oleic acid,112-80-1,CCCCCCCC/C=C\CCCCCCCC(=O)O,14
(R)-mandelic acid,,OC(=O)[C@H](O)c1ccccc1,132
acetoxybenzoic acid lot 7,,CC(=O)Oc1ccccc1C(=O)O,136
PFOA,335-67-1,OC(=O)C(F)(F)C(F)(F)C(F)(F)C(F)(F)C(F)(F)C(F)(F)C(F)(F)F,54
pentachlorophenol,87-86-5,Oc1c(Cl)c(Cl)c(Cl)c(Cl)c1Cl,190
α-endosulfan,959-98-8,,108
β-endosulfan,33213-65-9,,209
a furazan,,Clc1nonc1-c1ccccc1,30
dimethyl phthalate,131-11-3,COC(=O)c1ccccc1C(=O)OC,5
"""


@pytest.fixture
def snapshot(sample_site, tmp_path):
    (tmp_path / "points.csv").write_text(RECORDS)
    load_file(tmp_path / "points.csv", Options(), approve=True)
    train_now(Stage.CORE)
    return open_snapshot()


def test_each_isomer_has_its_own_values_and_mirror_images_share(snapshot):
    expected = {
        **dict.fromkeys(["Maleic Acid", "110-16-7", r"OC(=O)/C=C\C(=O)O"], 135),
        **dict.fromkeys(["fumaric acid", "OC(=O)/C=C/C(=O)O"], 287),
        **dict.fromkeys(["OC(=O)[C@@H](O)c1ccccc1", "OC(=O)C(O)c1ccccc1"], 132),
        **dict.fromkeys(["OC(=O)C=CC(=O)O", "mannitol", "CCCCCCCC/C=C/CCCCCCCC(=O)O"]),
        "CCCCCCCCC=CCCCCCCCC(=O)O": 14,
        "a hexitol": 130,
        "endosulfan I": 108,
        "33213-65-9": 209,
    }
    answers = predict_table(Predictor(snapshot), pd.DataFrame({"smiles": list(expected)}), Question(properties=("mp",)))
    assert {row.smiles: row.mp if row.mp_basis == "measured" else None for row in answers.itertuples()} == expected


def test_isomers_that_a_source_draws_as_mirror_images_share_nothing(snapshot):
    (alpha,) = SoluteIndex(snapshot.records).find_all(["α-endosulfan"])
    assert [len(tier) for tier in alpha.tiers] == [1]


def test_a_melting_point_of_another_mirror_form_says_so(snapshot):
    asked = pd.DataFrame({"smiles": ["OC(=O)[C@H](O)c1ccccc1", "OC(=O)C(O)c1ccccc1"]})
    answers = predict_table(Predictor(snapshot), asked, Question(properties=("mp",)))
    assert ["racemate" in note for note in answers.note.fillna("")] == [False, True]


def test_find_knows_a_compound_by_any_name_and_calls_a_near_miss_one(snapshot, client):
    assert search(snapshot, Query("aspirin")).exact == 1
    assert search(snapshot, Query("PFOS")).ids == []
    candidates = search(snapshot, Query("PCP"))
    assert (snapshot.records["solutes"].set_index("id").cas[candidates.ids[0]], candidates.exact) == ("87-86-5", 0)
    page = client.get("/", {"q": "malic acid"}).text
    assert ("maleic acid" in page, "near miss" in page, "solute on record" in page) == (True, True, False)
    (hit,) = client.get("/api/v1/search/", {"q": "malic acid"}).json()["results"]
    assert hit["exact"] is False


def test_a_substructure_may_be_a_groups_name_and_is_never_an_anion(snapshot):
    (found,) = search(snapshot, Query("Phthalates", Mode.SUBSTRUCTURE)).ids
    assert snapshot.records["solutes"].set_index("id").name[found] == "dimethyl phthalate"
    names = snapshot.records["solutes"].set_index("id").name
    assert "a furazan" not in names[search(snapshot, Query("PCB", Mode.SUBSTRUCTURE)).ids].tolist()
    with pytest.raises(SearchError):
        search(snapshot, Query("salicylate", Mode.SUBSTRUCTURE))

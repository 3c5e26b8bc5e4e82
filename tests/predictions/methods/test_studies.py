from copy import copy
from dataclasses import replace

import pandas as pd
import pytest

from predictions.methods.properties import PropertyModel
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import predict_property
from predictions.snapshots.snapshot import Snapshot
from predictions.studies.definition.specification import StudySpec
from predictions.studies.definition.subsets import Subset, Target
from predictions.studies.fitted.estimator import StudyModel
from tests.predictions import made_up
from tests.predictions.made_up import STUDIES, study, trained, with_studies


def with_only(studied, *studies):
    return with_studies(studied.records.replace(studies=studied.records["studies"][:0]), *studies)


def changed(records, key, by):
    rows = records["measurements"].copy()
    rows.loc[rows.index[rows.property == key][0], "value"] += by
    return records.replace(measurements=rows)


def test_an_edit_refits_only_what_reads_it(studied, fits):
    _, refitted = trained(studied, changed(studied.records, "mp", 5), dict(fits))
    assert set(refitted) == {"property/mp", "study/tree", "study/both"}


def test_a_new_title_refits_nothing(studied, fits):
    renamed = copy(STUDIES[0])
    renamed.title = "Another title"
    assert trained(studied, with_only(studied, renamed), dict(fits))[1] == []


def test_each_fault_is_reported_and_holds_up_no_other(studied, fits):
    faulty = [
        study("a", learner="gone"),
        study("b", features=["gone"]),
        study("c", settings="not a table"),
        study("d", substructure="c1cc("),
        study("e", members=["plain", "switched_off"]),
        study("f", members=["plain", "f"]),
    ]
    snapshot, refitted = trained(studied, with_only(studied, *faulty, STUDIES[0], study("z", seed=1)), dict(fits))
    assert set(snapshot.manifest.failures) == {f"study/{each.key}" for each in faulty}
    assert "switched off" in snapshot.manifest.failures["study/e"]
    assert refitted == ["study/z"]


def test_a_last_good_fit_never_answers_for_another_property(studied, fits):
    snapshot, _ = trained(studied, with_only(studied, study("plain", of="mp", learner="gone")), dict(fits))
    predictor = Predictor(snapshot)
    answers = predict_property(predictor, predictor.describe([predictor.compound("CCCCCCCCCCCCO")]), "plain")
    assert "now models another quantity" in answers.refusals[0]


def test_a_source_brings_what_it_republished_with_its_own_split(studied):
    rows = studied.records["measurements"].query("property == 'mp'")
    citations = pd.DataFrame({"measurement_id": rows.id[:3], "source": "later", "split": ["train", "validate", ""]})
    records = made_up.with_rows(studied.records, "citations", citations)
    chosen = StudySpec(Target("mp"), Subset(source="later")).rows(records)
    assert (chosen.id.tolist(), chosen.held_out.tolist()) == (rows.id[:3].tolist(), [False, True, False])


def test_the_liver_table_has_both_of_its_published_splits(studied):
    references = studied.records["references"]
    second = int(references.id[references.citation.str.contains("second experiment")].iloc[0])
    tests = [
        StudySpec(Target("log_p_liver"), Subset(reference_id=key)).rows(studied.records).held_out
        for key in (None, second)
    ]
    assert [(len(each), each.sum()) for each in tests] == [(122, 20), (122, 61)]


def test_a_temperature_picks_its_own_measurements(studied):
    counts = [len(Target("warm", temperature=kelvin).rows(studied.records)) for kelvin in (None, 310.0, 298.15)]
    assert counts == [len(made_up.values("warm")[::2])] * 2 + [0]


def test_a_ban_of_what_matters_has_a_cost(studied):
    figures = studied.manifest.models["study/chains"].figures
    assert figures["rmse_cv"] > 1.1 * figures["rmse_cv_free"]


def test_a_local_model_is_compared_with_the_global_one(studied):
    scopes = studied.model("study/plain", StudyModel).members[0].scopes
    assert scopes.compounds.form.str.contains("c").all()
    assert scopes.figures["n_global"] > len(scopes.compounds) > 8


def test_a_model_keeps_its_upstream_at_no_cost_on_disk(studied):
    models = studied.manifest.models
    assert studied.model("property/mp", PropertyModel).auxiliaries.keys() == {"log_s"}
    shared = set(models["property/mp"].parts) & set(models["best/descriptors"].parts)
    assert shared & set(models["property/log_s"].parts)
    assert len(set(models["property/log_s"].parts) - set(models["property/mp"].parts)) == 1


def test_without_a_descriptor_model_the_starters_stands_in(sample_snapshot):
    models = {name: entry for name, entry in sample_snapshot.manifest.models.items() if not name.startswith("best")}
    bare = Snapshot(1, replace(sample_snapshot.manifest, models=models), sample_snapshot.store)
    rows = bare.records["measurements"]
    snapshot, _ = trained(bare, bare.records.replace(measurements=rows[rows.property == "log_p_liver"]))
    entry = snapshot.manifest.models["property/log_p_liver"]
    assert all(name.startswith("starter/") for name in entry.upstream)
    assert entry.figures["rmse_cv"] == pytest.approx(0.2, abs=0.03)

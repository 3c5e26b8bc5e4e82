from datetime import timedelta

import pandas as pd
import pytest
from django.db import connection
from django.utils import timezone

from curation.editing.bulk import update_records
from curation.jobs.leases import LeaseLost, run_next
from curation.models import DescriptorSet, Job, Measurement, Reference, Solute, Solvent, Status
from predictions.models import Run, SnapshotEntry
from predictions.predictor.question import Question
from predictions.predictor.tables import predict_table
from predictions.serving.live import SiteStore, live_number, open_predictor, open_snapshot
from predictions.snapshots.recipes import Stage
from predictions.training import runs
from predictions.training.freezing import freeze
from predictions.training.publishing import make_live, resume
from predictions.training.requests import request_run
from predictions.training.runs import train_now, work_through

pytestmark = pytest.mark.usefixtures("sample_site")


def phenol():
    return DescriptorSet.objects.filter(solute__smiles="Oc1ccccc1")


def train():
    assert train_now(Stage.CORE) == []
    return Run.objects.filter(stage=Stage.CORE).latest("pk")


def answer(number=None):
    return predict_table(open_predictor(number), pd.DataFrame({"smiles": ["phenol"]}), Question()).S[0]


def test_with_nothing_changed_no_snapshot_is_made_and_no_run_is_kept():
    before = Run.objects.count()
    train()
    assert (SnapshotEntry.objects.count(), Run.objects.count()) == (1, before)


def test_an_edit_gives_a_new_snapshot_and_the_old_one_answers_as_it_did():
    old = answer()
    update_records(phenol(), user=None, reason="", S=0.95)
    assert "best/descriptors" in train().fitted
    assert (live_number(), answer(), answer(1)) == (2, 0.95, old)


def test_raw_sql_is_caught_by_the_next_run():
    with connection.cursor() as cursor:
        cursor.execute('UPDATE curation_descriptorset SET "S" = 0.95 WHERE id = %s', [phenol().get().pk])
    train()
    assert answer() == 0.95


def test_a_change_that_no_model_reads_is_published_without_a_fit():
    Reference.objects.update(year=1999)
    run = train()
    assert (run.snapshot_id, run.fitted) == (2, "")


def test_a_measurement_refits_the_equations_and_not_the_descriptor_model():
    Measurement.objects.filter(solvent__name="toluene").first().delete()
    fitted = train().fitted.split(", ")
    assert "systems" in fitted
    assert "best/descriptors" not in fitted


def test_a_draft_and_whatever_points_to_one_stay_out_of_a_snapshot():
    Solute.objects.filter(smiles="Cc1ccccc1").update(status=Status.DRAFT)
    records, toluene = freeze(), Solvent.objects.get(name="toluene")
    assert toluene.compound_id not in {*records["solutes"].id, *records["descriptor_sets"].solute_id}
    assert toluene.pk not in {*records["solvents"].id, *records["measurements"].solvent_id}


def test_a_burst_of_edits_gives_one_run(django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        for record in DescriptorSet.objects.all()[:5]:
            record.L += 0.01
            record.save()
    assert Run.objects.filter(state=Job.State.QUEUED).count() == 1
    work_through(Stage.CORE)
    assert SnapshotEntry.objects.count() == 2


def test_an_edit_made_during_a_run_is_not_lost(monkeypatch):
    def freeze_then_edit():
        records = freeze()
        if phenol().exclude(S=0.95).update(S=0.95):
            request_run()
        return records

    monkeypatch.setattr(runs, "freeze", freeze_then_edit)
    phenol().update(S=0.9)
    request_run()
    work_through(Stage.CORE)
    assert (answer(2), answer()) == (0.9, 0.95)


def test_a_rollback_holds_until_it_is_released(curator):
    old = answer()
    phenol().update(S=0.9)
    train()
    make_live(SnapshotEntry.objects.get(number=1), curator)
    phenol().update(S=0.95)
    train()
    train()
    assert (SnapshotEntry.objects.count(), live_number(), answer()) == (3, 1, old)
    resume(curator)
    assert (live_number(), answer()) == (3, 0.95)


def test_a_clearly_worse_snapshot_is_held_until_the_fault_is_mended():
    good = phenol().get().L
    phenol().update(L=good * 100)
    assert "rmse_L rose" in train().snapshot.held
    assert live_number() == 1
    phenol().update(L=good + 0.01)
    train()
    assert live_number() == 3


def test_a_worker_that_lost_its_lease_cannot_finish():
    def overtaken(lease):
        Run.objects.update(lease_until=timezone.now() - timedelta(hours=1))
        assert run_next(Run.objects.all(), lambda _: None).state == Job.State.DONE
        with pytest.raises(LeaseLost):
            lease.finish()

    request_run()
    run = run_next(Run.objects.all(), overtaken)
    assert (run.state, run.attempts) == (Job.State.DONE, 2)


def test_a_second_run_of_a_stage_waits_for_the_first():
    def while_running(lease):
        request_run()
        assert run_next(Run.objects.all(), lambda _: None) is None

    request_run()
    assert run_next(Run.objects.all(), while_running).state == Job.State.DONE


def test_a_damaged_snapshot_gives_way_to_the_last_good_one_and_is_mended():
    phenol().update(S=0.93)
    SiteStore()._write(train().snapshot.manifest.tables["descriptor_sets"], b"rot")
    assert open_snapshot().number == 1
    train()
    assert (open_snapshot().number, answer()) == (2, 0.93)

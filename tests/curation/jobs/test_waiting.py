from datetime import timedelta

import pytest
from django.utils import timezone

from curation.admin.display import admin_url
from curation.jobs.waiting import reason_for_waiting
from curation.models import CheckRun, ImportBatch
from predictions.batches import work
from predictions.models import BatchChunk, Heartbeat, PredictionBatch, Run
from predictions.snapshots.recipes import Stage

pytestmark = pytest.mark.django_db
HOUR = timedelta(hours=1)


def workers(*queues, ago=timedelta()):
    for queue in queues:
        Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now() - ago})


def running(model, lease=HOUR, **fields):
    return model.objects.create(state="running", lease_until=timezone.now() + lease, **fields)


@pytest.mark.parametrize("state", ["idle", "running", "done", "failed"])
def test_only_a_queued_job_has_a_reason(state, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert reason_for_waiting(ImportBatch(state=state)) == ""


def test_a_job_without_a_worker_says_how_to_start_one():
    workers("jobs", "core")
    workers("imports", ago=HOUR)
    assert reason_for_waiting(ImportBatch.objects.create()) == (
        "No worker for imports is running. Start one with “partdb serve --only imports”."
    )
    assert "--only models" in reason_for_waiting(Run.objects.create(stage=Stage.STUDIES))


def test_an_import_names_the_one_ahead_of_it_but_not_its_file():
    workers("imports")
    running(CheckRun)
    first, second = ImportBatch.objects.create(file_name="secret.csv"), ImportBatch.objects.create()
    assert reason_for_waiting(first) == "Waiting for a worker to take it up."
    assert reason_for_waiting(second) == f"Waiting for import {first.pk}, which is ahead of it in the queue."
    ImportBatch.objects.filter(pk=first.pk).update(state="running", lease_until=timezone.now() + HOUR)
    assert reason_for_waiting(second) == f"Waiting for import {first.pk}, which is running."


def test_a_silent_worker_is_not_said_to_be_gone():
    """On SQLite, a worker can write neither heartbeat nor lease while it stores a large import."""
    busy = running(ImportBatch, lease=-HOUR)
    reason = reason_for_waiting(ImportBatch.objects.create())
    assert reason.startswith(f"Waiting for import {busy.pk}, whose worker has gone silent.")
    assert "--only imports" in reason


def test_a_check_does_not_name_the_batch_that_it_waits_for():
    workers("jobs")
    running(PredictionBatch, file_name="secret.csv", question={}, snapshot=0)
    assert reason_for_waiting(CheckRun.objects.create()) == "Waiting for a batch of predictions, which is running."


def test_the_pages_of_training_runs_say_what_a_run_waits_for(client, curator):
    workers("models")
    ahead, run = running(Run, stage=Stage.MODELS), Run.objects.create(stage=Stage.STUDIES)
    client.force_login(curator)
    for page in (admin_url(Run, "changelist"), admin_url(Run, "change", run.pk)):
        assert f"Waiting for training run {ahead.pk}, which is running." in client.get(page).text


def test_the_page_and_the_api_of_a_batch_say_what_it_waits_for(client):
    sent = client.post("/api/v1/batches/", {"text": "CCO"}).json()

    def assert_says(reason):
        assert client.get(sent["url"]).json()["waiting"] == reason
        assert reason in client.get(f"/predict/lists/{sent['key']}/").text

    assert_says("No worker for checks and batches is running. Start one with “partdb serve --only jobs”.")
    workers("jobs")
    check = running(CheckRun)
    assert_says(f"Waiting for check run {check.pk}, which is running.")

    PredictionBatch.objects.update(state="done")
    chunk = BatchChunk.objects.create(batch=PredictionBatch.objects.get(), rows=1)
    assert_says(f"Waiting for check run {check.pk}, which is running.")

    chunk.delete()
    PredictionBatch.objects.update(state="queued")
    work.work_through()
    assert client.get(sent["url"]).json()["waiting"] == ""

"""The kinds of worker, and the jobs that each takes. CELERY_TASK_ROUTES sends each task to the queue of its jobs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from curation.models import CheckRun, ImportBatch
from partdb.operations.heartbeats import heard_lately
from predictions.models import BatchChunk, PredictionBatch, Run
from predictions.snapshots.recipes import Stage


@dataclass(frozen=True)
class WorkerQueue:
    """A Celery queue, as `curation.waiting.Queue` describes it, with how far its workers give way to readers."""

    name: str
    work: str
    jobs: Mapping[str, QuerySet[Any]]
    niceness: int = 5

    def has_worker(self) -> bool:
        return self.name in heard_lately()


IMPORTS = WorkerQueue("imports", "imports", {"import {pk}": ImportBatch.objects.all()})
"""Imports have workers of their own, because someone is looking at the page until the preview comes."""
JOBS = WorkerQueue(
    "jobs",
    "checks and batches",
    {
        "check run {pk}": CheckRun.objects.all(),
        "a batch of predictions": PredictionBatch.objects.all(),
        "part of a batch of predictions": BatchChunk.objects.all(),
    },
)
CORE = WorkerQueue("core", "the core models", {"training run {pk}": Run.objects.filter(stage=Stage.CORE)})
MODELS = WorkerQueue(
    "models", "the slower models", {"training run {pk}": Run.objects.exclude(stage=Stage.CORE)}, niceness=15
)
QUEUES = (IMPORTS, JOBS, CORE, MODELS)

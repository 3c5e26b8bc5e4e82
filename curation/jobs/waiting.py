"""Says what a queued job is waiting for."""

from collections.abc import Mapping
from typing import Any, Protocol

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.dispatch import Signal

from curation.models import Job

queue_wanted = Signal()
"""Sent with a `job`. Whoever runs the workers answers with its Queue."""


class Queue(Protocol):
    """The jobs that one kind of worker takes, one at a time."""

    @property
    def name(self) -> str:
        """What `partdb serve --only` calls such a worker."""

    @property
    def work(self) -> str:
        """What the worker is for, in a user's words."""

    @property
    def jobs(self) -> Mapping[str, QuerySet[Any]]:
        """Each kind of job, under what one is called, such as "import {pk}". Any user may be shown that."""

    def has_worker(self) -> bool:
        """Whether such a worker has been heard from lately."""


def reason_for_waiting(job: Job) -> str:
    """Say in plain text why the job has not started. The text is empty unless the job is queued.

    Another job is named by its kind and number alone, since it may be another user's.
    """
    if job.state != Job.State.QUEUED or (queue := _queue_of(job)) is None:
        return ""
    start = f"“partdb serve --only {queue.name}”"
    if not queue.has_worker():
        # On SQLite, a worker can write no heartbeat while it stores a large import.
        if held := _first(queue, state=Job.State.RUNNING, lease_until__lt=Now()):
            return f"Waiting for {held}, whose worker has gone silent. If it has stopped, start one with {start}."
        if not _first(queue, state=Job.State.RUNNING):
            return f"No worker for {queue.work} is running. Start one with {start}."
    if running := _first(queue, state=Job.State.RUNNING):
        return f"Waiting for {running}, which is running."
    if ahead := _first(queue, state=Job.State.QUEUED, created_at__lt=job.created_at):
        return f"Waiting for {ahead}, which is ahead of it in the queue."
    return "Waiting for a worker to take it up."


def _queue_of(job: Job) -> Queue | None:
    """Find the job's queue. It has none if it has just been deleted."""
    replies: list[tuple[Any, Any]] = queue_wanted.send(type(job), job=job)
    return replies[0][1]


def _first(queue: Queue, **conditions: Any) -> str:
    """Name the first of the queue's jobs that meets the conditions, or return an empty text."""
    for title, jobs in queue.jobs.items():
        if (pk := jobs.filter(**conditions).order_by("pk").values_list("pk", flat=True).first()) is not None:
            return title.format(pk=pk)
    return ""

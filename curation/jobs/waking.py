"""Wakes workers. A message carries no work of its own, so losing one only delays a job until the timer fires."""

from django.db import transaction
from django.dispatch import Signal

from curation.models import Job

job_queued = Signal()
"""Sent with the `job`, once it is committed. Whoever runs the workers knows which task takes it."""


def wake(job: Job) -> None:
    transaction.on_commit(lambda: job_queued.send(type(job), job=job))

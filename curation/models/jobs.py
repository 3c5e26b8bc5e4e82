from django.conf import settings
from django.db import models


class Job(models.Model):
    """Work for a worker. The row is the truth and a message only wakes a worker: see `curation.jobs.leases`."""

    class State(models.TextChoices):
        IDLE = "idle", "Not started"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(max_length=7, choices=State, default=State.QUEUED, editable=False, db_index=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    claims = models.PositiveIntegerField(
        default=0, editable=False, help_text="Counts every claim by a worker. Unlike the attempts, it is never reset."
    )
    lease_until = models.DateTimeField(null=True, editable=False)
    progress = models.FloatField(default=0, editable=False, help_text="From 0 to 1.")
    step = models.CharField(max_length=200, blank=True, editable=False)
    error = models.TextField(blank=True, editable=False)

    class Meta:
        abstract = True

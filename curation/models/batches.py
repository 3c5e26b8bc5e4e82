from collections.abc import Mapping
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models.jobs import Job


def _private_path(batch: "ImportBatch", name: str) -> str:
    return f"imports/{uuid4().hex}"


class Attribution(models.Model):
    """The credit and terms of some rows of a file whose rows differ in them, as an export's do."""

    credit = models.TextField(blank=True)
    terms = models.TextField("terms of use", blank=True)

    def __str__(self) -> str:
        return f"{self.credit} {self.terms}".strip()


class ImportBatch(Job):
    """One load of a file or a published source, with the credit and terms that its rows carry."""

    class Action(models.TextChoices):
        PREVIEW = "preview"
        IMPORT = "import"
        APPROVE = "approve"
        UNDO = "undo"

    source = models.CharField(max_length=50, blank=True, help_text="The key of a published source.")
    file_name = models.CharField(max_length=500, blank=True)
    checksum = models.CharField("SHA-256", max_length=64, blank=True)
    credit = models.TextField(blank=True)
    terms = models.TextField("terms of use", blank=True)
    approve = models.BooleanField(default=False, help_text="Whether the rows are approved at once, or are drafts.")
    upload = models.FileField(upload_to=_private_path, blank=True)
    options = models.JSONField(default=dict, blank=True, help_text="How to read the file.")
    action = models.CharField(
        max_length=7, choices=Action, default=Action.IMPORT, help_text="What a worker does, or did last."
    )
    action_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    action_reason = models.TextField(blank=True, help_text="Why it was approved or undone.")
    counts = models.JSONField(default=dict, blank=True, help_text="How many rows had each outcome.")
    summary = models.JSONField(
        default=dict, blank=True, help_text="How the file was read, and some rows of each outcome."
    )
    refusals = models.FileField(upload_to=_private_path, blank=True, help_text="The rows left out, with reasons.")
    imported_at = models.DateTimeField(null=True, blank=True)
    undone_at = models.DateTimeField(null=True, blank=True)
    retry_at = models.DateTimeField(null=True, blank=True, help_text="When a failed download is tried again.")

    class Meta:
        verbose_name = "import"

    def __str__(self) -> str:
        return self.source or self.file_name

    @property
    def reason(self) -> str:
        """What the history of each record says about this batch."""
        return f"Import {self.pk}: {self}"

    @property
    def is_built_in(self) -> bool:
        return self.source == "builtin"

    @property
    def is_loaded(self) -> bool:
        return self.imported_at is not None and self.undone_at is None

    @property
    def stage(self) -> str:
        """Where the import stands, in a user's words."""
        if self.state != self.State.DONE:
            return f"{self.action} {self.state}"
        if self.undone_at:
            return "undone"
        return (
            "previewed" if not self.imported_at else "imported and approved" if self.approve else "imported as drafts"
        )

    def record(self, counts: Mapping[str, int]) -> None:
        """Note that the rows are stored. A job's state is left to its lease."""
        self.counts, self.imported_at, self.retry_at = dict(counts), timezone.now(), None
        if self.pk is None:
            self.state, self.progress, self.finished_at = self.State.DONE, 1, self.imported_at
            self.save()
        else:
            self.save(update_fields=["counts", "imported_at", "retry_at", "checksum", "credit", "terms", "summary"])

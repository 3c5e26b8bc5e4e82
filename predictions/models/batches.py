import secrets
from datetime import datetime, timedelta
from typing import Self

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.utils import timezone

from curation.models import Job

KEPT_FOR = timedelta(days=7)


def new_key() -> str:
    return secrets.token_hex(16)


class BatchQuerySet(models.QuerySet):
    def expired(self) -> Self:
        return self.filter(created_at__lt=timezone.now() - KEPT_FOR)

    def kept(self) -> Self:
        return self.filter(created_at__gte=timezone.now() - KEPT_FOR)

    def owned_by(self, user: User | AnonymousUser) -> Self:
        """The batches to list for a user. Nobody owns an anonymous one, and not even a curator sees another's."""
        return self.kept().filter(created_by=user) if user.pk else self.none()

    def with_key(self, key: str, user: User | AnonymousUser) -> Self:
        """The key alone opens an anonymous batch. Any other opens only for its owner."""
        return self.kept().filter(models.Q(created_by=None) | models.Q(created_by=user.pk), key=key)


class PredictionBatch(Job):
    """A table to predict. Its own job only splits it into chunks: `progress_of` tells how far the whole is."""

    key = models.CharField(max_length=32, unique=True, default=new_key, editable=False)
    file_name = models.CharField(max_length=500)
    sheet = models.CharField(max_length=200, blank=True)
    encoding = models.CharField(max_length=50, blank=True)
    question = models.JSONField(help_text="The options that hold for every row.")
    method = models.CharField(max_length=50)
    snapshot = models.PositiveIntegerField(help_text="Every chunk is answered by this one, whichever is live by then.")
    notes = models.JSONField(default=list, help_text="How the file was read.")

    objects = BatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "prediction batches"

    def __str__(self) -> str:
        return self.file_name

    @property
    def folder(self) -> str:
        """Where its files are in the default storage."""
        return f"batches/{self.key}"

    @property
    def expires_at(self) -> datetime:
        return self.created_at + KEPT_FOR


class BatchChunk(Job):
    """Consecutive rows of a batch. Workers take chunks side by side."""

    batch = models.ForeignKey(PredictionBatch, models.CASCADE, related_name="chunks")
    rows = models.PositiveIntegerField()
    refused = models.PositiveIntegerField(default=0, help_text="How many answers have an error.")
    asked = models.CharField(max_length=200, help_text="The stored file of its rows.")
    answered = models.CharField(max_length=200, blank=True, help_text="The stored file of its answers.")

    def __str__(self) -> str:
        return f"Chunk {self.pk} of {self.batch}"

"""What every curated record has: a status, an origin and a history."""

from typing import Self

from django.conf import settings
from django.db import models
from simple_history.models import HistoricalRecords


class Status(models.TextChoices):
    DRAFT = "draft"
    APPROVED = "approved"
    REJECTED = "rejected"


class Split(models.TextChoices):
    """The side that a published study put a row on."""

    TRAIN = "train"
    VALIDATE = "validate"


class RecordQuerySet(models.QuerySet):
    def approved(self) -> Self:
        """The records that models and researchers may see: approved, as is every record they point to."""
        records = self.filter(status=Status.APPROVED)
        for field in self.model._meta.concrete_fields:
            if field.is_relation and issubclass(field.related_model, Record):
                settled = models.Q(**{f"{field.name}__status": Status.APPROVED})
                records = records.filter(settled | models.Q(**{field.name: None}) if field.null else settled)
        return records


class Record(models.Model):
    """A fact under curation. Only an approved one reaches a model or a researcher."""

    status = models.CharField(max_length=8, choices=Status, default=Status.DRAFT)
    version = models.PositiveIntegerField(
        default=1, editable=False, help_text="Counts the saves, so that two editors get a conflict."
    )
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    batch = models.ForeignKey(
        "curation.ImportBatch", models.PROTECT, null=True, editable=False, related_name="%(class)s_set"
    )
    row = models.CharField(
        max_length=100, blank=True, editable=False, help_text="Where the record stood in the batch's file."
    )
    history = HistoricalRecords(inherit=True)

    objects = RecordQuerySet.as_manager()

    class Meta:
        abstract = True
        constraints: list[models.BaseConstraint] = [
            models.CheckConstraint(name="%(class)s_status_known", condition=models.Q(status__in=Status.values))
        ]

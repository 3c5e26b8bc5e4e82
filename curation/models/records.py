"""What every curated record has: a status, an origin and a history."""

import math
from typing import Any, ClassVar, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import ValidationError
from django.db import models, transaction
from simple_history.models import HistoricalRecords

from curation.roles import is_curator

LARGEST = 1e100


class EditConflict(Exception):
    """Someone else changed the record first. The message is for the user."""

    @classmethod
    def over(cls, record: "Record") -> Self:
        return cls(f"Someone else changed “{record}” since you opened it. Open it again to see their version.")


def finite(*fields: str) -> models.CheckConstraint:
    """Keeps infinities out of these columns, and NaN, which PostgreSQL sorts above every number."""
    return models.CheckConstraint(
        name="%(class)s_finite",
        condition=models.Q(*((f"{field}__range", (-LARGEST, LARGEST)) for field in fields)),
        violation_error_message="Every value must be a finite number.",
    )


class Status(models.TextChoices):
    DRAFT = "draft"
    APPROVED = "approved"
    REJECTED = "rejected"


class Split(models.TextChoices):
    """The side that a published study put a row on."""

    TRAIN = "train"
    VALIDATE = "validate"


_UNAPPROVED = ~models.Q(status=Status.APPROVED)


class RecordQuerySet(models.QuerySet):
    def approved(self) -> Self:
        """The records that models and researchers may see: approved, as is every record they point to."""
        return self.exclude(_resting_on(self.model, _UNAPPROVED))

    def current(self) -> Self:
        """The records under curation: not rejected, nor is any record they point to."""
        return self.exclude(_resting_on(self.model, models.Q(status=Status.REJECTED)))

    def visible_to(self, user: User | AnonymousUser) -> Self:
        """A curator sees every record. Anyone else sees the approved ones, and those that they entered."""
        if is_curator(user):
            return self.all()
        if not user.pk:
            return self.approved()
        return self.filter(~_resting_on(self.model, _UNAPPROVED) | models.Q(created_by=user))


def _resting_on(model: Any, condition: models.Q) -> models.Q:
    """Holds for a record that meets the condition, or points to one that does, however indirectly.

    Such records are few, so listing them is several times quicker than a join for each link.
    """
    links = (
        models.Q(**{f"{field.name}__in": target.objects.filter(_resting_on(target, condition))})
        for field in model.links()
        for target in [field.related_model]
    )
    return models.Q(condition, *links, _connector=models.Q.OR)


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
        indexes = [models.Index(name="%(class)s_unapproved", fields=["id"], condition=_UNAPPROVED)]
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.CheckConstraint(name="%(class)s_status_known", condition=models.Q(status__in=Status.values))
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Raises EditConflict if the stored record is no longer the version that this one was read as."""
        with transaction.atomic():
            if not self._state.adding:
                unchanged = type(self)._default_manager.filter(pk=self.pk, version=self.version)
                if not unchanged.update(version=self.version + 1):
                    raise EditConflict.over(self)
                self.version += 1
            super().save(*args, **kwargs)

    def clean_fields(self, exclude: Any = None) -> None:
        # Columns that no form shows, such as `batch`, are partdb's to fill.
        super().clean_fields({*(exclude or ()), *(field.name for field in self._meta.fields if not field.editable)})
        values = {field.name: getattr(self, field.attname) for field in self._meta.fields}
        if bad := [name for name, value in values.items() if isinstance(value, float) and not math.isfinite(value)]:
            raise ValidationError(dict.fromkeys(bad, "Enter a finite number."))

    @classmethod
    def links(cls) -> list[Any]:
        """The foreign keys to other records."""
        return [field for field in cls._meta.fields if field.related_model and issubclass(field.related_model, Record)]

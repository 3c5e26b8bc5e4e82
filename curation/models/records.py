"""What every curated record has: a status, an origin and a history."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cache
from typing import Any, ClassVar, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import ValidationError
from django.db import models

from curation.domain.ranges import LARGEST, Range
from curation.models.roles import is_curator
from curation.models.versioned import Versioned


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


APPROVED = models.Q(status=Status.APPROVED)
"""Only approved records must be unique. Two contributors may each have a draft of one compound, unseen by the other."""
_UNAPPROVED = ~APPROVED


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


class Record(Versioned):
    """A fact under curation. Only an approved one reaches a model or a researcher."""

    status = models.CharField(max_length=8, choices=Status, default=Status.DRAFT)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    batch = models.ForeignKey(
        "curation.ImportBatch", models.PROTECT, null=True, editable=False, related_name="%(class)s_set"
    )
    row = models.CharField(
        max_length=100, blank=True, editable=False, help_text="Where the record stood in the batch's file."
    )
    attribution = models.ForeignKey(
        "curation.Attribution",
        models.PROTECT,
        null=True,
        editable=False,
        db_index=False,
        related_name="+",
        help_text="Where the record's own row gave a credit and terms, in place of the batch's.",
    )

    objects = RecordQuerySet.as_manager()

    RANGES_READ: ClassVar[tuple[str, ...]] = ()
    """The linked rows that `ranges` reads, for bulk checks to fetch ahead."""

    class Meta:
        abstract = True
        indexes = [models.Index(name="%(class)s_unapproved", fields=["id"], condition=_UNAPPROVED)]
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.CheckConstraint(name="%(class)s_status_known", condition=models.Q(status__in=Status.values))
        ]

    def clean_fields(self, exclude: Any = None) -> None:
        # Columns that no form shows, such as `batch`, are partdb's to fill.
        super().clean_fields({*(exclude or ()), *(field.name for field in self._meta.fields if not field.editable)})
        values = {field.name: getattr(self, field.attname) for field in self._meta.fields}
        if bad := [name for name, value in values.items() if isinstance(value, float) and not math.isfinite(value)]:
            raise ValidationError(dict.fromkeys(bad, "Enter a finite number."))

    @classmethod
    @cache
    def links(cls) -> list[Any]:
        """The foreign keys to the records that this one rests on."""
        return [field for field in cls.foreign_keys() if field.editable and issubclass(field.related_model, Record)]

    def ranges(self) -> Mapping[str, Range]:
        """The range of each column that holds a physical quantity."""
        return {}

    def impossible_values(self) -> dict[str, str]:
        """By column, a message for each value that its quantity cannot take."""
        return {name: why for name, limits, value in self._quantities() if (why := limits.why_impossible(value))}

    def unlikely_values(self) -> dict[str, str]:
        """By column, a message for each value that its quantity seldom takes."""
        return {name: why for name, limits, value in self._quantities() if (why := limits.why_unlikely(value))}

    def _quantities(self) -> list[tuple[str, Range, float]]:
        ranges = self.ranges().items()
        return [(name, limits, value) for name, limits in ranges if (value := getattr(self, name)) is not None]

    def identities(self) -> list[Hashable]:
        """Two records that share one of these are twins, and only one of them can be approved."""
        return []

    def can_give_way_to(self, twin: Any) -> bool:
        """Whether the twin means the same, so that it can take this draft's place."""
        return True

    @classmethod
    def possible_twins(cls, records: Collection[Any]) -> Iterable["Record"]:
        """The approved records that may share an identity with these, which are at most a few thousand."""
        return cls._default_manager.filter(APPROVED)

"""The one way to change records in bulk. `update()` and `bulk_create()` write no history and wake no worker."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from simple_history.utils import bulk_create_with_history

from curation.models import Record

R = TypeVar("R", bound=Record)

records_changed = Signal()
"""Sent after a commit that changed records."""


def announce_change(**_: Any) -> None:
    transaction.on_commit(lambda: records_changed.send(Record), robust=True)


@transaction.atomic
def create_records(records: Sequence[R], *, user: User | None, reason: str) -> list[R]:
    """Insert records of one model, with their history."""
    if not records:
        return []
    announce_change()
    return bulk_create_with_history(records, type(records[0]), default_user=user, default_change_reason=reason)


@transaction.atomic
def update_records(records: QuerySet[R], *, user: User | None, reason: str, **values: Any) -> int:
    """Give every record the same new `values`, with its history. Returns how many there were."""
    model = records.model
    changed = list(records.select_for_update(of=("self",)))
    for start in range(0, len(changed), 10_000):
        keys = [record.pk for record in changed[start : start + 10_000]]
        model.objects.filter(pk__in=keys).update(version=F("version") + 1, **values)
    for record in changed:
        record.version += 1
        for field, value in values.items():
            setattr(record, field, value)
    model.history.bulk_history_create(changed, update=True, default_user=user, default_change_reason=reason)
    announce_change()
    return len(changed)

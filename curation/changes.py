"""The one way to change records in bulk. `update()` and `bulk_create()` write no history and wake no worker."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Cast
from django.dispatch import Signal
from django.utils import timezone

from curation.models import Record

R = TypeVar("R", bound=Record)

records_changed = Signal()
"""Sent after a commit that changed records."""


def announce_change(**_: Any) -> None:
    transaction.on_commit(lambda: records_changed.send(Record), robust=True)


def among(records: QuerySet[R], field: str, values: Collection[Any]) -> Iterator[QuerySet[R]]:
    """The records whose `field` is one of `values`, in queries small enough for any database."""
    listed = list(values)
    for start in range(0, len(listed), 10_000):
        yield records.filter(**{f"{field}__in": listed[start : start + 10_000]})


@transaction.atomic
def create_records(records: Sequence[R], *, user: User | None, reason: str) -> list[R]:
    """Insert records of one model, with their history."""
    if not records:
        return []
    model = type(records[0])
    created = model._default_manager.bulk_create(records, batch_size=2_000)
    for chunk in among(model._default_manager.all(), "pk", [record.pk for record in created]):
        _write_history(chunk, "+", user, reason)
    announce_change()
    return created


@transaction.atomic
def update_records(records: QuerySet[R], *, user: User | None, reason: str, **values: Any) -> int:
    """Give every record the same new `values`, with its history. Returns how many there were."""
    keys = _locked(records)
    for chunk in among(records.model._default_manager.all(), "pk", keys):
        chunk.update(version=F("version") + 1, **values)
        _write_history(chunk, "~", user, reason)
    announce_change()
    return len(keys)


@transaction.atomic
def delete_records(records: QuerySet[R], *, user: User | None, reason: str) -> int:
    """Delete records that no other record points to, with their findings and checks. Their history stays."""
    keys = _locked(records)
    for chunk in among(records.model._default_manager.all(), "pk", keys):
        for link in records.model._meta.get_fields(include_hidden=True):
            if isinstance(link, models.ManyToOneRel) and link.on_delete is models.CASCADE:
                link.related_model._base_manager.filter(**{f"{link.field.name}__in": chunk}).delete()
        _write_history(chunk, "-", user, reason)
        # `delete()` would send signals for each record, and each would write history and wake a worker.
        chunk._raw_delete(chunk.db)
    announce_change()
    return len(keys)


def _locked(records: QuerySet[R]) -> list[int]:
    return list(dict.fromkeys(records.select_for_update(of=("self",)).values_list("pk", flat=True)))


def _write_history(records: QuerySet[R], kind: str, user: User | None, reason: str) -> None:
    """Copy the rows as they now stand, within the database: building them in Python would double an import's time."""
    history = records.model.history.model
    columns = [field.attname for field in history.tracked_fields]
    stamp = {
        "history_date": Value(timezone.now()),
        "history_type": Value(kind),
        "history_change_reason": Value(reason),
        "history_user_id": Cast(Value(user.pk if user else None), models.IntegerField()),
    }
    select, parameters = records.order_by("pk").values_list(*columns, *stamp.values()).query.sql_with_params()
    quote = connection.ops.quote_name
    names = ", ".join(quote(history._meta.get_field(name).column) for name in (*columns, *stamp))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(history._meta.db_table)} ({names}) {select}", parameters)

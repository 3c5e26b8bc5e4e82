"""The one way to change records in bulk. `update()` and `bulk_create()` write no history and wake no worker."""

import threading
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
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

MANY = 100
"""Enough new rows to change how a query is best planned."""

_news = threading.local()
_PLAIN = (str, int, float, bool, type(None))


def announce_change(**_: Any) -> None:
    """However often this is called in a transaction, the signal is sent once."""
    _news.unsent = True
    transaction.on_commit(_send, robust=True)


def _send() -> None:
    if _news.unsent:
        _news.unsent = False
        records_changed.send(Record)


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
    for start in range(0, len(records), 500):
        _insert(records[start : start + 500])
    if len(records) >= MANY:
        refresh_statistics(model)
    for chunk in among(model._default_manager.all(), "pk", [record.pk for record in records]):
        _write_history(chunk, "+", user, reason)
    announce_change()
    return list(records)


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


def refresh_statistics(model: type[models.Model]) -> None:
    """PostgreSQL plans for the table as it last saw it, and a plan for an empty one takes minutes on a full one."""
    database = transaction.get_connection()
    if database.vendor == "postgresql":
        with database.cursor() as cursor:
            cursor.execute(f"ANALYZE {database.ops.quote_name(model._meta.db_table)}")


def _insert(records: Sequence[Record]) -> None:
    """As `bulk_create`, which spends most of its time preparing plain values that need no preparing."""
    meta, database = records[0]._meta, transaction.get_connection()
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    cells = attrgetter(*(field.attname for field in fields))
    values = []
    for record in records:
        record._prepare_related_fields_for_save("create_records")  # type: ignore[attr-defined]
        values += [
            value if type(value) in _PLAIN else field.get_db_prep_save(value, database)
            for field, value in zip(fields, cells(record), strict=True)
        ]
    quote = database.ops.quote_name
    names = ", ".join(quote(field.column) for field in fields)
    rows = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(records))
    with database.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES {rows} RETURNING id", values)
        # Keys rise in the order of the rows, but SQLite may return them in any order.
        for record, (key,) in zip(records, sorted(cursor.fetchall()), strict=True):
            record.pk, record._state.adding, record._state.db = key, False, database.alias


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

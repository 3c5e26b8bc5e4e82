"""Gathers whatever one action writes into one change set."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Count, QuerySet
from django.dispatch import Signal

from curation.editing.queries import among
from curation.models import ChangeSet, ImportBatch, StateChange, versioned_models

Kind = ChangeSet.Kind

change_set_closed = Signal()
"""Sent with the `changes` of an action that changed something, just before its transaction ends."""

_open: ContextVar[ChangeSet | None] = ContextVar("open_change_set", default=None)
_VERBS = {"+": "added", "~": "changed", "-": "deleted"}
_TURN = 0x70617274


@contextmanager
def change_set(
    kind: Kind, title: str, *, user: User | None, reason: str = "", batch: ImportBatch | None = None
) -> Iterator[ChangeSet]:
    """A transaction whose writes are undone together. Inside another, it is part of that one.

    An action that changes nothing leaves no change set.
    """
    with transaction.atomic():
        if outer := _open.get():
            yield outer
            return
        changes = ChangeSet.objects.create(kind=kind, title=title, reason=reason, user=user, batch=batch)
        token = _open.set(changes)
        try:
            yield changes
        finally:
            _open.reset(token)
        changes.summary = _summary(changes)
        if changes.summary or kind == Kind.IMPORT or changes.state_changes.exists():
            changes.save(update_fields=["summary"])
            change_set_closed.send(ChangeSet, changes=changes)
        else:
            changes.delete()


def join_change_set(history_instance: Any, **_: Any) -> None:
    """Files the history entry of a record that is saved by itself under the open change set."""
    history_instance.change_set = _open.get()


def set_state(rows: QuerySet, **values: Any) -> int:
    """Update rows that keep no history, so that undoing the open change set puts them back. Returns their number."""
    before = {row.pop("pk"): row for row in rows.select_for_update(of=("self",)).values("pk", *values)}
    for chunk in among(rows.model._default_manager.all(), "pk", before):
        chunk.update(**values)
    common = {"change_set": _open.get(), "model": rows.model._meta.label, "after": as_json(values)}
    StateChange.objects.bulk_create(
        StateChange(row_id=key, before=as_json(row), **common) for key, row in before.items()
    )
    return len(before)


def as_json(values: dict[str, Any]) -> dict[str, Any]:
    """Django's own encoder would cut a time to milliseconds, and it would then equal no stored one."""
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in values.items()}


def take_turn() -> None:
    """Wait for any other import or undo to commit, or both could store one row. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_TURN])


def _summary(changes: ChangeSet) -> str:
    parts = []
    for model in versioned_models():
        entries = model.history.filter(change_set=changes).order_by("history_type")
        for kind, count in entries.values_list("history_type").annotate(Count("id", distinct=True)):
            parts.append(f"{model.counted(count)} {_VERBS[kind]}")
    return ", ".join(parts)

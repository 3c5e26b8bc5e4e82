"""How published records came to be as they are. Only approved versions are read, so nothing of a draft can show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise
from typing import Any

from curation.editing.queries import FieldChange
from curation.models import Record, Reference, Solute, Solvent, Status
from partdb.web.context import SnapshotContext


@dataclass(frozen=True)
class Event:
    when: datetime
    subject: str
    who: str
    """Empty for a visitor who has not signed in."""
    why: str
    changes: list[FieldChange]
    """Empty for the first approved version."""


def history(context: SnapshotContext, records: dict[type[Record], Iterable[int]]) -> list[Event]:
    """The events up to the page's snapshot, newest first."""
    if context.entry is None:
        return []
    events = [
        event for model, ids in records.items() for event in _events(context, model, list(ids), context.entry.frozen_at)
    ]
    return sorted(events, key=lambda event: event.when, reverse=True)


def _events(context: SnapshotContext, model: type[Record], ids: list[int], until: datetime) -> Iterator[Event]:
    fields = [field for field in model._meta.fields if field.editable or field.name == "smiles"]
    versions = (
        model.history.filter(id__in=ids, status=Status.APPROVED, history_date__lte=until)
        .exclude(history_type="-")
        .order_by("id", "history_date", "history_id")
        .values_list(
            "history_date", "history_user__username", "history_change_reason", *(f.attname for f in fields), named=True
        )
    )
    for key, own in groupby(versions, lambda version: version.id):
        approved: list[Any] = [None, *own]
        for old, new in pairwise(approved):
            changes = [
                FieldChange(str(field.verbose_name), _shown(context, field, before), _shown(context, field, after))
                for field in (fields if old else ())
                if (before := getattr(old, field.attname)) != (after := getattr(new, field.attname))
            ]
            if changes or old is None:
                who = new.history_user__username if context.request.user.is_authenticated else None
                subject = f"{model._meta.verbose_name} {key}"
                yield Event(new.history_date, subject, who or "", new.history_change_reason or "", changes)


def _shown(context: SnapshotContext, field: Any, value: Any) -> str:
    """A linked record is named from the snapshot, since the database may hold it as a draft."""
    if value is None or value == "":
        return "nothing"
    if not field.is_relation:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    lookup, named = context.lookup, None
    if field.related_model is Solute and len(lookup.rows("solutes", [value])):
        named = lookup.solutes([value])[0]
    elif field.related_model in (Solvent, Reference):
        named = (lookup.phases if field.related_model is Solvent else lookup.references).get(value)
    return named.name if named else "another record"

"""Deleting records, properties and studies, and restoring them or their earlier versions."""

from collections import Counter
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import F, Q, QuerySet

from curation.editing.bulk import create_records, delete_records
from curation.editing.change_sets import Kind, change_set
from curation.editing.submitting import edit, has_permission
from curation.models import ChangeSet, Citation, Measurement, Property, Record, Solute, Status, Versioned
from curation.models.roles import is_contributor, is_curator, require_curator


class StillNeeded(ValidationError):
    """Something rests on the record, so it cannot be deleted."""


@dataclass(frozen=True)
class Deletion:
    records: QuerySet
    citations: QuerySet[Citation]
    """The citations that came with the measurements, and go with them."""


def may_delete(record: Versioned, user: User) -> bool:
    if not isinstance(record, Record):
        return has_permission(user, "delete", record)
    return is_curator(user) or (record.status == Status.DRAFT and record.created_by_id == user.pk)


def plan_deletion(records: QuerySet, user: User) -> Deletion:
    """What `delete` would delete. Raises PermissionDenied or StillNeeded if it would not."""
    model = records.model
    citations = Citation.objects.filter(measurement__in=records) if model is Measurement else Citation.objects.none()
    citations = citations.filter(_same("batch") & _same("created_by"))
    if not issubclass(model, Record):
        allowed = has_permission(user, "delete", model)
    else:
        not_own = (rows.exclude(status=Status.DRAFT, created_by=user).exists() for rows in (records, citations))
        allowed = is_curator(user) or (is_contributor(user) and not any(not_own))
    if not allowed:
        raise PermissionDenied("Only a curator may delete this.")
    if model is Property and (built_in := records.filter(built_in=True).first()):
        raise StillNeeded(f"“{built_in}” is built in, and partdb relies on it.")
    needing: Counter[type[Versioned]] = Counter()
    for field in model.pointers():
        pointing = field.model._default_manager.filter(**{f"{field.name}__in": records})
        for going in (records, citations):
            if going.model is field.model:
                pointing = pointing.exclude(pk__in=going.values("pk"))
        needing[field.model] += pointing.count()
    if needing := +needing:
        raise StillNeeded(_why_needed(model, needing, user))
    return Deletion(records, citations)


def delete(records: QuerySet, *, user: User, reason: str = "") -> int:
    """Delete the records, and return their number. Raises what `plan_deletion` raises."""
    model, first_two = records.model, list(records[:2])
    title = (
        f"the {model._meta.verbose_name} “{first_two[0]}”" if len(first_two) == 1 else model._meta.verbose_name_plural
    )
    with change_set(Kind.DELETION, f"Deleted {title}", user=user, reason=reason):
        list(records.select_for_update(of=("self",)).values_list("pk"))
        delete_records(plan_deletion(records, user).citations, user=user, reason=reason)
        return delete_records(records, user=user, reason=reason)


def restore(record: Versioned, history_id: int, *, user: User, reason: str = "") -> Versioned:
    """Make an earlier version the newest. `record` may be a deleted one, rebuilt from its history.

    A deleted measurement comes back with the citations that were deleted with it.
    """
    require_curator(user)
    model, was_deleted = type(record), record._state.adding
    past = model.history.get(id=record.pk, history_id=history_id)
    title = f"Restored version {past.version} of {model._meta.verbose_name} {record.pk}"
    why = f"Restored version {past.version}" + (f". {reason}" if reason else "")
    with change_set(Kind.EDIT, title, user=user, reason=reason):
        if was_deleted:
            deletion = model.history.filter(id=record.pk).latest("history_id")
            record.version = deletion.version + 1
            if isinstance(record, Solute):
                record.merged_into = None
        edit(record, past.instance.editable_values(), user=user, reason=why, confirmed=True)
        if was_deleted and isinstance(record, Measurement):
            create_records(_deleted_with(record, deletion.change_set), user=user, reason=why)
    return record


def _deleted_with(measurement: Measurement, deletion: ChangeSet | None) -> list[Citation]:
    entries = Citation.history.filter(measurement=measurement, history_type="-", change_set=deletion)
    gone = entries.exclude(id__in=Citation.objects.values("pk")).order_by("history_id")
    citations = list({entry.id: entry.instance for entry in gone}.values())
    for citation in citations:
        citation.version += 1
        try:
            citation.full_clean()
        except ValidationError:
            raise ValidationError(
                f"A citation of this value needs the deleted reference {citation.reference_id}. Restore that first."
            ) from None
    return citations


def _same(column: str) -> Q:
    """Holds for a citation that agrees with its measurement in a column that may be empty."""
    return Q(**{column: F(f"measurement__{column}")}) | Q(**{column: None, f"measurement__{column}": None})


def _why_needed(model: type[Versioned], needing: Counter[type[Versioned]], user: User) -> str:
    if not is_curator(user):
        return "Other records point to this, so it cannot be deleted."
    advice = ", or reject it instead" if issubclass(model, Record) else ""
    listed = ", ".join(pointing.counted(count) for pointing, count in needing.items())
    if Citation in needing and model is Measurement:
        return f"Another import or person also cited this value ({listed}). Reject the value instead."
    return f"Other records point to this: {listed}. Delete them first{advice}."

"""What a merge and the approval of a twin share: one record hands over to another, and is used no more."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from curation.editing.bulk import update_records
from curation.models import ChangeSet, Solute, Versioned


def move_pointers(record: Versioned, *, to: Versioned, user: User | None, reason: str) -> None:
    """Whatever points to `record` points to the other from now on. Of two pinned sets, the other's stays pinned."""
    if isinstance(record, Solute) and isinstance(to, Solute) and to.descriptor_sets.filter(pinned=True).exists():
        update_records(record.descriptor_sets.filter(pinned=True), user=user, reason=reason, pinned=False)
    for field in record.pointers():
        pointing = field.model._default_manager.filter(**{field.name: record})
        update_records(pointing, user=user, reason=reason, **{field.name: to})


def merge_of(record: Versioned) -> ChangeSet | None:
    """The change set that merged this record into another, if it is merged."""
    if not isinstance(record, Solute) or record.merged_into_id is None:
        return None
    versions = record.history.order_by("history_id")
    last_apart = versions.filter(merged_into=None).values_list("history_id", flat=True).last()
    merged = versions.filter(history_id__gt=last_apart or 0).first()
    return merged and merged.change_set


def refuse_if_merged(record: Versioned) -> None:
    if isinstance(record, Solute) and record.merged_into_id is not None:
        merge = merge_of(record)
        raise ValidationError(
            f"“{record}” was merged into solute {record.merged_into_id}, which now holds its values. Use that one"
            + (f", or undo change {merge.pk} to part them again." if merge else ".")
        )

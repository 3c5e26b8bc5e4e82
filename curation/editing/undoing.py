"""Undoing a change set. An undo is a change set too, and can be undone in turn."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from curation.editing.bulk import apply_edits, create_records, delete_records, require_unchanged
from curation.editing.change_sets import Kind, change_set, set_state, take_turn
from curation.editing.queries import among
from curation.editing.reversal import Reversal, settle, trace
from curation.editing.submitting import may_change
from curation.models import ChangeSet, ImportBatch, Proposal, Record, Status, versioned_models
from curation.models.roles import is_contributor, is_curator


def visible_change_sets(user: User) -> QuerySet[ChangeSet]:
    return ChangeSet.objects.all() if is_curator(user) else ChangeSet.objects.filter(user=user)


def plan_undo(changes: ChangeSet) -> Reversal:
    """What `undo` would do now. It does nothing if there are obstacles."""
    if changes.undone:
        return Reversal(changes.created_at, obstacles=["This change has been undone already."])
    if changes.kind == Kind.IMPORT:
        return Reversal(changes.created_at, obstacles=[f"Undo import {changes.batch_id} as a whole instead."])
    reversal = settle(trace([changes]))
    reversal.obstacles += [
        f"Other records have come to point to {model._meta.verbose_name} {key}."
        for model, keys in reversal.needed.items()
        for key in sorted(keys)
    ]
    brings_back_import = "undone_at" in reversal.states.get((ImportBatch, changes.batch_id or 0), {})
    later = ImportBatch.objects.filter(imported_at__gt=changes.created_at, undone_at=None)
    if brings_back_import and changes.batch and changes.batch.undone_at and (rival := later.first()):
        reversal.obstacles.append(f"Import {rival.pk} came later and may hold the same rows. Load the file again.")
    return reversal


@transaction.atomic
def undo(changes: ChangeSet, *, user: User, reason: str = "") -> ChangeSet:
    """Put back all that the change set changed, or nothing. Returns the undo's own change set.

    Raises PermissionDenied, EditConflict, or ValidationError with the obstacles.
    """
    take_turn()
    changes = ChangeSet.objects.get(pk=changes.pk)
    if not (is_curator(user) or (is_contributor(user) and changes.user_id == user.pk)):
        raise PermissionDenied("Only a curator may undo another person's change.")
    reversal = plan_undo(changes)
    if not may_apply(reversal, user):
        raise PermissionDenied("Only a curator may undo this, since it reaches beyond your own drafts.")
    if reversal.obstacles:
        raise ValidationError(["Nothing was undone.", *reversal.obstacles[:5]])
    title = f"Undid change {changes.pk}: {changes.title}"
    with change_set(Kind.UNDO, title, user=user, reason=reason, batch=changes.batch) as undoing:
        apply(reversal, user=user, reason=f"{title}. {reason}" if reason else title)
        set_state(ChangeSet.objects.filter(pk=changes.pk), undone=True)
    return undoing


def may_apply(reversal: Reversal, user: User) -> bool:
    """A contributor's undo may touch only their own drafts and proposals, and leaves the drafts drafts."""
    if is_curator(user):
        return True
    own = {"status": Status.DRAFT, "created_by": user}
    for model, keys in reversal.deletions.items():
        chunks = among(model._default_manager.all(), "pk", keys)
        if keys and (not issubclass(model, Record) or any(chunk.exclude(**own).exists() for chunk in chunks)):
            return False
    outcomes = [*map(reversal.after, reversal.edits), *reversal.revivals]
    decided = {Proposal.State.ACCEPTED, Proposal.State.DECLINED}
    proposals = {key: values for (model, key), values in reversal.states.items() if model is Proposal}
    return (
        all(isinstance(record, Record) and may_change(record, user) for record in reversal.edits)
        and all(
            isinstance(each, Record) and (each.status, each.created_by_id) == (Status.DRAFT, user.pk)
            for each in outcomes
        )
        and not any(
            decided & {proposal.state, proposals[key]["state"]}
            for key, proposal in Proposal.objects.in_bulk(proposals).items()
        )
    )


def apply(reversal: Reversal, *, user: User | None, reason: str) -> None:
    """Call this in a change set. Deletions come first and revivals last, so that no two twins meet on the way."""
    require_unchanged([*reversal.edits, *reversal.read])
    try:
        with transaction.atomic():
            for model in reversed(versioned_models()):
                for chunk in among(model._default_manager.all(), "pk", reversal.deletions[model]):
                    delete_records(chunk, user=user, reason=reason)
            apply_edits(reversal.edits, user=user, reason=reason)
            for model in versioned_models():
                create_records([each for each in reversal.revivals if type(each) is model], user=user, reason=reason)
    except IntegrityError:
        raise ValidationError("Nothing was undone, because a later record has taken this one's place.") from None
    alike: dict[tuple[Any, tuple], list[int]] = defaultdict(list)
    for (kind, key), values in reversal.states.items():
        alike[kind, tuple(values.items())].append(key)
    for (kind, items), keys in alike.items():
        for rows in among(kind._default_manager.all(), "pk", keys):
            set_state(rows, **dict(items))

"""The rules for changing records: contributors propose, curators approve. Admin and the API both come here."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from curation.changes import update_records
from curation.models import DescriptorSet, EditConflict, ImportBatch, Proposal, Record, Status
from curation.roles import is_contributor, is_curator


@dataclass(frozen=True)
class Approval:
    approved: int
    """Of the records asked for."""
    linked: int
    """The drafts that they point to, approved with them."""


def editable_values(record: Record) -> dict[str, Any]:
    """What a person can edit, by column name."""
    fields = (field for field in record._meta.fields if field.editable and not field.primary_key)
    return {field.attname: getattr(record, field.attname) for field in fields}


@transaction.atomic
def submit(record: Record, *, user: User, reason: str = "") -> Record | Proposal:
    """Store a new or edited record as far as the user may. `record.version` is the version that they edited.

    A curator's record is saved, and an approved one takes the drafts it points to with it. A contributor's new
    record is a draft, which they may go on editing; their edit to an approved record becomes a proposal.
    Raises PermissionDenied, ValidationError or EditConflict, and then changes nothing.
    """
    stored = validate(record, user)
    if stored is None:
        record.created_by = record.created_by if record.pk else user
    elif editable_values(record) == editable_values(stored):
        return stored
    elif not is_curator(user) and stored.status != Status.DRAFT:
        return _propose(record, stored, user, reason)
    record._history_user, record._change_reason = user, reason  # type: ignore[attr-defined]
    record.save()
    if record.status == Status.APPROVED:
        _approve_links(type(record).objects.filter(pk=record.pk), user, reason)
    return record


def validate(record: Record, user: User) -> Record | None:
    """Raises what `submit` would, and stores nothing. Returns the record as it is stored now, if it is."""
    if not is_contributor(user):
        raise PermissionDenied("Only contributors and curators may change records.")
    stored = None if record._state.adding else _stored(record, user)
    if not is_curator(user):
        _check_contribution(record, stored, user)
    _check_links(record, user)
    record.full_clean()
    return stored


def _stored(record: Record, user: User) -> Record:
    stored = type(record).objects.visible_to(user).select_for_update(of=("self",)).filter(pk=record.pk).first()
    if stored is None:
        raise PermissionDenied("There is no such record, or it is not yours to edit.")
    if stored.version != record.version:
        raise EditConflict.over(stored)
    return stored


def _check_contribution(record: Record, stored: Record | None, user: User) -> None:
    if record.status != (stored.status if stored else Status.DRAFT) or record.status == Status.REJECTED:
        raise PermissionDenied("Only a curator may approve or reject a record, or edit a rejected one.")
    if record.status == Status.DRAFT and getattr(record, "pinned", False) != getattr(stored, "pinned", False):
        raise PermissionDenied("Only a curator may pin a record.")


def _check_links(record: Record, user: User) -> None:
    for field in record.links():
        key = getattr(record, field.attname)
        if key is not None and not field.related_model.objects.visible_to(user).filter(pk=key).exists():
            raise ValidationError({field.name: f"There is no such {field.related_model._meta.verbose_name}."})


def _propose(record: Record, stored: Record, user: User, reason: str) -> Proposal:
    before = editable_values(stored)
    after = {name: value for name, value in editable_values(record).items() if value != before[name]}
    return Proposal.objects.create(
        record_type=ContentType.objects.get_for_model(record),
        record_id=record.pk,
        title=str(stored),
        before={name: before[name] for name in after},
        after=after,
        reason=reason,
        created_by=user,
    )


@transaction.atomic
def accept(proposal: Proposal, *, user: User, reply: str = "") -> None:
    """Apply the proposal. It conflicts only if one of the fields that it edits has changed since."""
    _close(proposal, Proposal.State.ACCEPTED, user, reply)
    record = proposal.record_type.get_all_objects_for_this_type(pk=proposal.record_id).first()
    if not isinstance(record, Record):
        raise EditConflict(f"“{proposal.title}” has been deleted.")
    if changed := [name for name, value in proposal.before.items() if getattr(record, name) != value]:
        raise EditConflict(f"“{record}” has changed since this was proposed ({', '.join(changed)}).")
    edit(record, proposal.after, user=user, reason=f"Proposed by {proposal.created_by}. {proposal.reason}".strip())


def decline(proposal: Proposal, *, user: User, reply: str = "") -> None:
    _close(proposal, Proposal.State.DECLINED, user, reply)


def _close(proposal: Proposal, state: Proposal.State, user: User, reply: str) -> None:
    require_curator(user)
    still_open = Proposal.objects.filter(pk=proposal.pk, state=Proposal.State.OPEN)
    if not still_open.update(state=state, reply=reply, decided_by=user, decided_at=timezone.now()):
        raise EditConflict(f"Proposal {proposal.pk} has already been decided.")


def edit(record: Record, values: dict[str, Any], *, user: User, reason: str) -> Record | Proposal:
    """`submit` the record with these new values."""
    for name, value in values.items():
        setattr(record, name, value)
    return submit(record, user=user, reason=reason)


def restore(record: Record, history_id: int, *, user: User) -> Record:
    """Make an earlier version the newest. `record` may be a deleted one, rebuilt from its history."""
    require_curator(user)
    past = type(record).history.get(id=record.pk, history_id=history_id)
    if record._state.adding:
        record.version += 1
        record.batch = ImportBatch.objects.filter(pk=record.batch_id or 0).first()
    edit(record, editable_values(past.instance), user=user, reason=f"Restored version {past.version}")
    return record


@transaction.atomic
def approve(records: QuerySet, *, user: User | None, reason: str = "Approved") -> Approval:
    """Approve the records and every draft that they point to, so that none stays hidden.

    Raises ValidationError, and approves nothing, if one points to a rejected record.
    """
    linked = _approve_links(records, user, reason)
    waiting = records.exclude(status=Status.APPROVED)
    return Approval(update_records(waiting, user=user, reason=reason, status=Status.APPROVED), linked)


def _approve_links(records: QuerySet, user: User | None, reason: str) -> int:
    count = 0
    for field in records.model.links():
        targets = field.related_model.objects.filter(pk__in=records.order_by().values(field.attname))
        if rejected := targets.filter(status=Status.REJECTED).first():
            kind = rejected._meta.verbose_name
            raise ValidationError(f"The {kind} “{rejected}” is rejected. Approve it first, or choose another.")
        approval = approve(targets, user=user, reason=reason)
        count += approval.approved + approval.linked
    return count


def reject(records: QuerySet, *, user: User | None, reason: str = "Rejected") -> int:
    """Reject the records. Whatever points to them is hidden with them, and comes back if they do."""
    return update_records(records.exclude(status=Status.REJECTED), user=user, reason=reason, status=Status.REJECTED)


@transaction.atomic
def pin(chosen: DescriptorSet, *, user: User, reason: str = "Preferred by a curator") -> None:
    """Prefer this set to the solute's others, whatever the merge rules say."""
    require_curator(user)
    others = DescriptorSet.objects.filter(Q(solute=chosen.solute_id, pinned=True) & ~Q(pk=chosen.pk))
    update_records(others, user=user, reason=reason, pinned=False)
    edit(chosen, {"pinned": True}, user=user, reason=reason)


def require_curator(user: User) -> None:
    if not is_curator(user):
        raise PermissionDenied("Only a curator may do this.")

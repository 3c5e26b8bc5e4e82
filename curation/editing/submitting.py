"""Adding and editing one record, property or study."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from curation.editing.approving import approve_links
from curation.editing.bulk import update_records
from curation.editing.change_sets import Kind, change_set
from curation.editing.handing_over import refuse_if_merged
from curation.editing.lapsing import lapse_outdated_findings
from curation.models import (
    DescriptorSet,
    EditConflict,
    Measurement,
    Proposal,
    Record,
    Solute,
    Solvent,
    Status,
    Versioned,
)
from curation.models.roles import is_contributor, is_curator, require_curator

V = TypeVar("V", bound=Versioned)


class UnlikelyValues(ValidationError):
    """The record can be stored once its author confirms these values. Each door says how."""


@transaction.atomic
def submit(
    record: V, *, user: User, reason: str = "", confirmed: bool = False, reconfirms: bool = False
) -> V | Proposal:
    """Store a new or edited record as far as the user may. `record.version` is the version that they edited.

    A curator's record is saved, and an approved one takes the drafts it points to with it. A contributor's new
    record is a draft, which they may go on editing; their edit to an approved record becomes a proposal.
    `confirmed` says that unlikely values are meant. A confirmed measurement that now says something else loses its
    confirmation, unless a curator `reconfirms` it.
    Raises PermissionDenied, ValidationError or EditConflict, and then changes nothing.
    """
    stored = validate(record, user, confirmed=confirmed)
    if isinstance(record, Measurement) and isinstance(stored, Measurement) and stored.confirmed:
        record.confirmed &= record.restates(stored) or (reconfirms and is_curator(user))
    if stored and record.editable_values() == stored.editable_values():
        return stored
    if isinstance(stored, Record) and not may_change(stored, user):
        proposal = proposal_for(stored, record.editable_values(), user=user, reason=reason)
        proposal.save()
        return proposal
    if isinstance(record, Record) and record.pk is None:
        record.created_by = user
    title = f"{'Edited' if stored else 'Added'} the {record._meta.verbose_name} “{stored or record}”"
    with change_set(Kind.EDIT, title, user=user, reason=reason):
        record._history_user, record._change_reason = user, reason  # type: ignore[attr-defined]
        record.save()
        saved = type(record)._default_manager.filter(pk=record.pk)
        lapse_outdated_findings(saved)
        if (
            isinstance(record, Record)
            and record.status == Status.APPROVED
            and approve_links(saved, user, reason).joined
        ):
            record.refresh_from_db()
    return record


def edit(record: V, values: Mapping[str, Any], *, user: User, reason: str, confirmed: bool = False) -> V | Proposal:
    """`submit` the record with these new values."""
    for name, value in values.items():
        setattr(record, name, value)
    return submit(record, user=user, reason=reason, confirmed=confirmed, reconfirms=bool(values.get("confirmed")))


def may_change(record: Record, user: User) -> bool:
    """Whether the user's edit takes effect with no curator's approval.

    A contributor's own draft is theirs to change, until a record that is not their own draft rests on it.
    """
    if is_curator(user):
        return True
    own_draft = {"status": Status.DRAFT, "created_by_id": user.pk}
    if any(getattr(record, name) != value for name, value in own_draft.items()):
        return False
    for field in record.pointers():
        pointing = field.model._default_manager.filter(**{field.name: record})
        if issubclass(field.model, Record):
            pointing = pointing.exclude(status=Status.REJECTED).exclude(**own_draft)
        if pointing.exists():
            return False
    return True


def proposal_for(stored: Record, values: Mapping[str, Any], *, user: User | None, reason: str) -> Proposal:
    """An unsaved proposal to give the record these values."""
    after = {name: value for name, value in values.items() if value != getattr(stored, name)}
    return Proposal(
        record_type=ContentType.objects.get_for_model(stored),
        record_id=stored.pk,
        title=str(stored),
        before={name: getattr(stored, name) for name in after},
        after=after,
        reason=reason,
        created_by=user,
    )


def pin(chosen: DescriptorSet, *, user: User, reason: str = "Preferred by a curator") -> None:
    """Prefer this set to the solute's others, whatever the merge rules say."""
    require_curator(user)
    with change_set(Kind.EDIT, f"Preferred a descriptor set of “{chosen.solute}”", user=user, reason=reason):
        others = DescriptorSet.objects.filter(solute=chosen.solute_id, pinned=True).exclude(pk=chosen.pk)
        update_records(others, user=user, reason=reason, pinned=False)
        edit(chosen, {"pinned": True}, user=user, reason=reason)


def confirm(measurements: QuerySet[Measurement], *, user: User, reason: str = "Checked against the source") -> int:
    """Mark the values as checked against their sources, and as no outliers. Returns how many were not confirmed yet."""
    require_curator(user)
    with change_set(Kind.EDIT, "Confirmed measurements", user=user, reason=reason):
        unconfirmed = measurements.filter(confirmed=False)
        return update_records(unconfirmed, user=user, reason=reason, confirmed=True, outlier=False)


def validate(record: V, user: User, *, confirmed: bool = False) -> V | None:
    """Raises what `submit` would, and stores nothing. Returns the record as it is stored now, if it is."""
    if isinstance(record, Record):
        if not is_contributor(user):
            raise PermissionDenied("Only contributors and curators may change records.")
    elif not has_permission(user, "add" if record._state.adding else "change", record):
        raise PermissionDenied(f"Only a curator may change {record._meta.verbose_name_plural}.")
    stored = None if record._state.adding else _stored(record, user)
    if not isinstance(record, Record):
        record.full_clean()
        return stored
    assert stored is None or isinstance(stored, Record)
    refuse_if_merged(record)
    if not is_curator(user):
        _check_contribution(record, stored)
    _check_links(record, stored, user)
    record.full_clean()
    _check_twins(record, stored, user)
    _check_repeats(record, stored, user)
    _check_ranges(record, stored, confirmed)
    return stored


def has_permission(user: User, verb: str, record: Versioned | type[Versioned]) -> bool:
    """Properties and studies have no drafts, so Django's permissions alone say who changes them."""
    return user.has_perm(f"{record._meta.app_label}.{verb}_{record._meta.model_name}")


def _stored(record: V, user: User) -> V:
    visible: Any = (
        type(record).objects.visible_to(user) if isinstance(record, Record) else type(record)._default_manager
    )
    stored = visible.select_for_update(of=("self",)).filter(pk=record.pk).first()
    if stored is None:
        raise PermissionDenied("There is no such record, or it is not yours to edit.")
    if stored.version != record.version:
        raise EditConflict.over(stored)
    return stored


def _check_contribution(record: Record, stored: Record | None) -> None:
    if record.status != (stored.status if stored else Status.DRAFT) or record.status == Status.REJECTED:
        raise PermissionDenied("Only a curator may approve or reject a record, or edit a rejected one.")
    if record.status == Status.DRAFT and getattr(record, "pinned", False) != getattr(stored, "pinned", False):
        raise PermissionDenied("Only a curator may pin a record.")
    is_confirming = getattr(record, "confirmed", False) and not getattr(stored, "confirmed", False)
    if record.status == Status.DRAFT and is_confirming:
        raise PermissionDenied("Only a curator may confirm a value.")


def _check_links(record: Record, stored: Record | None, user: User) -> None:
    for field in record.links():
        key = getattr(record, field.attname)
        if key is not None and key != getattr(stored, field.attname, None):
            target = field.related_model.objects.visible_to(user).filter(pk=key).first()
            if target is None:
                raise ValidationError({field.name: f"There is no such {field.related_model._meta.verbose_name}."})
            refuse_if_merged(target)


def _check_twins(record: Record, stored: Record | None, user: User) -> None:
    """The database keeps approved records apart. This keeps a user from entering one that they can see already."""
    is_as_before = stored and stored.status != Status.REJECTED and stored.identities() == record.identities()
    if is_as_before or record.status == Status.REJECTED or not (identities := set(record.identities())):
        return
    others: Any = type(record).objects.visible_to(user).exclude(pk=record.pk)
    if isinstance(record, Solute):
        others = others.filter(inchikey=record.inchikey)
    if isinstance(record, Solute | Solvent):
        others = others.exclude(status=Status.REJECTED)
    if twin := next((other for other in others if identities.intersection(other.identities())), None):
        kind = record._meta.verbose_name
        raise ValidationError(f"This {kind} is already on record, as “{twin}” ({kind} {twin.pk}, {twin.status}).")


def _check_repeats(record: Record, stored: Record | None, user: User) -> None:
    """A measurement that is sent twice, or approved beside its twin, would count twice."""
    is_being_approved = stored and stored.status != Status.APPROVED and record.status == Status.APPROVED
    if isinstance(record, Measurement) and (record.pk is None or is_being_approved):
        others = Measurement.objects.filter(solute=record.solute_id, value=record.value)
        others = others.filter(Q(status=Status.APPROVED) | Q(status=Status.DRAFT, created_by=user))
        if twin := next(filter(record.repeats, others.exclude(pk=record.pk)), None):
            raise ValidationError(f"This value is already on record from this reference, as measurement {twin.pk}.")


def _check_ranges(record: Record, stored: Record | None, confirmed: bool) -> None:
    """A value that is on record already blocks no other edit. If it is impossible, it blocks the approval."""
    is_being_approved = record.status == Status.APPROVED and not (stored and stored.status == Status.APPROVED)
    excused = stored.impossible_values() if stored and not is_being_approved else {}
    if impossible := dict(record.impossible_values().items() - excused.items()):
        raise ValidationError(impossible)
    unlikely = dict(record.unlikely_values().items() - (stored.unlikely_values() if stored else {}).items())
    if unlikely and not confirmed:
        raise UnlikelyValues(unlikely)

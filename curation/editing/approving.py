"""Approving and rejecting records."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet

from curation.editing.bulk import delete_records, update_records
from curation.editing.change_sets import Kind, change_set
from curation.editing.handing_over import move_pointers, refuse_if_merged
from curation.editing.queries import among
from curation.models import Measurement, Record, Reference, Solute, Solvent, Status

_HAVE_TWINS = (Solute, Solvent, Reference)
_AT_ONCE = 5_000


@dataclass(frozen=True)
class Approval:
    approved: int = 0
    """How many of the records asked for were approved."""
    linked: int = 0
    """The drafts that they point to, approved with them."""
    joined: int = 0
    """The drafts that had an approved twin, which took their place."""


def approve(records: QuerySet, *, user: User | None, reason: str = "Approved") -> Approval:
    """Approve the records and every draft that they point to, so that none stays hidden.

    A draft solute, solvent, reference or measurement that has an approved twin is deleted, and whatever pointed to it
    then points to the twin.
    Raises ValidationError, and approves nothing, if a record is impossible or points to a rejected one.
    """
    title = f"Approved {records.model._meta.verbose_name_plural}"
    with change_set(Kind.APPROVAL, title, user=user, reason=reason):
        waiting = records.exclude(status=Status.APPROVED)
        if records.model is Solute and (merged := waiting.exclude(merged_into=None).first()):
            refuse_if_merged(merged)
        behind = approve_links(records, user, reason)
        joined = 0
        for draft, twin in list(_twins(waiting.filter(status=Status.DRAFT))):
            why = f"{reason}. The draft {draft._meta.verbose_name} {draft.pk} gave way to its twin, {twin.pk}"
            move_pointers(draft, to=twin, user=user, reason=why)
            joined += delete_records(records.model.objects.filter(pk=draft.pk), user=user, reason=why)
        approved = update_records(waiting, user=user, reason=reason, status=Status.APPROVED)
    return Approval(approved, behind.linked, behind.joined + joined)


def approve_links(records: QuerySet, user: User | None, reason: str) -> Approval:
    """Approve the drafts that the records point to, however indirectly."""
    linked = joined = 0
    for field in records.model.links():
        targets = field.related_model.objects.filter(pk__in=records.order_by().values(field.attname))
        if rejected := targets.filter(status=Status.REJECTED).first():
            refuse_if_merged(rejected)
            kind = rejected._meta.verbose_name
            raise ValidationError(f"The {kind} “{rejected}” is rejected. Approve it first, or choose another.")
        approval = approve(targets, user=user, reason=reason)
        linked, joined = linked + approval.approved + approval.linked, joined + approval.joined
    return Approval(0, linked, joined)


def reject(records: QuerySet, *, user: User | None, reason: str = "Rejected") -> int:
    """Reject the records. Whatever points to them is hidden with them, and comes back if they do."""
    with change_set(Kind.REJECTION, f"Rejected {records.model._meta.verbose_name_plural}", user=user, reason=reason):
        return update_records(records.exclude(status=Status.REJECTED), user=user, reason=reason, status=Status.REJECTED)


def approved_identities(records: Sequence[Record]) -> dict[Hashable, Record]:
    """By identity, the approved records that could be twins of these, which are of one model."""
    return {
        identity: twin
        for start in range(0, len(records), _AT_ONCE)
        for twin in type(records[0]).possible_twins(records[start : start + _AT_ONCE])
        for identity in twin.identities()
    }


def _twins(drafts: QuerySet) -> Iterator[tuple[Record, Record]]:
    """Each draft that must give way, with the record that it gives way to. Among drafts, the oldest stays."""
    if drafts.model is Measurement:
        yield from _repeated_measurements(drafts)
    elif drafts.model in _HAVE_TWINS:
        listed = list(drafts.order_by("pk"))
        known = approved_identities(listed)
        for draft in listed:
            twin = next((known[identity] for identity in draft.identities() if identity in known), None)
            if twin is None:
                known |= dict.fromkeys(draft.identities(), draft)
            elif draft.can_give_way_to(twin):
                yield draft, twin
            else:
                raise ValidationError(
                    f"“{draft}” differs from the approved “{twin}”, but shares its name or compound. Correct the draft."
                )


def _repeated_measurements(drafts: QuerySet[Measurement]) -> Iterator[tuple[Measurement, Measurement]]:
    alike = Measurement.objects.filter(solute=OuterRef("solute"), value=OuterRef("value")).exclude(pk=OuterRef("pk"))
    alike = alike.filter(reference__citation=OuterRef("reference__citation"))
    candidates = list(drafts.filter(Exists(alike)).order_by("pk"))
    staying: dict[int, list[Measurement]] = defaultdict(list)
    approved = Measurement.objects.filter(status=Status.APPROVED).order_by("pk")
    for chunk in among(approved, "solute", {draft.solute_id for draft in candidates}):
        for measurement in chunk:
            staying[measurement.solute_id].append(measurement)
    for draft in candidates:
        if twin := next(filter(draft.repeats, staying[draft.solute_id]), None):
            yield draft, twin
        else:
            staying[draft.solute_id].append(draft)

"""Takes a whole import back: its rows, their approval, and the corrections of it that curators accepted."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from curation.editing.change_sets import Kind, change_set, set_state, take_turn
from curation.editing.proposals import close_open
from curation.editing.queries import version_at, versions_of
from curation.editing.reversal import Reversal, settle, trace
from curation.editing.undoing import apply, may_apply
from curation.importing.match.plans import MODELS
from curation.models import (
    ChangeSet,
    Citation,
    DescriptorSet,
    ImportBatch,
    Measurement,
    Proposal,
    Status,
    SystemParameters,
)
from curation.models.records import RecordQuerySet

MOST_LISTED = 50
"""How many records an undo names, of those that it leaves as they are or whose edits it deletes."""

_INHERITED = (
    *("reference_id", "split", "reported_value", "reported_unit", "origin"),
    *("batch_id", "row", "created_by_id", "attribution_id"),
)


def records_of(batch: ImportBatch) -> list[RecordQuerySet]:
    return [RecordQuerySet(model).filter(batch=batch) for model in MODELS]


def obstacle(batch: ImportBatch) -> str:
    """Why the batch cannot be undone; empty if it can."""
    if not batch.is_loaded:
        return "This import is not loaded."
    if batch.is_built_in:
        return "The built-in records cannot be undone. Edit or reject them instead."
    later = _standing(ChangeSet.objects.filter(batch__imported_at__gt=batch.imported_at))
    for model in (DescriptorSet, SystemParameters, Measurement):
        own = model.history.filter(change_set__in=_standing(batch.change_sets.all())).values("id")
        changed = model.history.filter(change_set__in=later, id__in=own)
        if newer := changed.order_by("history_id").values_list("change_set__batch", flat=True).last():
            return f"Import {newer} has since corrected or approved values of this one. Undo it first."
    return ""


def plan_undo(batch: ImportBatch) -> Reversal:
    """What `undo` would do now. Its obstacles do not stop the undo: they are what stays as it is."""
    reversal = trace(list(_standing(batch.change_sets.all())), passed_over=Q(batch=batch))
    for records in records_of(batch):
        reversal.deletions[records.model] = set(records.values_list("pk", flat=True))
    reversal.states.pop((ImportBatch, batch.pk), None)
    _pass_on_cited_values(reversal, batch)
    reversal.edits = {
        each: new for each, new in reversal.edits.items() if each.pk not in reversal.deletions[type(each)]
    }
    return settle(reversal)


def lost_edits(batch: ImportBatch, reversal: Reversal) -> list[str]:
    """In sentences, the records that people have edited since the import, and that its undo deletes all the same."""
    by_hand = {"history_type": "~", "change_set__batch": None, "change_set__kind__in": [Kind.EDIT, Kind.DECISION]}
    edited = [
        record
        for records in records_of(batch)
        for record in records.filter(
            pk__in=records.model.history.filter(change_set__undone=False, **by_hand).values("id")
        ).order_by("pk")
        if record.pk in reversal.deletions[records.model]
    ]
    named = [f"{each._meta.verbose_name.capitalize()} {each.pk} ({each})." for each in edited[:MOST_LISTED]]
    return named + [f"{len(edited) - MOST_LISTED:,} more."] * (len(edited) > MOST_LISTED)


@transaction.atomic
def undo(batch: ImportBatch, user: User | None, reason: str = "") -> Reversal:
    """Raises PermissionDenied, ValidationError or EditConflict, and then changes nothing."""
    take_turn()
    batch.refresh_from_db(fields=["undone_at"])
    if why_not := obstacle(batch):
        raise ValidationError(why_not)
    reversal, title = plan_undo(batch), f"Undid import {batch.pk}: {batch}"
    if user and not may_apply(reversal, user):
        raise PermissionDenied("Only a curator may undo this import, since it reaches beyond your own drafts.")
    batch.summary["edited"] = lost_edits(batch, reversal)
    with change_set(Kind.UNDO, title, user=user, reason=reason, batch=batch):
        apply(reversal, user=user, reason=f"{title}. {reason}" if reason else title)
        close_open(batch.proposals.all(), Proposal.State.WITHDRAWN, user, title)
        set_state(_standing(batch.change_sets.all()), undone=True)
        batch.undone_at = timezone.now()
        set_state(ImportBatch.objects.filter(pk=batch.pk), undone_at=batch.undone_at)
    batch.summary["left"] = list(left_as_it_is(reversal))
    batch.save(update_fields=["summary"])
    return reversal


def left_as_it_is(reversal: Reversal) -> Iterator[str]:
    """In sentences, what the undo of an import does not put back."""
    for model, keys in reversal.needed.items():
        if keys:
            yield f"{model.counted(len(keys))} that other records need."
    if passed := sum("batch_id" in values for values in reversal.edits.values()):
        refigured = sum(
            "batch_id" in values and values.get("value", was := vars(record).get("value")) != was
            for record, values in reversal.edits.items()
        )
        figures = f" For {refigured:,}, that source's figure differs a little, and takes over." if refigured else ""
        yield f"{Measurement.counted(passed)} that another source also gave, now under that source's name.{figures}"
    yield from reversal.obstacles[:MOST_LISTED]
    if len(reversal.obstacles) > MOST_LISTED:
        yield f"{len(reversal.obstacles) - MOST_LISTED:,} more that have changed since."


def _standing(change_sets: QuerySet[ChangeSet]) -> QuerySet[ChangeSet]:
    return change_sets.filter(undone=False).exclude(kind=Kind.UNDO)


def _pass_on_cited_values(reversal: Reversal, batch: ImportBatch) -> None:
    """A value that another import also gave lives on as that import's, and that citation has done its job."""
    citations = Citation.objects.filter(measurement__batch=batch).exclude(batch=batch).select_related("measurement")
    cited_at = dict(
        Citation.history.filter(id__in=citations.values("pk"))
        .values_list("id")
        .annotate(Min("history_date"))
        .order_by()
    )
    histories = versions_of(Measurement, set(citations.values_list("measurement", flat=True)), ["value"])
    for heir in citations.exclude(status=Status.REJECTED).order_by("status", "pk"):
        measurement = heir.measurement
        if measurement.pk in reversal.deletions[Measurement]:
            values: dict[str, Any] = {name: getattr(heir, name) for name in _INHERITED}
            # The citation agreed with the value as it then stood. A later correction holds for both.
            cited = version_at(histories[measurement.pk], cited_at[heir.pk])
            if heir.value is not None and not (cited and cited["value"] != measurement.value):
                values |= {"value": heir.value, "uncertainty": None, "derivation": ""}
            if measurement.status == Status.APPROVED:
                values["status"] = heir.status
            reversal.edits[measurement] = values
            reversal.deletions[Measurement].remove(measurement.pk)
            reversal.deletions[Citation].add(heir.pk)
    for rejected in citations.filter(status=Status.REJECTED):
        if rejected.measurement_id in reversal.deletions[Measurement]:
            reversal.deletions[Citation].add(rejected.pk)

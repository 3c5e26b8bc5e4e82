"""Takes a whole import back: what it changed is restored, and what it created is deleted."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import PROTECT, ManyToOneRel, ProtectedError
from django.utils import timezone

from curation.changes import among, delete_records, update_records
from curation.importing.plans import MODELS, apply_edits
from curation.importing.storing import take_turn
from curation.models import Citation, ImportBatch, Measurement, Property, Proposal, Record, Solute, Status
from curation.models.records import RecordQuerySet


def obstacle(batch: ImportBatch) -> str:
    """Why the batch cannot be undone; empty if it can."""
    if not batch.is_loaded:
        return "This import is not loaded."
    if batch.source == "builtin":
        return "The built-in records cannot be undone. Edit or reject them instead."
    later = ImportBatch.objects.filter(
        source=batch.source, file_name=batch.file_name, created_by=batch.created_by, undone_at=None
    ).filter(imported_at__gt=batch.imported_at)
    if newer := later.last():
        return f"Import {newer.pk} loaded a later version of {batch}, and builds on this one. Undo it first."
    return ""


@transaction.atomic
def undo(batch: ImportBatch, user: User | None) -> int:
    """Returns how many of the batch's records stay, because records from elsewhere need them."""
    take_turn()
    reason = f"Undid import {batch.pk}: {batch}"
    delete_records(Citation.objects.filter(batch=batch), user=user, reason=reason)
    _promote_citations(batch, user, reason)
    for model in reversed(MODELS):
        unneeded = model._default_manager.filter(batch=batch)
        for link in _pointing_to(model):
            pointers = link.related_model._base_manager.filter(**{f"{link.field.name}__isnull": False})
            unneeded = unneeded.exclude(pk__in=pointers.values(link.field.attname))
        delete_records(unneeded, user=user, reason=reason)
        apply_edits(_earlier_values(model, batch), user=user, reason=reason)
    for quantity in Property.objects.filter(key__in=batch.summary.get("properties", [])):
        with suppress(ProtectedError):
            quantity.delete()
    Proposal.objects.filter(reason=batch.reason, created_by=batch.created_by, state=Proposal.State.OPEN).delete()
    batch.listings.all().delete()
    batch.undone_at = timezone.now()
    batch.save(update_fields=["undone_at"])
    return sum(records.count() for records in records_of(batch))


def records_of(batch: ImportBatch) -> list[RecordQuerySet]:
    return [RecordQuerySet(model).filter(batch=batch) for model in MODELS]


def _pointing_to(model: type[Record]) -> Iterator[Any]:
    for link in model._meta.get_fields(include_hidden=True):
        if isinstance(link, ManyToOneRel) and (link.on_delete is PROTECT or issubclass(link.related_model, Record)):
            yield link


def _promote_citations(batch: ImportBatch, user: User | None, reason: str) -> None:
    """A value that another import also gave lives on as that import's."""
    citations = Citation.objects.filter(measurement__batch=batch).exclude(status=Status.REJECTED)
    heirs: dict[int, Citation] = {}
    for citation in citations.select_related("measurement").order_by("status", "pk"):
        heirs.setdefault(citation.measurement_id, citation)
    for key, heir in heirs.items():
        names = ("reference_id", "split", "batch_id", "row", "created_by_id", "reported_value", "reported_unit")
        values = {name: getattr(heir, name) for name in names}
        if heir.value is not None:
            values |= {"value": heir.value, "uncertainty": None, "derivation": ""}
        if heir.measurement.status == Status.APPROVED:
            values["status"] = heir.status
        update_records(Measurement.objects.filter(pk=key), user=user, reason=reason, **values)
    for promoted in among(Citation.objects.all(), "pk", [heir.pk for heir in heirs.values()]):
        delete_records(promoted, user=user, reason=reason)
    delete_records(Citation.objects.filter(measurement__batch=batch), user=user, reason=reason)


def _earlier_values(model: type[Record], batch: ImportBatch) -> dict[Record, dict[str, Any]]:
    """What the batch changed in records from elsewhere, less whatever has been changed again or is relied on."""
    edited = set(
        model.history.filter(history_change_reason=batch.reason, history_type="~").values_list("id", flat=True)
    )
    names = [field.attname for field in model._meta.concrete_fields if field.name != "version"]
    versions = defaultdict(list)
    for chunk in among(model.history.order_by("history_id"), "id", edited):
        for version in chunk.values("history_change_reason", *names):
            versions[version["id"]].append(version)
    earlier: dict[Record, dict[str, Any]] = {}
    for chunk in among(model._default_manager.exclude(batch=batch), "pk", edited):
        relied_on = {
            key
            for link in _pointing_to(model)
            if issubclass(link.related_model, Record)
            for key in link.related_model.objects.filter(
                status=Status.APPROVED, **{f"{link.field.name}__in": chunk}
            ).values_list(link.field.attname, flat=True)
        }
        for record in chunk:
            values = {
                name: before[name]
                for before, after in pairwise(versions[record.pk])
                if after["history_change_reason"] == batch.reason
                for name in names
                if before[name] != after[name] == getattr(record, name)
            }
            if record.pk in relied_on:
                values.pop("status", None)
            if values and not _would_clash(record, values):
                earlier[record] = values
    return earlier


def _would_clash(record: Record, values: dict[str, Any]) -> bool:
    """Whether a solute that lost its identifiers again would be the twin of another."""
    if not isinstance(record, Solute) or not {"cas", "other_id"} & set(values):
        return False
    identity = {name: values.get(name, getattr(record, name)) for name in ("inchikey", "cas", "other_id")}
    return Solute.objects.filter(**identity).exclude(status=Status.REJECTED).exists()

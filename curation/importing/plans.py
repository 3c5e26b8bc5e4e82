"""The changes that an import would make, gathered so that they can be shown, or committed together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sized
from functools import cache
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import models

from curation.changes import among, create_records, update_records
from curation.editing import edit
from curation.models import (
    Citation,
    DescriptorSet,
    ImportBatch,
    Measurement,
    Property,
    Proposal,
    Record,
    Reference,
    Solute,
    Solvent,
    Status,
    SystemParameters,
)

R = TypeVar("R", bound=Record)

MODELS: tuple[type[Record], ...] = (Reference, Solute, Solvent, DescriptorSet, SystemParameters, Measurement, Citation)
"""Each points only to those before it."""

MAX_ALIKE = 1_000
"""Records that one row is compared with, such as the values of one quantity for one compound."""


class RowError(ValueError):
    """A row cannot be stored. The message is for the person who wrote it."""


def check_crowd(alike: Sized, what: str) -> None:
    if len(alike) > MAX_ALIKE:
        raise RowError(f"There are more than {MAX_ALIKE:,} {what}, which is the limit. Give their mean, or fewer.")


class Plan:
    def __init__(self, batch: ImportBatch) -> None:
        self.batch = batch
        self.new: dict[type[Record], list[Record]] = {model: [] for model in MODELS}
        self.properties: list[Property] = []
        self._proposals: list[tuple[Record, dict[str, Any]]] = []
        self._kept: set[int] = set()
        self._edits: dict[Record, dict[str, Any]] = defaultdict(dict)

    def keep(self, record: Record, row: str) -> bool:
        """See that the record and all it points to are stored, and approved if the batch is. True if it was not."""
        needed = list(self._not_kept(record))
        # All are checked before any is kept, so that a refused row leaves nothing behind.
        for each in needed:
            if each.pk is None:
                _check_lengths(type(each), vars(each))
        changed = False
        for each in needed:
            changed = id(each) not in self._kept and self._keep(each, row)
        return changed

    def _not_kept(self, record: Record) -> Iterator[Record]:
        """What the record points to, and last the record itself."""
        if id(record) not in self._kept:
            for link in _links(type(record)):
                if parent := link.get_cached_value(record, None):
                    yield from self._not_kept(parent)
            yield record

    def _keep(self, record: Record, row: str) -> bool:
        self._kept.add(id(record))
        if record.pk is None:
            record.row = row[:100]
            record.status = Status.APPROVED if self.batch.approve else Status.DRAFT
            self.new[type(record)].append(record)
            return True
        if self.batch.approve and record.status == Status.DRAFT:
            self.edit(record, status=Status.APPROVED)
            return True
        return False

    @property
    def is_empty(self) -> bool:
        return not (any(self.new.values()) or self._edits or self._proposals)

    def may_edit(self, record: Record) -> bool:
        own_draft = record.status == Status.DRAFT and record.created_by_id == self.batch.created_by_id
        return self.batch.approve or record.pk is None or own_draft

    def edit(self, record: Record, **values: Any) -> None:
        _check_lengths(type(record), values)
        for name, value in values.items():
            setattr(record, name, value)
        if record.pk is not None:
            self._edits[record].update(values)

    def propose(self, record: Record, values: dict[str, Any]) -> None:
        self._proposals.append((record, values))

    def visible(self, model: type[Record]) -> models.QuerySet:
        """The records that rows are compared with: all but other people's drafts and rejections."""
        return model._default_manager.filter(
            models.Q(status=Status.APPROVED) | models.Q(created_by=self.batch.created_by_id)
        )

    def commit(self) -> None:
        """Write everything. The batch must be saved, and a transaction open."""
        batch = self.batch
        for model, records in self.new.items():
            if model is DescriptorSet:
                for quantity in self.properties:
                    quantity.save()
            for record in records:
                record.batch_id, record.created_by_id = batch.pk, batch.created_by_id
            create_records(records, user=batch.created_by, reason=batch.reason)
        apply_edits(self._edits, user=batch.created_by, reason=batch.reason)
        for record, values in self._proposals:
            waiting = Proposal.objects.filter(
                record_id=record.pk, created_by=batch.created_by, state=Proposal.State.OPEN
            )
            if batch.created_by and not any(proposal.after == values for proposal in waiting):
                edit(
                    type(record)._default_manager.get(pk=record.pk), values, user=batch.created_by, reason=batch.reason
                )


def apply_edits(edits: Mapping[R, Mapping[str, Any]], *, user: User | None, reason: str) -> None:
    """Give each record its new values, with one query for all that get the same."""
    alike: dict[tuple[type[R], str], list[R]] = defaultdict(list)
    for record, values in edits.items():
        alike[type(record), repr(values)].append(record)
    for (model, _), records in alike.items():
        for chosen in among(model._default_manager.all(), "pk", [record.pk for record in records]):
            update_records(chosen, user=user, reason=reason, **edits[records[0]])


@cache
def _links(model: type[Record]) -> list[Any]:
    return model.links()


@cache
def _short_fields(model: type[Record]) -> list[models.Field]:
    return [field for field in model._meta.concrete_fields if field.max_length and not field.choices]


def _check_lengths(model: type[Record], values: Mapping[str, Any]) -> None:
    for field in _short_fields(model):
        if len(values.get(field.attname, "")) > (field.max_length or 0):
            raise RowError(f"The {field.verbose_name} is longer than {field.max_length} characters. Shorten it.")

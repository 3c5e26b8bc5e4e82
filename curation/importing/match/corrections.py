"""What becomes of a row that repeats a record, or that differs from one. An import replaces a value only if asked."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from curation.importing.match.former import FormerVersions, Valued, equal
from curation.importing.match.plans import ImportPlan, RowError
from curation.importing.reports import Outcome, Verdict
from curation.models import Record, Status

_HOW_TO_REPLACE = "load the file with the option replace (--replace)"


class Corrections:
    def __init__(self, plan: ImportPlan) -> None:
        self._plan, self._former = plan, FormerVersions(plan)
        self._repeated: set[Record | int] = set()

    def reserve(self, record: Record) -> None:
        """Some row accounts for this record, so no other row can be a correction of it."""
        self._repeated.add(record if record.pk else id(record))

    def is_reserved(self, record: Record) -> bool:
        return (record if record.pk else id(record)) in self._repeated

    def corrected_since(self, new: Valued, columns: Collection[str]) -> Record | None:
        """The record that said what `new` says until someone changed it. It is reserved."""
        if (key := self._former.once_said(new, columns)) is None:
            return None
        self.reserve(record := type(new)(pk=key))
        return record

    def correctable(self, records: Iterable[Any]) -> list[Any]:
        return [each for each in records if each.pk and each.status != Status.REJECTED and not self.is_reserved(each)]

    def leave_corrected(self, record: Record, row: str) -> Verdict:
        """The verdict on a row that `corrected_since` recognised."""
        told = f"It was loaded before, as {record._meta.verbose_name} {record.pk}, which has been changed since."
        draft = type(record).objects.current().filter(pk=record.pk, status=Status.DRAFT)
        if self._plan.batch.approve and (corrected := draft.first()):
            self._plan.approve(corrected)
            return Verdict(row, Outcome.CHANGED, f"{told} Approves the draft as it stands now.")
        way_back = " To have this value back, undo that change, or edit the record." * self._plan.options.replace
        return Verdict(row, Outcome.DUPLICATE, f"{told} The change stands.{way_back}")

    def replace(self, earlier: Sequence[Record], values: Mapping[str, Any], row: str) -> Verdict:
        """Give the one earlier record these values, or propose that. Refuses the row unless the user asked for it."""
        old, kind = earlier[0], earlier[0]._meta.verbose_name
        if len(earlier) > 1:
            ids = ", ".join(str(record.pk) for record in earlier[:5])
            raise RowError(f"It could replace any of {old.counted(len(earlier))} ({ids}). Edit the one that you mean.")
        changes = differences(old, values)
        summary = "; ".join(f"{name} {_shown(getattr(old, name))} → {_shown(new)}" for name, new in changes.items())
        if not self._plan.options.replace:
            raise RowError(f"It differs from {kind} {old.pk} on record: {summary}. To correct that, {_HOW_TO_REPLACE}.")
        if self._plan.may_edit(old):
            self._plan.edit(old, **changes)
            self._plan.keep(old, row)
        else:
            self._plan.propose(old, changes)
            summary += ". Proposed to the curators, unless the import is approved at once."
        self.reserve(old)
        return Verdict(row, Outcome.CHANGED, summary)

    def add(self, new: Record, row: str, beside: Sequence[Record]) -> Verdict:
        """Store the row as a record of its own. `beside` are those that it may have been meant to correct."""
        self._plan.keep(new, row)
        if self._plan.options.replace:
            return Verdict(row, Outcome.NEW, "It replaces nothing, as its reference has no such value on record.")
        if not beside or self._plan.is_curated:
            return Verdict(row, Outcome.NEW)
        return Verdict(
            row,
            Outcome.NEW,
            f"Another value from the same reference is on record, and both are kept. If this one corrects it, "
            f"{_HOW_TO_REPLACE} instead.",
        )


def repeat(plan: ImportPlan, record: Record, row: str) -> Verdict:
    """The verdict on a row that says what `record` says."""
    if record.status == Status.REJECTED:
        return Verdict(row, Outcome.DUPLICATE, "A curator has rejected it.")
    if plan.keep(record, row):
        return Verdict(row, Outcome.CHANGED, "Approves the draft.") if record.pk else Verdict(row, Outcome.NEW)
    return Verdict(row, Outcome.DUPLICATE, "Already on record." if record.pk else f"The same as {record.row}.")


def differences(record: Record, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not equal(getattr(record, name), value)}


def _shown(value: Any) -> str:
    return "empty" if value in (None, "") else f"{value:g}" if isinstance(value, float) else str(value)

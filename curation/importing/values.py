"""Compares descriptor sets, equations and measurements with those on record, and plans what is new or changed."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Generic

from curation.importing.entries import Measured
from curation.importing.identities import could_be_one, skeleton
from curation.importing.plans import Plan, R, check_crowd
from curation.importing.reports import Outcome, Verdict
from curation.models import Citation, ImportBatch, Measurement, Record, Status

LOG_ROUND_OFF = 0.0105
"""How far two printings of one logarithm can differ: each is rounded to 0.01, perhaps in another unit."""
ROUND_OFF = {"log_s": LOG_ROUND_OFF, "log_vp": LOG_ROUND_OFF, "log_p_liver": LOG_ROUND_OFF, "mp": 0.505, "bp": 0.505}
"""The same by property. Handbooks round to whole degrees. The values of other properties must be equal."""
SAME_TEMPERATURE = 0.5


class Revisions(Generic[R]):
    """Records of which a publication gives one for each subject, so that other values are a correction."""

    def __init__(self, plan: Plan, on_record: Iterable[R], subject: Callable[[R], Hashable]) -> None:
        self._plan, self._subject = plan, subject
        self._known: dict[Hashable, list[R]] = defaultdict(list)
        self._matched: set[int] = set()
        for record in on_record:
            self._known[subject(record)].append(record)

    def reserve(self, record: R, values: Mapping[str, Any]) -> R | None:
        """The record that has these values already. No other row may then correct it."""
        known = self._known[self._subject(record)]
        check_crowd(known, "such records from this reference")
        for other in known:
            if not _changes(other, values):
                self._matched.add(id(other))
                return other
        return None

    def add(self, record: R, values: Mapping[str, Any], row: str) -> Verdict:
        if same := self.reserve(record, values):
            return repeat(self._plan, same, row)
        known = self._known[self._subject(record)]
        earlier = [other for other in known if _open_to_correction(other, self._matched)]
        if len(earlier) == 1:
            self._matched.add(id(earlier[0]))
            return correct(self._plan, earlier[0], record, values, row)
        self._plan.keep(record, row)
        known.append(record)
        return Verdict(row, Outcome.NEW)


def repeat(plan: Plan, record: R, row: str) -> Verdict:
    """The verdict on a row that says what `record` says."""
    if record.status == Status.REJECTED:
        return Verdict(row, Outcome.DUPLICATE, "A curator has rejected it.")
    if not plan.may_edit(record) and record.status == Status.DRAFT:
        # Another person's draft: that it exists is not this user's to know.
        return Verdict(row, Outcome.NEW)
    if plan.keep(record, row):
        return Verdict(row, Outcome.CHANGED, "Approves the draft.") if record.pk else Verdict(row, Outcome.NEW)
    return Verdict(row, Outcome.DUPLICATE, "Already on record." if record.pk else f"The same as {record.row}.")


def correct(plan: Plan, old: R, new: R, values: Mapping[str, Any], row: str) -> Verdict:
    changes = _changes(old, values)
    summary = "; ".join(f"{name} {_shown(getattr(old, name))} → {_shown(value)}" for name, value in changes.items())
    if not plan.may_edit(old):
        if plan.batch.created_by_id is None:
            plan.keep(new, row)
            return Verdict(row, Outcome.CHANGED, f"{summary}. Kept as a draft beside the approved record.")
        plan.propose(old, changes)
        return Verdict(row, Outcome.CHANGED, f"{summary}. Proposed to the curators.")
    plan.edit(old, **changes)
    plan.keep(old, row)
    return Verdict(row, Outcome.CHANGED, summary)


def _changes(record: Record, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not _equal(getattr(record, name), value)}


def _open_to_correction(record: Record, matched: set[int]) -> bool:
    return record.pk is not None and record.status != Status.REJECTED and id(record) not in matched


def _shown(value: Any) -> str:
    return "empty" if value in (None, "") else f"{value:g}" if isinstance(value, float) else str(value)


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-9)
    return bool(first == second)


class Measurements:
    """A value that is on record already gains a citation. Any other is a measurement of its own."""

    def __init__(
        self, plan: Plan, on_record: Iterable[Measurement], citations: Iterable[Citation], distinct: bool
    ) -> None:
        self._plan, self._distinct = plan, distinct
        self._known: dict[Hashable, list[Measurement]] = defaultdict(list)
        self._citations = {(id(citation.measurement), id(citation.reference)): citation for citation in citations}
        self._matched: set[int] = set()
        for measurement in on_record:
            self._known[_subject(measurement)].append(measurement)
        uploads = ImportBatch.objects.filter(
            source="", file_name=plan.batch.file_name, created_by=plan.batch.created_by_id
        )
        self._same_file = set(uploads.values_list("pk", flat=True))

    def reserve(self, new: Measurement) -> Measurement | None:
        """The measurement that says the same, from the same publication. No other row may then correct it."""
        known = self._known[_subject(new)]
        check_crowd(known, "values of this quantity for this compound")
        same = [
            other
            for other in known
            if _same_publication(other, new) and (other.pk or not self._distinct)
            if _comparable(other, new) and _equal(_turned(other, new), new.value)
        ]
        if not same:
            return None
        found = min(same, key=lambda other: id(other) in self._matched)
        self._matched.add(id(found))
        return found

    def add(self, new: Measurement, entry: Measured, row: str, same: Measurement | None) -> tuple[Verdict, Measurement]:
        """Returns the verdict, and the measurement that now holds the value. `same` is what `reserve` found."""
        known = self._known[_subject(new)]
        same = same or (self.reserve(new) if known else None)
        if earlier := self._earlier_version(known, new, entry, same):
            self._matched.add(id(earlier))
            return correct(self._plan, earlier, new, _correctable(new), row), earlier
        if same:
            return repeat(self._plan, same, row), same
        if original := self._original(known, new, entry):
            return self._republish(original, new, row), original
        self._plan.keep(new, row)
        known.append(new)
        return Verdict(row, Outcome.NEW), new

    def cite(self, citation: Citation, row: str) -> Verdict:
        key = id(citation.measurement), id(citation.reference)
        return repeat(self._plan, self._citations.setdefault(key, citation), row)

    def _earlier_version(
        self, known: list[Measurement], new: Measurement, entry: Measured, same: Measurement | None
    ) -> Measurement | None:
        """What an edited row corrects: the record that it was exported from, or loaded as from a file of this name.

        Without one of these ties, another value from the same publication is a replicate.
        """
        if same:
            edited = same.pk == entry.replaces is not None and same.solvent is new.solvent
            return same if edited and _changes(same, _correctable(new)) else None
        earlier = [
            other
            for other in known
            if _open_to_correction(other, self._matched) and _same_publication(other, new)
            if other.solvent is new.solvent
            if other.pk == entry.replaces or (other.batch_id in self._same_file and _same_temperature(other, new))
        ]
        return earlier[0] if len(earlier) == 1 else None

    def _original(self, known: list[Measurement], new: Measurement, entry: Measured) -> Measurement | None:
        """The measurement that `new` republishes."""
        tolerance = ROUND_OFF.get(new.property.key, 0) if new.property else LOG_ROUND_OFF
        values = (new.value, *entry.mean_of)
        originals = [
            other
            for other in known
            if other.reference is not new.reference and self._may_cite(other, new) and _comparable(other, new)
            if any(abs(_turned(other, new) - value) <= tolerance + 1e-9 * abs(value) for value in values)
        ]
        return min(
            originals, key=lambda m: (m.solute is not new.solute, abs(_turned(m, new) - new.value)), default=None
        )

    def _may_cite(self, other: Measurement, new: Measurement) -> bool:
        citation = self._citations.get((id(other), id(new.reference)))
        if citation and citation.pk is None and self._distinct:
            return False
        if other.pk is None:
            return other.solute is new.solute and not self._distinct
        return other.status == Status.APPROVED or (other.status == Status.DRAFT and not self._plan.batch.approve)

    def _republish(self, original: Measurement, new: Measurement, row: str) -> Verdict:
        citation = Citation(
            measurement=original, reference=new.reference, split=new.split, value=_turned(new, original)
        )
        citation.reported_value, citation.reported_unit = new.reported_value, new.reported_unit
        verdict = self.cite(citation, row)
        if verdict.outcome is not Outcome.NEW:
            return verdict
        return Verdict(row, Outcome.REPUBLISHED, f"{_turned(original, new):g} is on record from {original.reference}")


def _subject(measurement: Measurement) -> Hashable:
    # Records are told apart by identity, as one that is not saved yet has no hash.
    quantity = frozenset((id(measurement.solvent), id(measurement.against), id(measurement.property)))
    return skeleton(measurement.solute.inchikey), quantity


def _turned(measurement: Measurement, like: Measurement) -> float:
    """The value of `measurement`, in the direction of `like`."""
    return measurement.value if measurement.solvent is like.solvent else -measurement.value


def _comparable(first: Measurement, second: Measurement) -> bool:
    return (
        _same_temperature(first, second)
        and first.qualifier == second.qualifier
        and (first.solvent is second.solvent or first.qualifier in ("", Measurement.Qualifier.ABOUT))
        and (first.state == second.state or not (first.state and second.state))
        and could_be_one(first.solute, second.solute)
    )


def _same_publication(first: Measurement, second: Measurement) -> bool:
    return first.solute is second.solute and first.reference is second.reference


def _same_temperature(first: Measurement, second: Measurement) -> bool:
    return abs(first.temperature - second.temperature) < SAME_TEMPERATURE


def _correctable(measurement: Measurement) -> dict[str, Any]:
    names = ("value", "qualifier", "reported_value", "reported_unit", "temperature", "uncertainty", "outlier")
    return {name: getattr(measurement, name) for name in names}

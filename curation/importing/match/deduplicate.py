"""Compares descriptor sets, equations and measurements with those on record, and plans what is new or changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from typing import Any, Generic, TypeVar

from curation.chemistry.inchikeys import skeleton
from curation.domain.conditions import is_same_temperature
from curation.domain.entries import MeasurementEntry
from curation.domain.origins import ValueOrigin
from curation.domain.quantities import LOG_ROUND_OFF
from curation.importing.match.corrections import Corrections, differences, repeat
from curation.importing.match.former import equal
from curation.importing.match.match_entities import could_be_one
from curation.importing.match.plans import ImportPlan, check_crowd
from curation.importing.reports import Outcome, Verdict
from curation.models import Citation, DescriptorSet, Measurement, Record, Status, SystemParameters

R = TypeVar("R", DescriptorSet, SystemParameters)

_SAYS = ("value", "qualifier", "temperature", "ph")
_CORRECTABLE = (*_SAYS, "reported_value", "reported_unit", "uncertainty", "outlier")


class RevisionMatcher(Generic[R]):
    """Records of which a publication gives one for each subject, so that other values are a correction."""

    def __init__(
        self, plan: ImportPlan, corrections: Corrections, on_record: Iterable[R], subject: Callable[[R], Hashable]
    ) -> None:
        self._plan, self._corrections = plan, corrections
        self._subject: Callable[[R], Hashable] = subject
        self._known: dict[Hashable, list[R]] = defaultdict(list)
        for record in on_record:
            self._known[subject(record)].append(record)

    def reserve(self, record: R, values: Mapping[str, Any]) -> tuple[R | None, Record | None]:
        """The record that has these values already, or else the one that once had. No other row may correct it."""
        known = self._known[self._subject(record)]
        check_crowd(known, "such records from this reference")
        if same := next((other for other in known if not differences(other, values)), None):
            self._corrections.reserve(same)
            return same, None
        return None, self._corrections.corrected_since(record, values)

    def add(self, record: R, values: Mapping[str, Any], row: str, is_cited: bool) -> Verdict:
        """A row that cites no publication has only its file's name in common with an earlier one."""
        same, corrected = self.reserve(record, values)
        if same:
            return repeat(self._plan, same, row)
        if corrected:
            return self._corrections.leave_corrected(corrected, row)
        known = self._known[self._subject(record)]
        earlier = [] if self._plan.batch.source else self._corrections.correctable(known)
        if earlier and (self._plan.options.replace or (is_cited and len(earlier) == 1)):
            return self._corrections.replace(earlier, values, row)
        verdict = self._corrections.add(record, row, earlier)
        known.append(record)
        return verdict


class MeasurementMatcher:
    """A value that is on record already gains a citation. Any other is a measurement of its own."""

    def __init__(
        self,
        plan: ImportPlan,
        corrections: Corrections,
        on_record: Iterable[Measurement],
        citations: Iterable[Citation],
        distinct: bool,
    ) -> None:
        self._plan, self._corrections, self._distinct = plan, corrections, distinct
        self._known: dict[Hashable, list[Measurement]] = defaultdict(list)
        self._citations = {(id(citation.measurement), id(citation.reference)): citation for citation in citations}
        self._cited_origins = {(id(citation.measurement), citation.origin) for citation in self._citations.values()}
        for measurement in on_record:
            self._known[_subject(measurement)].append(measurement)

    def reserve(self, new: Measurement, entry: MeasurementEntry) -> tuple[Measurement | None, Record | None]:
        """The measurement that says the same from the same publication, or else the one that once did.

        No other row may then correct it.
        """
        known = self._known[_subject(new)]
        check_crowd(known, "values of this quantity for this compound")
        alike = [
            other
            for other in known
            if _same_publication(other, new) and (other.pk or not self._distinct)
            if _comparable(other, new) and equal(_turned(other, new), new.value)
        ]
        if not alike:
            return None, self._corrections.corrected_since(new, _SAYS)
        same = min(alike, key=lambda other: (other.pk != entry.replaces, self._corrections.is_reserved(other)))
        self._corrections.reserve(same)
        if self._is_edited_export(same, new, entry):
            exported = copy(new)
            vars(exported).update(marks := self._marks(new, same, entry))
            if corrected := self._corrections.corrected_since(exported, (*_CORRECTABLE, *marks)):
                return None, corrected
        return same, None

    def add(
        self, new: Measurement, entry: MeasurementEntry, row: str, reserved: tuple[Measurement | None, Record | None]
    ) -> tuple[Verdict, Measurement | None]:
        """Returns the verdict, and the measurement that now holds the value. `reserved` is what `reserve` found."""
        known = self._known[_subject(new)]
        same, corrected = reserved if any(reserved) or not known else self.reserve(new, entry)
        if corrected:
            return self._corrections.leave_corrected(corrected, row), None
        if same and not self._is_edited_export(same, new, entry):
            return repeat(self._plan, same, row), same
        rivals = [same] if same else self._rivals(known, new, entry)
        exported = [other for other in rivals if other.pk == entry.replaces]
        if exported or (rivals and self._plan.options.replace and entry.replaces is None):
            earlier = exported or rivals
            return self._corrections.replace(earlier, self._correction(new, earlier[0], entry), row), earlier[0]
        if original := self._original(known, new, entry):
            return self._republish(original, new, row), original
        verdict = self._corrections.add(new, row, rivals)
        known.append(new)
        return verdict, new

    def cite(self, citation: Citation, row: str) -> Verdict:
        key = id(citation.measurement), id(citation.reference)
        return repeat(self._plan, self._citations.setdefault(key, citation), row)

    def _is_edited_export(self, same: Measurement, new: Measurement, entry: MeasurementEntry) -> bool:
        """Whether the row was exported from this very record, and differs from it beside the value."""
        is_own = same.pk == entry.replaces is not None and same.solvent is new.solvent
        return is_own and bool(differences(same, self._correction(new, same, entry)))

    def _correction(self, new: Measurement, old: Measurement, entry: MeasurementEntry) -> dict[str, Any]:
        """The columns in which `new` would replace `old`, which then takes its direction too."""
        values = {name: getattr(new, name) for name in _CORRECTABLE} | self._marks(new, old, entry)
        if new.solvent is not old.solvent:
            values |= {"solvent_id": new.solvent_id, "against_id": new.against_id}
        return values

    def _marks(self, new: Measurement, old: Measurement, entry: MeasurementEntry) -> dict[str, Any]:
        """The origin and the confirmation that the row would give `old`, as far as it states them and may."""
        marks: dict[str, Any] = {}
        if entry.origin is not None and not self._is_exported_as(old, new.origin):
            marks["origin"] = new.origin
        # A row that is not approved at once can only propose a confirmation.
        may_confirm = self._plan.batch.approve or old.status == Status.APPROVED
        if entry.confirmed is not None and (may_confirm or not entry.confirmed):
            # A yes that was exported beside the old value does not confirm a new one.
            is_outdated = old.confirmed and bool(differences(old, {name: getattr(new, name) for name in _SAYS}))
            marks["confirmed"] = entry.confirmed and not is_outdated
        elif new.outlier:
            marks["confirmed"] = False
        return marks

    def _is_exported_as(self, old: Measurement, origin: str) -> bool:
        """Whether `old` restates a descriptor, and takes this origin from a citation."""
        return old.origin == ValueOrigin.DESCRIPTOR != origin and (id(old), origin) in self._cited_origins

    def _rivals(self, known: list[Measurement], new: Measurement, entry: MeasurementEntry) -> list[Measurement]:
        """What the row may correct: the record that it was exported from, or its publication's at its temperature."""
        return [
            other
            for other in self._corrections.correctable(known)
            if _same_publication(other, new)
            if other.pk == entry.replaces or _same_conditions(other, new)
        ]

    def _original(self, known: list[Measurement], new: Measurement, entry: MeasurementEntry) -> Measurement | None:
        """The measurement that `new` republishes."""
        tolerance = new.property.round_off if new.property else LOG_ROUND_OFF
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
        citation.origin = new.origin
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
        _same_conditions(first, second)
        and first.qualifier == second.qualifier
        and (first.solvent is second.solvent or first.qualifier in ("", Measurement.Qualifier.ABOUT))
        and could_be_one(first.solute, second.solute)
    )


def _same_publication(first: Measurement, second: Measurement) -> bool:
    return first.solute is second.solute and first.reference is second.reference


def _same_conditions(first: Measurement, second: Measurement) -> bool:
    """A state or a pH that one of the two does not give is no difference."""
    return (
        is_same_temperature(first.temperature, second.temperature)
        and (first.state == second.state or not (first.state and second.state))
        and (first.ph == second.ph or None in (first.ph, second.ph))
        and first.site == second.site
    )

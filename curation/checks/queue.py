"""What a check reports, and how that becomes the queue of findings."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from curation.editing.lapsing import outdated
from curation.editing.queries import among
from curation.models import DescriptorSet, Finding, Measurement, Record, Solute, SystemParameters

Kind = Finding.Kind
BY_HAND = "admin or the API"
SOURCE_SEPARATOR = "; "
EVERY_FINDING = Q()
_REFRESHED = ("severity", "detail", "suggestions", "action", "source", "state")


@dataclass(frozen=True)
class SuggestedEdit:
    """A correction to the candidate's descriptor set if it has one, and otherwise to its solute."""

    label: str
    before: Mapping[str, Any]
    after: Mapping[str, Any]
    source: str = ""
    """Of a suggested structure."""


@dataclass(frozen=True)
class FindingCandidate:
    kind: Kind
    severity: float
    """From 0 to 100: under 20 a remark, from 50 probably an error, from 80 almost surely a harmful one."""
    detail: str
    values: tuple[object, ...]
    """The values in doubt, and nothing that a model computed. A curator's decision holds until they change."""
    solute: int | None = None
    other_solute: int | None = None
    descriptor_sets: tuple[int, ...] = ()
    measurements: tuple[int, ...] = ()
    suggestions: tuple[SuggestedEdit, ...] = ()
    action: str = ""
    """What to do, where the evidence leaves little doubt. It may be the label of one of the suggestions."""
    source: str = ""
    """The source that a remark is about, if it names no record."""
    system: int | None = None
    """The published equation that the doubt concerns."""

    @property
    def key(self) -> str:
        parts = (self.kind.value, self.solute, self.other_solute, *self.values)
        return hashlib.sha256("\t".join(map(str, parts)).encode()).hexdigest()


def severity_between(low: float, high: float, excess: float) -> float:
    """`low` at a check's threshold, where `excess` is 1, and nearing `high` far beyond it."""
    return high - (high - low) / max(excess, 1)


@transaction.atomic
def update_queue(
    candidates: Iterable[FindingCandidate], read_at: datetime | None = None, covered: Q | None = EVERY_FINDING
) -> int:
    """Make these the open findings, but for the ones a curator has kept. Returns how many are new.

    `read_at` is when the checks began to read the records, if that was not just now. A candidate about a record that
    has changed since then lapses at once. Of the findings that are no candidates, only the `covered` ones lapse.
    """
    stored = {finding.key: finding for finding in Finding.objects.select_for_update()}
    standing = _still_on_record({candidate.key: candidate for candidate in candidates})
    new, changed, solutes_met, sources = {}, [], set(), _sources(standing.values())
    for key, candidate in sorted(standing.items(), key=lambda item: -item[1].severity):
        finding = stored.pop(key, None)
        if finding and finding.state == Finding.State.KEPT:
            continue
        # A solute's further findings mostly have the same cause as its gravest, so they wait behind other solutes'.
        severity = (
            candidate.severity / 2 if candidate.solute and candidate.solute in solutes_met else candidate.severity
        )
        solutes_met.add(candidate.solute)
        fresh = Finding(
            pk=finding.pk if finding else None,
            key=key,
            kind=candidate.kind,
            severity=round(severity, 1),
            detail=candidate.detail,
            action=candidate.action,
            source=sources[key],
            solute_id=candidate.solute,
            other_solute_id=candidate.other_solute,
            system_id=candidate.system,
            suggestions=[asdict(suggestion) for suggestion in candidate.suggestions],
        )
        if finding is None:
            new[key] = fresh
        elif any(getattr(fresh, name) != getattr(finding, name) for name in _REFRESHED):
            changed.append(fresh)
    lapsing = set() if covered is None else set(Finding.objects.filter(covered).values_list("pk", flat=True))
    for finding in stored.values():
        if finding.pk in lapsing and finding.state == Finding.State.OPEN:
            finding.state = Finding.State.LAPSED
            changed.append(finding)
    Finding.objects.bulk_update(changed, _REFRESHED, batch_size=200)
    Finding.objects.bulk_create(new.values(), batch_size=2_000)
    # SQLite before 3.35 does not tell bulk_create the new ids.
    ids = {key: pk for key, pk in Finding.objects.values_list("key", "pk") if key in standing}
    for relation, column in (("descriptor_sets", "descriptorset_id"), ("measurements", "measurement_id")):
        link = getattr(Finding, relation).through
        links = (link(finding_id=ids[key], **{column: pk}) for key in ids for pk in getattr(standing[key], relation))
        link.objects.bulk_create(links, batch_size=2_000, ignore_conflicts=True)
    for checked in among(Finding.objects.all(), "pk", ids.values()):
        checked.update(checked_at=read_at or timezone.now())
    for lapsed in among(Finding.objects.all(), "pk", outdated(Finding.objects.filter(state=Finding.State.OPEN))):
        lapsed.update(state=Finding.State.LAPSED)
    return len(new)


def _sources(candidates: Collection[FindingCandidate]) -> dict[str, str]:
    """Return, by key, the sources or files of each candidate's values, or else that of its solute."""

    def names(model: type[Record], keys: set[int | None]) -> dict[int | None, str]:
        chunks = among(model.objects.all(), "pk", keys - {None})
        rows = (row for chunk in chunks for row in chunk.values_list("pk", "batch__source", "batch__file_name"))
        return {key: source or file_name or BY_HAND for key, source, file_name in rows}

    solutes = names(Solute, {each.solute for each in candidates})
    sets = names(DescriptorSet, {key for each in candidates for key in each.descriptor_sets})
    measured = names(Measurement, {key for each in candidates for key in each.measurements})
    return {
        each.key: SOURCE_SEPARATOR.join(
            sorted({*map(sets.__getitem__, each.descriptor_sets), *map(measured.__getitem__, each.measurements)})
        )
        or each.source
        or solutes.get(each.solute, "")
        for each in candidates
    }


def _still_on_record(candidates: dict[str, FindingCandidate]) -> dict[str, FindingCandidate]:
    """The checks hold no lock, so a record may have been deleted while they ran."""
    solutes, sets, measurements, systems = (
        {None, *model.objects.values_list("pk", flat=True)}
        for model in (Solute, DescriptorSet, Measurement, SystemParameters)
    )
    return {
        key: candidate
        for key, candidate in candidates.items()
        if {candidate.solute, candidate.other_solute} <= solutes
        and candidate.system in systems
        and sets.issuperset(candidate.descriptor_sets)
        and measurements.issuperset(candidate.measurements)
    }

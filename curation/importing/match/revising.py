"""Gives the records of a source the marks that an earlier revision of its reader did not keep.

The files are the same, so a record is found by its row. Nothing is added but references, no value changes, and what a
curator has edited or deleted stays so.
"""

from collections.abc import Sequence
from typing import Any

from curation.domain.entries import Contents, MeasurementEntry
from curation.importing.match.match_entities import ReferenceMatcher
from curation.importing.match.plans import MODELS, ImportPlan, RowError
from curation.importing.reports import Outcome, Report, Verdict
from curation.models import Citation, ImportBatch, Measurement, Reference, Status
from curation.sources import SOURCES, get_source

_MARKS: dict[type[Measurement | Citation], tuple[str, ...]] = {
    Measurement: ("origin", "derivation"),
    Citation: ("origin",),
}


def earlier_revisions(batch: ImportBatch) -> list[ImportBatch]:
    """The standing imports of the batch's source, from the same files, by an earlier revision of its reader."""
    if batch.source not in SOURCES or not (source := get_source(batch.source)).revision:
        return []
    loaded = ImportBatch.objects.filter(source=batch.source, imported_at__isnull=False, undone_at=None)
    return list(loaded.filter(checksum__in=[source.checksum_of(revision) for revision in range(source.revision)]))


def revise(plan: ImportPlan, contents: Contents, earlier: Sequence[ImportBatch]) -> Report:
    """Fill the plan with the marks that the records of the `earlier` imports lack."""
    references, stored = ReferenceMatcher(plan), {}
    for model in _MARKS:
        records = model.objects.current().filter(batch__in=earlier)
        first = model.history.filter(history_type="+", id__in=records.values("pk")).order_by("-history_id")
        as_loaded = {version["id"]: version for version in first.values("id", "reference_id", *_MARKS[model])}
        for record in records.select_related(*model.RANGES_READ):
            stored[record.row] = record, as_loaded.get(record.pk, {})

    verdicts = []
    for row in contents.rows:
        verdict = Verdict(row.label, Outcome.DUPLICATE, "It was read before.")
        if isinstance(row.entry, MeasurementEntry) and row.label in stored:
            try:
                verdict = _mark(plan, references, row.entry, *stored[row.label]) or verdict
            except RowError as error:
                verdict = Verdict(row.label, Outcome.REFUSED, str(error))
        verdicts.append(verdict)
    if plan.batch.approve:
        for kind in MODELS:
            for draft in kind.objects.current().filter(batch__in=earlier, status=Status.DRAFT):
                plan.approve(draft)
    return Report(verdicts, {"references": len(plan.new[Reference])} if plan.new[Reference] else {}, [])


def _mark(
    plan: ImportPlan,
    references: ReferenceMatcher,
    entry: MeasurementEntry,
    record: Measurement | Citation,
    as_loaded: dict[str, Any],
) -> Verdict | None:
    """Plan the marks that differ from the record's, in the columns that nobody has edited since it was loaded."""
    unedited = {name for name, value in as_loaded.items() if getattr(record, name) == value}
    marks: dict[str, Any] = {
        name: str(new)
        for name in _MARKS[type(record)]
        if name in unedited and (new := getattr(entry, name)) and new != getattr(record, name)
    }
    if "reference_id" in unedited and references.is_another(entry.reference, record.reference_id):
        marks["reference"] = references[entry.reference]
    if not marks:
        return None
    if not plan.may_edit(record):
        return Verdict(record.row, Outcome.SKIPPED, "An approved record gains its marks only in an approved import.")
    if "reference" in marks:
        plan.keep(marks["reference"], record.row)
    plan.keep(record, record.row)
    plan.edit(record, **marks)
    return Verdict(record.row, Outcome.CHANGED, f"Gains its {' and '.join(marks)}.")

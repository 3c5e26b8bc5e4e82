"""Stores a file's or a source's rows: the slow work first, then one short transaction."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from django.db import transaction

from curation.chemistry.cas import normalise_cas
from curation.chemistry.structures import Structure, StructureError, standardise
from curation.domain.entries import CompoundEntry, Contents, compounds_of
from curation.editing.change_sets import Kind, change_set, take_turn
from curation.importing.match.forecast import with_disputes
from curation.importing.match.matching import match
from curation.importing.match.plans import ImportPlan
from curation.importing.reports import Report
from curation.jobs.progress import ProgressCallback, silent
from curation.models import EditConflict, ImportBatch, Listing

COMPARISONS = 3
"""How often the rows are compared with the records, if people keep editing those meanwhile."""


@contextmanager
def _without_collecting() -> Iterator[None]:
    """An import makes many objects that all live to its end, and searching them for garbage takes a sixth of it."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collecting()
def preview(batch: ImportBatch, contents: Contents, progress: ProgressCallback = silent) -> Report:
    """What `store` would do now, and which of the new values would then be disputed."""
    plan = ImportPlan(batch, contents)
    report = match(plan, contents, _standardised(contents, progress))
    progress("Judging the values", 0.8)
    return with_disputes(report, plan)


@_without_collecting()
def store(
    batch: ImportBatch,
    contents: Contents,
    progress: ProgressCallback = silent,
    finish: Callable[[Report], object] | None = None,
) -> Report:
    """Commit the accepted rows together with the batch, and with whatever `finish` writes."""
    structures = _standardised(contents, progress)
    with transaction.atomic():
        take_turn()
        progress("Comparing with the records", 0.6)
        plan, report = _locked_plan(batch, contents, structures)
        progress("Storing", 0.75)
        if plan.is_empty and batch.pk is None and not batch.source:
            return report
        batch.summary["properties"] = list(report.properties)
        batch.record(report.counts)
        with change_set(Kind.IMPORT, batch.reason, user=batch.created_by, batch=batch):
            plan.commit()
        _list_structures(batch, structures)
        if finish:
            finish(report)
    return report


def _locked_plan(
    batch: ImportBatch, contents: Contents, structures: Mapping[CompoundEntry, Structure | StructureError]
) -> tuple[ImportPlan, Report]:
    """On PostgreSQL a curator can edit a record while the rows are being compared, and they are then compared again."""
    for _ in range(COMPARISONS):
        plan = ImportPlan(batch, contents)
        report = match(plan, contents, structures)
        with suppress(EditConflict):
            plan.lock()
            return plan, report
    raise EditConflict("Records that this import touches keep being edited, so nothing was stored. Try it again.")


def _list_structures(batch: ImportBatch, structures: Mapping[CompoundEntry, Structure | StructureError]) -> None:
    """Keep the structure that the batch gave for each CAS number, so that other sources can be checked against it."""
    listed = {
        (compound.cas, structure.smiles): compound.entered
        for compound, structure in structures.items()
        if isinstance(structure, Structure) and normalise_cas(compound.cas) and not compound.looked_up_in
    }
    Listing.objects.bulk_create(
        Listing(batch=batch, cas=cas, smiles=smiles, entered=entered) for (cas, smiles), entered in listed.items()
    )


def _standardised(contents: Contents, progress: ProgressCallback) -> Mapping[CompoundEntry, Structure | StructureError]:
    compounds = {compound: None for row in contents.rows for compound in compounds_of(row.entry)}
    texts = list({compound.entered for compound in compounds}.difference(contents.structures))
    structures: dict[str, Structure | StructureError] = dict(contents.structures)
    for done, text in enumerate(texts):
        if done % 200 == 0:
            progress("Checking structures", 0.1 + 0.5 * done / len(texts))
        try:
            structures[text] = standardise(text)
        except StructureError as error:
            structures[text] = error.with_traceback(None)
    return {compound: structures[compound.entered] for compound in compounds}

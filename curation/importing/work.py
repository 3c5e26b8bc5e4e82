"""The worker's side of an import: previewing, storing, approving and undoing."""

import io
from dataclasses import asdict
from functools import partial
from heapq import nsmallest
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from curation.checks.identity.settling import settle
from curation.domain.entries import Contents, Row, describe
from curation.editing.approving import approve
from curation.editing.change_sets import Kind, change_set, set_state
from curation.importing.builtin import install
from curation.importing.commit.storing import preview, store
from curation.importing.commit.undoing import records_of, undo
from curation.importing.files import open_table, read_batch, refused_rows
from curation.importing.loading import RETRY_AFTER, is_repeat
from curation.importing.parse.named_isomers import with_named_isomers
from curation.importing.reports import Outcome, Report
from curation.importing.requests import QUEUED_AFRESH
from curation.jobs.leases import JobError, Lease, run_next
from curation.models import EditConflict, ImportBatch, Status
from curation.models.roles import is_contributor, is_curator
from curation.sources import get_source
from curation.sources.source import DownloadError
from curation.tables import ReadError, Table
from curation.tables.tables import tidy
from curation.tables.writing import write_table

EXAMPLES = 20
"""Rows of each outcome that a preview shows."""
MAPPED_COLUMNS = 200
_BY_URGENCY = (Outcome.REFUSED, Outcome.CHANGED, Outcome.NEW, Outcome.REPUBLISHED, Outcome.DUPLICATE, Outcome.SKIPPED)


def work_through() -> None:
    due = ImportBatch.objects.filter(state=ImportBatch.State.FAILED, retry_at__lte=timezone.now())
    if due.exists():
        due.update(**QUEUED_AFRESH)
    while run_next(ImportBatch.objects.all(), _work):
        pass


def _work(lease: Lease[ImportBatch]) -> None:
    batch, user = lease.job, lease.job.action_by
    needs_curator = batch.action == batch.Action.APPROVE or (batch.action == batch.Action.IMPORT and batch.approve)
    if user and not (is_curator if needs_curator else is_contributor)(user):
        raise JobError(f"{user} no longer has the role that this needs.")
    try:
        {batch.Action.APPROVE: _approve, batch.Action.UNDO: _undo}.get(batch.Action(batch.action), _load)(lease)
    except ValidationError as error:
        raise JobError(" ".join(error.messages)) from error
    except (EditConflict, PermissionDenied) as error:
        raise JobError(str(error)) from error


def _load(lease: Lease[ImportBatch]) -> None:
    batch = lease.job
    install()
    lease.report("Reading", 0)
    contents, table = (_source(batch), None) if batch.source else _file(lease)

    def finish(report: Report) -> None:
        _keep(batch, report, contents, table)
        lease.finish()

    if batch.action == batch.Action.IMPORT:
        store(batch, contents, lease.report, finish)
        if batch.source and batch.approve:
            settle(batch)
    else:
        report = preview(batch, contents, lease.report)
        with transaction.atomic():
            finish(report)


def _source(batch: ImportBatch) -> Contents:
    source = get_source(batch.source)
    batch.checksum = source.checksum
    if is_repeat(batch):
        raise JobError(f"{batch} is loaded already. To load it afresh, undo that import first.")
    try:
        return with_named_isomers(source.contents())
    except DownloadError as error:
        ImportBatch.objects.filter(pk=batch.pk).update(retry_at=timezone.now() + RETRY_AFTER)
        raise JobError(str(error)) from error


def _file(lease: Lease[ImportBatch]) -> tuple[Contents, Table]:
    batch = lease.job
    batch.summary, batch.counts = {}, {}
    try:
        with batch.upload.open("rb") as file:
            table = open_table(batch, io.BytesIO(file.read()))
        batch.summary["columns"] = _columns(table)
        reading = read_batch(batch, table, lease.report)
    except (ReadError, FileNotFoundError) as error:
        # The columns are kept, so that the user can say what they hold.
        batch.save(update_fields=["summary", "counts"])
        raise JobError(str(error) if isinstance(error, ReadError) else "The file is gone. Upload it again.") from error
    batch.summary |= {"kind": reading.kind, "notes": reading.notes}
    return reading.contents, table


def _columns(table: Table) -> list[dict[str, Any]]:
    return [
        {
            "header": header,
            "meaning": table.headings[header].column if header in table.headings and header not in table.doubts else "",
            "in_doubt": header in table.doubts and header in table.headings,
            "sample": [tidy(cell)[:40] for cell in table.frame[header].iloc[:3]],
        }
        for header in table.frame.columns[:MAPPED_COLUMNS]
    ]


def _keep(batch: ImportBatch, report: Report, contents: Contents, table: Table | None) -> None:
    batch.counts = report.counts
    rows = list(zip(contents.rows, report.verdicts, strict=True))
    batch.summary["disputed"] = report.disputed
    batch.summary["examples"] = [
        asdict(verdict) | {"holds": _described(row, table)[:200]}
        for outcome in _BY_URGENCY
        for row, verdict in nsmallest(
            EXAMPLES,
            (pair for pair in rows if pair[1].outcome is outcome),
            key=lambda pair: (not pair[1].is_disputed, not pair[1].reason),
        )
    ]
    if old := batch.refusals.name:
        transaction.on_commit(partial(batch.refusals.storage.delete, old))
    batch.refusals = ""
    if Outcome.REFUSED in report.counts:
        text = io.BytesIO()
        write_table(refused_rows(report, table), text, ".csv")
        batch.refusals.save("refused.csv", ContentFile(text.getvalue()), save=False)
    batch.save(update_fields=["counts", "summary", "refusals", "checksum", "credit", "terms"])


def _described(row: Row, table: Table | None) -> str:
    """What the row was read as; or its cells, if it could not be."""
    return describe(row.entry) or (tidy(", ".join(filter(None, table.frame.loc[row.label]))) if table else "")


@transaction.atomic
def _approve(lease: Lease[ImportBatch]) -> None:
    batch, user = lease.job, lease.job.action_by
    title = f"Approved import {batch.pk}: {batch}"
    with change_set(Kind.APPROVAL, title, user=user, reason=batch.action_reason, batch=batch):
        for records in records_of(batch):
            approve(
                records.current().filter(status=Status.DRAFT),
                user=user,
                reason=f"{title}. {batch.action_reason}".strip(),
            )
        set_state(ImportBatch.objects.filter(pk=batch.pk, approve=False), approve=True)
    lease.finish()


@transaction.atomic
def _undo(lease: Lease[ImportBatch]) -> None:
    undo(lease.job, lease.job.action_by, lease.job.action_reason)
    lease.finish()

"""Loads a published source or a file in the foreground."""

from datetime import timedelta

from django.utils import timezone

from curation.builtin import install
from curation.importing.reports import Report
from curation.importing.storing import Progress, preview, silent, store
from curation.models import ImportBatch
from curation.sources import get_source
from curation.sources.source import DownloadError

RETRY_AFTER = timedelta(minutes=15)


def load_source(
    key: str, *, approve: bool = False, dry_run: bool = False, retry: bool = False, progress: Progress = silent
) -> Report | None:
    """Load a source, unless it is loaded already: then nothing changes, and None is returned.

    Raises DownloadError if a file cannot be had. With `retry`, a worker then keeps trying.
    """
    install()
    source = get_source(key)
    batch = source.batch(approve=approve)
    if is_repeat(batch):
        return None
    progress("Reading", 0)
    unfinished = ImportBatch.objects.filter(source=key, state=ImportBatch.State.FAILED, imported_at=None)
    try:
        contents = source.contents()
    except DownloadError as error:
        if retry and not dry_run:
            unfinished.delete()
            batch.state, batch.error, batch.retry_at = batch.State.FAILED, str(error), timezone.now() + RETRY_AFTER
            batch.save()
        raise
    if dry_run:
        return preview(batch, contents, progress)
    return store(batch, contents, progress, finish=lambda _: unfinished.delete())


def is_repeat(batch: ImportBatch) -> bool:
    """Whether the batch's source is loaded. Reading it again would bring back values that curators have corrected."""
    loaded = ImportBatch.objects.filter(
        source=batch.source, checksum=batch.checksum, imported_at__isnull=False, undone_at=None
    )
    return (loaded.filter(approve=True) if batch.approve else loaded).exists()

"""Celery tasks. Each only looks for waiting jobs, so it may be sent twice, or never, without harm."""

from celery import shared_task


@shared_task
def run_imports() -> None:
    from curation.importing.work import work_through

    work_through()

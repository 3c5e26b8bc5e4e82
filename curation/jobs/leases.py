"""Runs jobs under expiring leases, so that a worker's death only delays its job.

Each claim of a job has a new number, which fences out any worker that held the job before.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from curation.models import Job

logger = logging.getLogger(__name__)
J = TypeVar("J", bound=Job)

MAX_ATTEMPTS = 5


class JobError(Exception):
    """A job cannot be done. The message is for the person who asked for it."""


class LeaseLost(Exception):
    """Another worker has taken the job over."""


class Lease(Generic[J]):
    """A worker's hold on a job, renewed by a thread for as long as the work goes on."""

    def __init__(self, job: J) -> None:
        self.job = job
        self._news: dict[str, Any] = {}
        self._released = threading.Event()

    def report(self, step: str, progress: float) -> None:
        """Show progress. It is written from the renewing thread, so it is visible during a transaction."""
        self._news = {"step": step[:200], "progress": progress}

    def finish(self) -> None:
        """Mark the job done. Call this last in the transaction that stores its result, to commit both or neither."""
        if not self._end(state=Job.State.DONE, progress=1, step="", error=""):
            raise LeaseLost

    def _held(self) -> QuerySet[J]:
        return type(self.job)._default_manager.filter(pk=self.job.pk, claims=self.job.claims, state=Job.State.RUNNING)

    def _end(self, **values: Any) -> bool:
        return bool(self._held().update(lease_until=None, finished_at=timezone.now(), **values))

    def _keep_renewing(self) -> None:
        while not self._released.wait(min(1.0, settings.PARTDB_LEASE_SECONDS / 4)):
            try:
                self._held().update(lease_until=_expiry(), **self._news)
            except (DatabaseError, InterfaceError):
                connection.close()
        connection.close()


def _expiry() -> Any:
    # The database's clock, which all workers share.
    return Now() + timedelta(seconds=settings.PARTDB_LEASE_SECONDS)


def waiting(jobs: QuerySet[J]) -> QuerySet[J]:
    """The jobs that need a worker: queued, or left by one that died."""
    return jobs.filter(Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, lease_until__lt=Now()))


def run_next(jobs: QuerySet[J], work: Callable[[Lease[J]], object]) -> J | None:
    """Claim the oldest waiting job of `jobs` and run `work` on it. Returns the job as it ended, if there was one.

    A lost database or a full disk may pass, so the job is then tried again when its lease runs out.
    """
    job = _claim(jobs)
    if job is None:
        return None
    lease = Lease(job)
    threading.Thread(target=lease._keep_renewing, daemon=True).start()
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise JobError(f"Gave up after {MAX_ATTEMPTS} attempts. {job.error or 'The worker stopped each time.'}")
        work(lease)
        lease._end(state=Job.State.DONE, progress=1, step="", error="")
    except LeaseLost:
        logger.warning("Another worker took over %s %d", job._meta.verbose_name, job.pk)
    except (OSError, OperationalError, InterfaceError) as error:
        logger.exception("%s %d was interrupted", job._meta.verbose_name, job.pk)
        connection.close_if_unusable_or_obsolete()
        with suppress(DatabaseError, InterfaceError):
            lease._held().update(error=str(error))
    except JobError as error:
        lease._end(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("%s %d failed", job._meta.verbose_name, job.pk)
        lease._end(state=Job.State.FAILED, error=f"{type(error).__name__}: {error}")
    finally:
        lease._released.set()
    job.refresh_from_db()
    return job


def _claim(jobs: QuerySet[J]) -> J | None:
    for job in waiting(jobs).order_by("pk")[:20]:
        unclaimed = waiting(jobs.model._default_manager.filter(pk=job.pk, claims=job.claims))
        # A constraint may forbid a second running job of this kind.
        with suppress(IntegrityError), transaction.atomic():
            counts = {"claims": job.claims + 1, "attempts": job.attempts + 1}
            if unclaimed.update(state=Job.State.RUNNING, lease_until=_expiry(), **counts):
                job.refresh_from_db()
                return job
    return None

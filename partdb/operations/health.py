"""/health/: the database, the broker, the workers and the live snapshot, each told apart."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from curation.models import Job
from partdb.celery import app
from partdb.operations.heartbeats import TIMER, heard_lately
from partdb.operations.queues import QUEUES
from predictions.models import Run, SnapshotEntry
from predictions.serving.live import live_number, open_snapshot
from predictions.snapshots.snapshot import STARTER_NUMBER


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 only without a database. A site whose broker or workers are down still answers, so it is `degraded`."""
    report = health_report()
    return JsonResponse(report, status=503 if report["status"] == "down" else 200)


def health_report() -> dict[str, Any]:
    report: dict[str, Any] = {"database": "ok", "broker": "ok" if _broker_answers() else "down"}
    try:
        report |= {"workers": _workers(), "snapshot": _snapshot()}
    except (DatabaseError, InterfaceError):
        return {"status": "down", **report, "database": "down"}
    is_well = {report["broker"], *report["workers"].values()} == {"ok"} and not report["snapshot"]["damaged"]
    return {"status": "ok" if is_well else "degraded", **report}


def _broker_answers() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception:  # Each transport raises errors of its own.
        return False
    return True


def _workers() -> dict[str, str]:
    alive = heard_lately()
    return {name: "ok" if name in alive else "down" for name in (*(queue.name for queue in QUEUES), TIMER)}


def _snapshot() -> dict[str, Any]:
    number = open_snapshot().number
    created_at = SnapshotEntry.objects.filter(number=number).values_list("created_at", flat=True).first()
    return {
        "number": number,
        "age_seconds": created_at and round((timezone.now() - created_at).total_seconds()),
        "damaged": number != (live_number() or STARTER_NUMBER),
        "training": Run.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists(),
    }

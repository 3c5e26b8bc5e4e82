"""Celery workers, each with a heartbeat in the database: the SQLite broker answers no ping."""

import os
import threading
import time
import warnings
from contextlib import suppress

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections
from django.db.models.functions import Now

from predictions.models import Heartbeat

QUEUES = ("jobs", "core", "models")
"""Imports, checks and batches; the partitioning core; slower models and studies."""
TIMER = "timer"
NICENESS = {"jobs": 5, "core": 5, "models": 15}


def run_worker(queue: str) -> None:
    """One task at a time, in this process: no fork is needed, and a task may start processes of its own."""
    from partdb.celery import app

    if hasattr(os, "nice"):
        os.nice(NICENESS[queue])  # Readers come first.
    start_heartbeat(queue)
    # Celery warns root against pickled messages, and these workers accept only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = ["--pool=solo", "--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", *options])


def start_heartbeat(name: str) -> None:
    threading.Thread(target=_beat, args=[name], daemon=True).start()


def _beat(queue: str) -> None:
    while True:
        close_old_connections()
        with suppress(DatabaseError, InterfaceError):
            Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": Now()})
        time.sleep(settings.PARTDB_TIMER_SECONDS)

"""Celery workers."""

import os
import warnings

from celery.exceptions import SecurityWarning

from partdb.operations.heartbeats import start_heartbeat
from partdb.operations.queues import WorkerQueue


def run_worker(queue: WorkerQueue) -> None:
    """One task at a time, in this process: no fork is needed, and a task may start processes of its own."""
    from partdb.celery import app

    if hasattr(os, "nice"):
        os.nice(queue.niceness)  # Readers come first.
    start_heartbeat(queue.name)
    # Celery warns root against pickled messages, and these workers accept only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = ["--pool=solo", "--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={queue.name}", *options])

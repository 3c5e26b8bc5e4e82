"""The timer, which makes up for every message that was lost or never sent."""

import itertools
import logging
import time
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections

from curation.leases import waiting
from curation.waking import wake
from partdb.operations.heartbeats import TIMER, start_heartbeat
from predictions.models import Run
from predictions.snapshots.recipes import Stage
from predictions.training.requests import request_run, task_for

logger = logging.getLogger(__name__)

TICKS_PER_CHECK = 12
"""Comparing every model's key reads all the records, so it is done less often than looking for waiting jobs."""


def run_timer() -> None:
    start_heartbeat(TIMER)
    for tick in itertools.count():
        close_old_connections()
        try:
            if tick % TICKS_PER_CHECK == 0:
                request_run(wake_worker=False)
                _forget_delivered_messages()
            for task in set(_tasks_due()):
                wake(task)
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The timer cannot reach the database: %s", error)
        time.sleep(settings.PARTDB_TIMER_SECONDS)


def _tasks_due() -> Iterator[str]:
    yield from (task_for(Stage(stage)) for stage in waiting(Run.objects.all()).values_list("stage", flat=True))
    yield from settings.PARTDB_TIMED_TASKS


def _forget_delivered_messages() -> None:
    """kombu's SQLite transport keeps every message that it has delivered."""
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        from kombu.transport.sqlalchemy import Channel

        from partdb.celery import app

        with app.connection_for_write() as broker:
            channel: Channel = broker.default_channel
            channel.session.query(channel.message_cls).filter_by(visible=False).delete()
            channel.session.commit()

"""The workers and the timer each keep a heartbeat in the database, because the SQLite broker answers no ping."""

import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections
from django.db.models.functions import Now

from predictions.models import Heartbeat

TIMER = "timer"
MISSED_HEARTBEATS = 6


def start_heartbeat(name: str) -> None:
    """Keep the heartbeat of that queue, or of the timer, for as long as this process lives."""
    threading.Thread(target=_beat, args=[name], daemon=True).start()


def heard_lately() -> set[str]:
    """Return the names whose heartbeat is still going."""
    lately = Now() - timedelta(seconds=MISSED_HEARTBEATS * settings.PARTDB_TIMER_SECONDS)
    return set(Heartbeat.objects.filter(seen_at__gt=lately).values_list("queue", flat=True))


def _beat(name: str) -> None:
    while True:
        close_old_connections()
        with suppress(DatabaseError, InterfaceError):
            Heartbeat.objects.update_or_create(queue=name, defaults={"seen_at": Now()})
        time.sleep(settings.PARTDB_TIMER_SECONDS)

"""Opens the site's snapshots: the live one, or any by its number."""

import logging
from contextlib import suppress
from functools import lru_cache

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db import InterfaceError, OperationalError, connection

from predictions.methods.catalogue import DEFAULT_METHOD
from predictions.models import LivePointer, SnapshotEntry
from predictions.predictor.predictor import Predictor
from predictions.snapshots.parts import PartStore, SnapshotError
from predictions.snapshots.recipes import Stage
from predictions.snapshots.snapshot import STARTER_NUMBER, Snapshot, starter

logger = logging.getLogger(__name__)

OPEN_SNAPSHOTS = 3
"""How many snapshots a process keeps in memory."""
STAND_INS = 20
"""How far back to look for a whole snapshot, before the starter stands in for a damaged one."""

_last_served: Snapshot | None = None


class NoSuchSnapshot(SnapshotError):
    pass


class SiteStore(PartStore):
    """Parts in the Django storage named "parts", which all workers share."""

    def _read(self, part: str) -> bytes:
        with storages["parts"].open(self.name(part)) as file:
            return file.read()

    def _write(self, part: str, content: bytes) -> None:
        storages["parts"].save(self.name(part), ContentFile(content))

    @staticmethod
    def name(part: str) -> str:
        return f"{part[:2]}/{part}"


def live_number() -> int | None:
    return LivePointer.objects.values_list("snapshot", flat=True).first()


def open_snapshot(number: int | None = None) -> Snapshot:
    """The snapshot of that number, or the live one. Until a site has its own, the starter is live.

    While the live one is damaged, or the database is away, the last good one stands in. Raises SnapshotError.
    """
    global _last_served
    if number is not None:
        return starter() if number == STARTER_NUMBER else _open(*_identity(number))
    try:
        _last_served = _last_good()
    except (OperationalError, InterfaceError):
        if _last_served is None:
            raise
    return _last_served


def _last_good() -> Snapshot:
    live = LivePointer.objects.values_list("snapshot", "snapshot__created_at").first()
    if not live or live[0] is None:
        return starter()
    with suppress(SnapshotError):
        return _open(*live)
    logger.error("Snapshot %d is damaged. An earlier one answers until a worker has mended it.", live[0])
    earlier = SnapshotEntry.objects.filter(number__lt=live[0], held="")
    for identity in earlier.values_list("number", "created_at")[:STAND_INS]:
        with suppress(SnapshotError):
            return _open(*identity)
    return starter()


def open_predictor(number: int | None = None, method: str = DEFAULT_METHOD) -> Predictor:
    """The predictor of `open_snapshot(number)`, shared by all who ask in this process."""
    return _predictor(open_snapshot(number), method)


def open_snapshot_or_starter(number: int | None = None) -> Snapshot:
    """As `open_snapshot`, for a command or a script: where no site has been initialised, the starter answers."""
    if has_database():
        return open_snapshot(number)
    if number not in (None, STARTER_NUMBER):
        raise SnapshotError(
            f"There is no snapshot {number}: the site in {settings.PARTDB_HOME} has not been initialised."
        )
    return starter()


def has_database() -> bool:
    """Whether the site has been initialised. The starter answers without."""
    return LivePointer._meta.db_table in connection.introspection.table_names()


def _identity(number: int) -> tuple[int, object]:
    known = SnapshotEntry.objects.filter(number=number).values_list("number", "created_at").first()
    if known is None:
        raise NoSuchSnapshot(f"There is no snapshot {number}.")
    return known


@lru_cache(maxsize=OPEN_SNAPSHOTS)
def _open(number: int, created_at: object) -> Snapshot:
    """The time is in the cache's key because a restored backup can reuse a number."""
    manifest, store = SnapshotEntry.objects.get(number=number).manifest, SiteStore()
    if not store.intact(manifest.parts(up_to=Stage.CORE)):
        raise SnapshotError(f"Snapshot {number} is damaged. Restore its files from a backup.")
    return Snapshot(number, manifest, store)


_predictor = lru_cache(maxsize=OPEN_SNAPSHOTS + 1)(Predictor)

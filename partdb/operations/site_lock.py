"""The lock that keeps a restore and a running site apart.

Every process that uses the site shares it, and a restore takes it alone. The operating system or PostgreSQL lets go of
it when a process ends, however that happens, so a stopped site leaves nothing to wait for or to clear away.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connection, connections

from partdb.operations.sqlite_files import lock_file

PATIENCE_SECONDS = 3.0
"""This is time enough for the workers of a site that was killed to notice, and end."""
ADVISORY_KEY = int.from_bytes(b"partdb")


class SiteBusy(Exception):
    """The message is for the user."""


class _FileLock:
    """The lock of a site on SQLite. It is an empty database, since SQLite has shared locks on every platform."""

    def __init__(self) -> None:
        file = lock_file(Path(connection.settings_dict["NAME"]))
        self._database = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)

    def take(self, alone: bool) -> bool:
        try:
            if not self._database.in_transaction:
                self._database.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
                self._database.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except sqlite3.OperationalError as error:
            self._database.rollback()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True

    def close(self) -> None:
        self._database.close()


class _AdvisoryLock:
    """The lock of a site on PostgreSQL, which every machine sees. It has a connection of its own."""

    def __init__(self) -> None:
        self._database = connections.create_connection(DEFAULT_DB_ALIAS)
        self._database.inc_thread_sharing()

    def take(self, alone: bool) -> bool:
        function = "pg_try_advisory_lock" if alone else "pg_try_advisory_lock_shared"
        if self._database.connection and not self._database.is_usable():
            self._database.close()
        with self._database.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [ADVISORY_KEY])
            return cursor.fetchone()[0]

    def close(self) -> None:
        self._database.close()


@contextmanager
def shared_use() -> Iterator[None]:
    """Keep any restore out while the block runs. Raises SiteBusy if one is under way."""
    lock, ended = _open_lock(), threading.Event()

    def keep() -> None:
        # PostgreSQL forgets its locks when it restarts.
        with closing(lock):
            while not ended.wait(settings.PARTDB_TIMER_SECONDS):
                with suppress(OperationalError, InterfaceError):
                    lock.take(alone=False)

    # A server may start while its database is away.
    with suppress(OperationalError, InterfaceError):
        if not _take_patiently(lock, alone=False):
            lock.close()
            raise SiteBusy("This site is being restored. Try again when the restore has finished.")
    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join(PATIENCE_SECONDS)


@contextmanager
def sole_use() -> Iterator[None]:
    """Keep every other process out while the block runs. Raises SiteBusy if one is using the site."""
    with closing(_open_lock()) as lock:
        if not _take_patiently(lock, alone=True):
            raise SiteBusy(
                "This site is running, so nothing was changed. "
                "Stop its web servers, its workers, its timer and any other partdb command, and try again."
            )
        yield


def _open_lock() -> _FileLock | _AdvisoryLock:
    return _FileLock() if connection.vendor == "sqlite" else _AdvisoryLock()


def _take_patiently(lock: _FileLock | _AdvisoryLock, alone: bool) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not lock.take(alone):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True

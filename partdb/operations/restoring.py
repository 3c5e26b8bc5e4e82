"""Restores a backup: checks all of it, keeps what the site held, and only then replaces the site.

The backup's SQLite file is migrated to the installed version before its rows are copied, so the database's own
migrations are all that an old backup needs, and either kind of database can be the source or the target.
"""

import errno
import hashlib
import sqlite3
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import msgspec
from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone

from curation.editing.bulk import refresh_statistics
from partdb.operations.backups import DATABASE, FORMAT, HEADER, BackupError, holds_site, write_backup
from partdb.operations.database_copy import (
    copy_rows,
    delete_rows,
    migrate_copy,
    open_copy,
    parts_in,
    read_rows,
    saved_models,
    uploads_in,
)
from partdb.operations.first_start import unfinished_marker
from partdb.operations.schema import is_ahead, is_behind, models_as_migrated, upgrade_database
from partdb.operations.sequences import advance_past_every_id, read_sequences
from partdb.operations.site_lock import sole_use
from partdb.operations.sqlite_files import move_database
from predictions.serving.live import SiteStore

_SQLITE_FAULTS_OF_THE_MACHINE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_READONLY,
)


@dataclass(frozen=True)
class _CheckedBackup:
    """A backup that has been read to its end. Its database is open, and migrated to the installed version."""

    archive: ZipFile
    database: BaseDatabaseWrapper
    parts: list[str]
    uploads: list[str]
    sequences: Counter[str]


def restore_backup(path: Path, say: Callable[[str], None]) -> None:
    """Replace the site with the backup, and `say` where what it held is kept. Raises BackupError or SiteBusy."""
    with sole_use(), _checked(path) as backup:
        _keep_site(say)
        store = SiteStore()
        for part in backup.parts:
            store.put(backup.archive.read(f"parts/{part}"))
        for name in backup.uploads:
            if not default_storage.exists(name):
                default_storage.save(name, ContentFile(backup.archive.read(f"files/{name}")))
        _replace_rows(backup)
        unfinished_marker().unlink(missing_ok=True)


@contextmanager
def _checked(path: Path) -> Iterator[_CheckedBackup]:
    with path.open("rb") as file, TemporaryDirectory(dir=settings.PARTDB_HOME) as scratch, ExitStack() as stack:
        try:
            archive = stack.enter_context(ZipFile(file))
            lost = _read_header(archive, path)
            copy = stack.enter_context(open_copy(Path(archive.extract(DATABASE, scratch))))
            backup = _check_contents(archive, copy, lost)
        except Exception as error:  # zipfile, zlib, JSON, SQLite and Django each have their own words for bad bytes.
            if isinstance(error, BackupError) or _is_fault_of_the_machine(error):
                raise
            raise BackupError(
                f"{path.name} is not a whole partdb backup, and nothing was changed. ({error})"
            ) from error
        yield backup


def _read_header(archive: ZipFile, path: Path) -> set[str]:
    """Return the files that were already missing when the backup was made."""
    header = msgspec.json.decode(archive.read(HEADER), type=dict)
    if msgspec.convert(header["format"], int) > FORMAT:
        raise BackupError(f"{path.name} was made by partdb {header['partdb']}. Upgrade to restore it.")
    return msgspec.convert(header["lost"], set[str])


def _check_contents(archive: ZipFile, copy: BaseDatabaseWrapper, lost: set[str]) -> _CheckedBackup:
    _check_pages(copy)
    if not holds_site(copy):
        raise ValueError("Its database holds no site.")
    if is_ahead(copy):
        raise BackupError("This backup was made by a newer partdb. Upgrade to restore it.")
    sequences = read_sequences(copy)  # A migration may set them back.
    migrate_copy(copy)
    copy.check_constraints()
    for model in saved_models(apps):
        deque(read_rows(model, copy), maxlen=0)
    parts = [part for part in parts_in(copy, apps) if f"parts/{part}" not in lost]
    for part in parts:
        if hashlib.sha256(archive.read(f"parts/{part}")).hexdigest() != part:
            raise ValueError(f"The part {part[:12]} is damaged.")
    uploads = [name for name in uploads_in(copy, apps) if f"files/{name}" not in lost]
    for name in uploads:
        archive.read(f"files/{name}")  # Reading checks the CRC.
    return _CheckedBackup(archive, copy, parts, uploads, sequences)


def _check_pages(database: BaseDatabaseWrapper) -> None:
    """Raise DatabaseError if SQLite finds damage anywhere in the database's file."""
    with database.cursor() as cursor:
        cursor.execute("PRAGMA integrity_check(1)")
        if (verdict := cursor.fetchone()[0]) != "ok":
            raise DatabaseError(" ".join(verdict.split()))


def _keep_site(say: Callable[[str], None]) -> None:
    """Back the site up. A SQLite database that cannot be backed up is moved aside, which makes way for a new one."""
    kept = settings.PARTDB_HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}"
    try:
        if connection.vendor == "sqlite":
            _check_pages(connection)
        if holds_site(connection):
            write_backup(kept.with_suffix(".zip"))
            say(f"Saved what this site held to {kept.with_suffix('.zip')}")
    except Exception as error:  # A damaged row can fail in any of the fields that read it.
        if _is_fault_of_the_machine(error):
            raise
        if connection.vendor != "sqlite":
            raise BackupError(
                f"What this site holds could not be saved, so nothing was changed. ({error}) "
                "Create an empty database, point DATABASE_URL at it, and restore there."
            ) from error
        connection.close()
        move_database(Path(connection.settings_dict["NAME"]).resolve(), kept)
        say(f"This site's database could not be backed up. ({error}) Moved it to {kept}")


def _is_fault_of_the_machine(error: Exception) -> bool:
    """Whether the error tells of something like a full disk, and so says nothing against the data."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)
    # The low byte of an extended result code is the primary one.
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, MemoryError) or code in _SQLITE_FAULTS_OF_THE_MACHINE


def _replace_rows(backup: _CheckedBackup) -> None:
    if is_behind(connection):
        # The site's rows have been saved, and may be the very ones that an upgrade has failed on.
        delete_rows(connection, models_as_migrated(connection))
        upgrade_database()
    with transaction.atomic():
        delete_rows(connection, apps)
        copy_rows(apps, backup.database, connection)
        advance_past_every_id(backup.sequences)
        for model in saved_models(apps):
            refresh_statistics(model)
        ContentType.objects.clear_cache()
        # Adds the permissions of any model that is newer than the backup.
        emit_post_migrate_signal(verbosity=0, interactive=False, db=DEFAULT_DB_ALIAS)

"""Backups: one zip with the database as a SQLite file, the snapshots' parts and the uploaded files.

That SQLite file has the tables of the version that last migrated the site, whichever version makes the backup.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder

from curation.models.freezing import consistent_view
from partdb.operations.database_copy import copy_rows, open_copy, parts_in, uploads_in
from partdb.operations.schema import create_tables, is_ahead
from partdb.operations.sequences import advance_sequences, read_sequences
from predictions.serving.live import SiteStore
from predictions.snapshots.manifest import library_versions
from predictions.snapshots.parts import DamagedPart

FORMAT = 1
DATABASE = "database.sqlite3"
HEADER = "backup.json"


class BackupError(Exception):
    """The message is for the user."""


def holds_site(database: BaseDatabaseWrapper) -> bool:
    """Whether some version of partdb has made its tables in the database."""
    return {"curation", "predictions"} <= {app for app, _ in MigrationRecorder(database).applied_migrations()}


def is_backup(path: Path) -> bool:
    """Whether the file is laid out as a backup. Its contents are not checked."""
    try:
        with ZipFile(path) as archive:
            return {HEADER, DATABASE} <= set(archive.namelist())
    except BadZipFile:
        return False


def write_backup(path: Path) -> list[str]:
    """Save the site without changing it, even while it runs. Returns the files left out as missing or damaged."""
    if not holds_site(connection):
        raise BackupError("There is no site here to back up. Are PARTDB_HOME and DATABASE_URL those of the site?")
    if is_ahead(connection):
        raise BackupError("A newer partdb has upgraded this site's database, so only that version can back it up.")
    lost, store = [], SiteStore()
    with TemporaryDirectory(dir=path.parent) as scratch:
        with open_copy(Path(scratch, DATABASE)) as copy:
            registry = create_tables(copy, MigrationRecorder(connection).applied_migrations())
            with consistent_view(), transaction.atomic(using=copy.alias):
                copy_rows(registry, connection, copy)
                advance_sequences(copy, read_sequences(connection))
            parts, uploads = parts_in(copy, registry), uploads_in(copy, registry)
        partial = Path(scratch, "backup.zip")
        partial.touch(mode=0o600)  # It holds password hashes and every draft.
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(Path(scratch, DATABASE), DATABASE)
            for part in parts:
                try:
                    archive.writestr(f"parts/{part}", store.get(part))
                except DamagedPart:
                    lost.append(f"parts/{part}")
            for name in uploads:
                try:
                    with default_storage.open(name) as file:
                        archive.writestr(f"files/{name}", file.read())
                except FileNotFoundError:
                    lost.append(f"files/{name}")
            archive.writestr(HEADER, json.dumps({"format": FORMAT, "lost": lost, **library_versions()}))
        partial.replace(path)
    return lost

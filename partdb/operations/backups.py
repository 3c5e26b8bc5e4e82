"""Backups: one zip with the database as a SQLite file, the snapshots' parts and the uploaded files.

A restore migrates that SQLite file to the installed version before it copies the rows, so the database's own
migrations are all that an old backup needs, and either kind of database can be the source or the target.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import FileField, Model

from curation.editing.bulk import refresh_statistics
from predictions.live import SiteStore
from predictions.models import SnapshotEntry
from predictions.snapshots.manifest import library_versions
from predictions.snapshots.parts import DamagedPart, ZipStore
from predictions.training.freezing import consistent_view

FORMAT = 1
DATABASE = "database.sqlite3"
_COPY = "backup"
_PASSING = ("sessions.Session", "predictions.Heartbeat")
_ROWS_AT_ONCE = 5000


class BackupError(Exception):
    """The message is for the user."""


def is_backup(path: Path) -> bool:
    """Whether the file is laid out as a backup. Its contents are not checked."""
    try:
        with ZipFile(path) as archive:
            return {"backup.json", DATABASE} <= set(archive.namelist())
    except BadZipFile:
        return False


def write_backup(path: Path) -> list[str]:
    """The site can go on running meanwhile. Returns what was missing or damaged, and so is not in the backup."""
    lost, store = [], SiteStore()
    with TemporaryDirectory(dir=path.parent) as scratch:
        with _sqlite_copy(Path(scratch, DATABASE)):
            with consistent_view(), transaction.atomic(using=_COPY):
                _copy_rows(DEFAULT_DB_ALIAS, _COPY)
            parts, uploads = _parts(_COPY), _uploads(_COPY)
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
            archive.writestr("backup.json", json.dumps({"format": FORMAT, "lost": lost, **library_versions()}))
        partial.replace(path)
    return lost


def restore_backup(path: Path) -> None:
    """Replace the site's rows with the backup's, in one transaction, once all its files are in place."""
    try:
        with ZipFile(path) as archive, TemporaryDirectory(dir=settings.PARTDB_HOME) as scratch:
            header = json.loads(archive.read("backup.json"))
            if header["format"] > FORMAT:
                raise BackupError(f"{path.name} was made by partdb {header['partdb']}. Upgrade to restore it.")
            with archive.open(DATABASE) as packed, Path(scratch, DATABASE).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            with _sqlite_copy(Path(scratch, DATABASE)):
                source, target = ZipStore(path), SiteStore()
                for part in _parts(_COPY):
                    if f"parts/{part}" not in header["lost"]:
                        target.put(source.get(part))
                for name in _uploads(_COPY):
                    if f"files/{name}" not in header["lost"] and not default_storage.exists(name):
                        with archive.open(f"files/{name}") as file:
                            default_storage.save(name, File(file))
                with transaction.atomic():
                    _replace_rows()
    except (BadZipFile, KeyError, DamagedPart) as error:
        raise BackupError(f"{path.name} is not a whole partdb backup, and nothing was changed. ({error})") from error


def _replace_rows() -> None:
    tables = [model._meta.db_table for model in _models(with_passing=True)]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
    _copy_rows(_COPY, DEFAULT_DB_ALIAS)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)
    for model in _models():
        refresh_statistics(model)
    ContentType.objects.clear_cache()
    # Adds the permissions of any model that is newer than the backup.
    emit_post_migrate_signal(verbosity=0, interactive=False, db=DEFAULT_DB_ALIAS)


@contextmanager
def _sqlite_copy(file: Path) -> Iterator[None]:
    """Opens the file as the database `_COPY`, migrated to this version."""
    wanted = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
    connections.settings[_COPY] = connections.configure_settings(wanted)[DEFAULT_DB_ALIAS]
    try:
        executor = MigrationExecutor(connections[_COPY])
        if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
            raise BackupError("This backup was made by a newer partdb. Upgrade to restore it.")
        executor.migrate(executor.loader.graph.leaf_nodes())
        yield
    finally:
        connections[_COPY].close()
        del connections[_COPY], connections.settings[_COPY]


def _models(with_passing: bool = False) -> list[type[Model]]:
    stored = (model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy)
    return [model for model in stored if with_passing or model._meta.label not in _PASSING]


def _copy_rows(source: str, target: str) -> None:
    """By plain INSERT: saving a model would stamp new times, write history and wake workers."""
    database = connections[target]
    for model in _models():
        fields = model._meta.local_concrete_fields
        columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
        insert = f"INSERT INTO {database.ops.quote_name(model._meta.db_table)} ({columns})"
        rows = model._base_manager.using(source).values_list(*(field.attname for field in fields)).order_by("pk")
        remaining = rows.iterator(_ROWS_AT_ONCE)
        while chunk := list(islice(remaining, _ROWS_AT_ONCE)):
            values = [
                [f.get_db_prep_save(value, database) for f, value in zip(fields, row, strict=True)] for row in chunk
            ]
            with database.cursor() as cursor:
                cursor.executemany(f"{insert} VALUES ({', '.join(['%s'] * len(fields))})", values)


def _parts(database: str) -> list[str]:
    return sorted(
        {part for entry in SnapshotEntry.objects.using(database).iterator() for part in entry.manifest.parts()}
    )


def _uploads(database: str) -> list[str]:
    return sorted(
        {
            name
            for model in _models()
            for field in model._meta.fields
            if isinstance(field, FileField)
            for name in model._base_manager.using(database).values_list(field.name, flat=True)
            if name
        }
    )

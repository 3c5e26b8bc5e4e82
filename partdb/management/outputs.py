"""The rule for every file that a command writes: it is neither the command's input nor a file of the site."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages
from django.core.management import CommandError
from django.db import connection

from curation.sources import SOURCES
from partdb.operations.sqlite_files import lock_file, with_journals

_DATABASES_IN_HOME = ("partdb.sqlite3", "broker.sqlite3")
_OTHERS_IN_HOME = ("secret-key", "features")


def check_output(output: Path | None, *inputs: str | Path) -> None:
    """Raise CommandError if writing `output` would overwrite one of `inputs`, or a file that the site keeps.

    Paths are compared by the files that they lead to, so another spelling or a link makes no difference.
    """
    if output is None:
        return
    if any(_is_same_file(output, Path(each)) for each in inputs):
        raise CommandError(f"{output} is the file that this command reads. Write to another file.")
    # The name itself may be a link that lies in one of the site's folders, or one that leads into it.
    ends = (_real(output.parent) / output.name, _real(output))
    places = {place for end in ends for place in (end, *end.parents)}
    for kept in _kept_by_site():
        if any(_is_same_file(place, kept) or _has_same_name(place, kept) for place in places):
            raise CommandError(f"{output} belongs to the site, which keeps its data in {kept}. Write somewhere else.")


def _kept_by_site() -> Iterator[Path]:
    """Yield the files and folders that hold the site's data, whether or not they exist yet."""
    home = settings.PARTDB_HOME
    databases = [home / name for name in _DATABASES_IN_HOME]
    if connection.vendor == "sqlite":
        databases.append(Path(connection.settings_dict["NAME"]))
    for database in databases:
        yield from with_journals(_real(database))
        yield lock_file(database)
    yield from (home / name for name in _OTHERS_IN_HOME)
    yield from (Path(settings.PARTDB_SOURCES or home / "sources", key) for key in SOURCES)
    for storage in (storages["default"], storages["parts"]):
        if isinstance(storage, FileSystemStorage):
            yield Path(storage.location)


def _is_same_file(first: Path, second: Path) -> bool:
    with suppress(OSError, ValueError):
        return first.samefile(second)
    return False


def _has_same_name(first: Path, second: Path) -> bool:
    """Compare files that may not exist yet. Case is ignored, as it is on most disks under Windows and macOS."""
    return first.name.casefold() == second.name.casefold() and _real(first.parent) == _real(second.parent)


def _real(path: Path) -> Path:
    # Before Python 3.13, Path.resolve() raises RuntimeError for a link that leads to itself.
    return Path(os.path.realpath(path))

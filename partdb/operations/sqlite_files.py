"""A SQLite database as the files that it consists of."""

import shutil
from pathlib import Path


def with_journals(database: Path) -> list[Path]:
    """List the database's file and those that SQLite keeps beside it, whether or not they exist."""
    return [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]


def lock_file(database: Path) -> Path:
    """Return the file that the processes which use the database hold a lock on."""
    return Path(f"{database.resolve()}-lock")


def move_database(database: Path, folder: Path) -> None:
    """Move a closed database into a new folder, with the journals that may hold its last transactions."""
    folder.mkdir(mode=0o700)
    for file in with_journals(database):
        if file.exists():
            shutil.move(file, folder)

"""A SQLite database as the files that it consists of."""

from pathlib import Path


def with_journals(database: Path) -> list[Path]:
    """List the database's file and those that SQLite keeps beside it, whether or not they exist."""
    return [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from partdb.management.base import PartdbCommand
from partdb.management.outputs import check_output
from partdb.operations.backups import BackupError, is_backup, write_backup
from partdb.operations.site_lock import shared_use


class Command(PartdbCommand):
    help = "Writes the records, their history, the accounts and every snapshot to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        check_output(file)
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        # An empty file, such as mktemp makes, holds nothing to lose.
        if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or is_backup(file))):
            raise CommandError(f"{file} exists and is not a partdb backup, so it is left alone. Choose another name.")
        try:
            with shared_use():
                lost = write_backup(file.resolve())
        except BackupError as error:
            raise CommandError(error) from error
        if lost:
            raise CommandError(f"Wrote {file}, without these missing or damaged files: {', '.join(lost)}")
        self.stdout.write(f"Wrote {file}")

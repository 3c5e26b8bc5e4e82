from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from partdb.management.base import PartdbCommand
from partdb.operations.backups import BackupError
from partdb.operations.restoring import restore_backup


class Command(PartdbCommand):
    help = "Replaces this site with a backup, after saving what the site held. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        try:
            restore_backup(file, self.say)
        except BackupError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Restored {file}")

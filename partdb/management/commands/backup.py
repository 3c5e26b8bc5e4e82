from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from partdb.management.base import SiteCommand
from partdb.operations.backups import write_backup


class Command(SiteCommand):
    help = "Writes the records, their history, the accounts and every snapshot to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        if lost := write_backup(file):
            raise CommandError(f"Wrote {file}, without these missing or damaged files: {', '.join(lost)}")
        self.stdout.write(f"Wrote {file}")

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.utils import timezone

from curation.models import Solute
from partdb.management.base import SiteCommand
from partdb.operations.backups import BackupError, restore_backup, write_backup


class Command(SiteCommand):
    help = "Replaces this site with a backup, after saving what the site held. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        if User.objects.exists() or Solute.objects.exists():
            saved = settings.PARTDB_HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
            write_backup(saved)
            self.say(f"Saved what this site held to {saved}")
        try:
            restore_backup(file)
        except BackupError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Restored {file}")

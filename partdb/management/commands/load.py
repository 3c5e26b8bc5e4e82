from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.importing.loading import load_source
from curation.sources.source import DownloadError
from partdb.management.base import SiteCommand


class Command(SiteCommand):
    help = "Import a file or a published source."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", metavar="FILE_OR_SOURCE")
        parser.add_argument("--approve", action="store_true")
        parser.add_argument("--dry-run", action="store_true")

    def handle(self, *, what: str, approve: bool, dry_run: bool, **_: Any) -> None:
        try:
            report = load_source(what, approve=approve, dry_run=dry_run)
        except DownloadError as error:
            raise CommandError(error) from error
        self.stdout.write(str(report or "Already loaded."))

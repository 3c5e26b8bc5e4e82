from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from partdb.management.base import SiteCommand
from predictions.models import SnapshotEntry
from predictions.serving.live import live_number
from predictions.snapshots.recipes import Stage
from predictions.training.runs import train_now


class Command(SiteCommand):
    help = "Refits whatever is stale, and prints the number of the newest snapshot."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--up-to",
            choices=[stage.name.lower() for stage in Stage],
            default=max(Stage).name.lower(),
            help="stop after this stage, and leave the later ones to the workers",
        )

    def handle(self, *args: Any, up_to: str, **options: Any) -> None:
        with self.progress("Training") as report:
            failed = train_now(Stage[up_to.upper()], report)
        problems = [run.error for run in failed]
        if newest := SnapshotEntry.objects.first():
            self.stdout.write(str(newest.number))
            problems += [f"Could not fit “{name}”: {error}" for name, error in newest.manifest.failures.items()]
            if (live := live_number()) != newest.number:
                reason = newest.held or "A curator has rolled back."
                self.say(f"Snapshot {live} stays live. {reason} Decide in admin, under Snapshots.")
        if problems:
            raise CommandError("\n".join(problems))

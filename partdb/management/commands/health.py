import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from partdb.management.base import PartdbCommand
from partdb.operations.health import health_report


class Command(PartdbCommand):
    help = "Prints what /health/ shows, and fails unless all is well."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workers", nargs="*", help="judge only these, of imports, jobs, core, models and timer")

    def handle(self, *args: Any, workers: list[str], **options: Any) -> None:
        report = health_report()
        self.stdout.write(json.dumps(report, indent=1))
        verdicts = {name: report.get("workers", {}).get(name, "down") for name in workers} or {"site": report["status"]}
        if unwell := [f"{name} is {verdict}" for name, verdict in verdicts.items() if verdict != "ok"]:
            raise CommandError(", ".join(unwell))

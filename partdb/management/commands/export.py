from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from curation.tables.writing import WriteError
from partdb.management.base import SiteCommand
from partdb.management.outputs import check_output
from predictions.exports.catalogue import DATASETS, write_dataset
from predictions.serving.live import open_snapshot
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import STARTER_NUMBER


class Command(SiteCommand):
    help = "Write a data set from a snapshot, with its references, credit and terms."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", choices=DATASETS)
        parser.add_argument("--snapshot", type=int, metavar="N", help="default: the live one")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            required=True,
            metavar="FILE",
            help=".csv, .tsv, .xlsx, .parquet, .json or .sdf; or .bib for references",
        )

    def handle(self, *, dataset: str, snapshot: int | None, output: Path, **options: Any) -> None:
        check_output(output)
        try:
            source = open_snapshot(snapshot)
            if snapshot is None and source.number == STARTER_NUMBER:
                raise CommandError("This site has no snapshot of its own yet. Run `partdb train` first.")
            rows = write_dataset(source, dataset, output)
        except (SnapshotError, WriteError) as error:
            raise CommandError(str(error)) from None
        self.say(f"Wrote {rows:,} rows of snapshot {source.number} to {output}.")

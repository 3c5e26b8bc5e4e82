"""Rebuilds the starter snapshot in the package from the default sources: python -m benchmarks.starter"""

from benchmarks.site import default_records
from predictions.methods import systems
from predictions.methods.brown2022 import training
from predictions.methods.brown2022.starter import starter_of
from predictions.snapshots.building import build
from predictions.snapshots.snapshot import STARTER_FILE


def main() -> None:
    records = default_records()
    starter_of(build(records, [*systems.recipes(records), *training.recipes(records)])).write(STARTER_FILE)
    print(f"Wrote {STARTER_FILE.name}: {STARTER_FILE.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()

"""Times `partdb load brown2022` beside merely reading the workbook with pandas and computing its InChIKeys.

    python -m benchmarks.loading [--all]

`--all` also times every default source. Each side runs in a process of its own, and the best of three counts.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.site import variables
from curation.sources import DEFAULT_SOURCES

TARGET = 5

_PEER = """
import sys, time
import pandas, python_calamine
from rdkit import Chem, rdBase
rdBase.DisableLog("rdApp.*")
start = time.process_time()
sheets = pandas.read_excel(sys.argv[1], sheet_name=None, engine="calamine")
keys = [Chem.MolToInchiKey(mol) for mol in map(Chem.MolFromSmiles, sheets["solutes"].smiles) if mol]
print(time.process_time() - start, 0)
"""
_PARTDB = """
import os, sys, time, django
os.environ["DJANGO_SETTINGS_MODULE"] = "partdb.settings"
django.setup()
from django.core.management import call_command
import partdb.management.commands.load
from curation.importing import loading
settle, settling = loading.settle, []
def timed(batch):
    start = time.process_time()
    settle(batch)
    settling.append(time.process_time() - start)
loading.settle = timed
start = time.process_time()
for source in sys.argv[1:]:
    call_command("load", source, "--approve")
print(time.process_time() - start, sum(settling))
"""


@dataclass(frozen=True, order=True)
class Seconds:
    work: float
    """CPU time after the imports."""
    settling: float
    """The part of that which went on verifying structures and settling identity."""
    wall: float
    """Of the whole process."""


def _run(code: str, home: Path, *arguments: object) -> Seconds:
    start = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=variables(home), check=True, capture_output=True, text=True)
    work, settling = map(float, done.stdout.split()[-2:])
    return Seconds(work, settling, time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    everything = parser.parse_args().all
    (workbook,) = Path(os.environ["PARTDB_SOURCES"], "brown2022").glob("*.xlsx")
    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty")
        _run(_PARTDB, empty, "blood_liver")

        def load(*sources: str) -> Seconds:
            return _run(_PARTDB, shutil.copytree(empty, Path(tempfile.mkdtemp(dir=folder), "home")), *sources)

        peer, ours = map(min, zip(*[(_run(_PEER, empty, workbook), load("brown2022")) for _ in range(3)], strict=True))
        print(f"{'':32}{'CPU, after imports':>20}{'wall, whole process':>22}")
        print(f"{'pandas (calamine) and RDKit':32}{peer.work:18.2f} s{peer.wall:20.2f} s")
        print(f"{'partdb load brown2022':32}{ours.work:18.2f} s{ours.wall:20.2f} s")
        print(f"{f'ratio (target: at most {TARGET})':32}{ours.work / peer.work:18.1f}  {ours.wall / peer.wall:20.1f}")
        storing = ours.work - ours.settling
        print(f"{'without verifying and settling':32}{storing:18.2f} s, ratio {storing / peer.work:.1f}")
        if everything:
            sources = load(*DEFAULT_SOURCES)
            print(f"{'all default sources':32}{sources.work:18.2f} s{sources.wall:20.2f} s")


if __name__ == "__main__":
    main()

"""Runs MOPAC, where it is installed, and reads its output."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from predictions.science.features.sets import FeaturesUnavailable

MOST_CYCLES = 400
NUMBER = r"(-?\d+\.\d+)"


class NoResult(Exception):
    """For this structure: it has no parameters, or did not converge."""


@dataclass(frozen=True)
class Output:
    text: str
    elements: Sequence[str]

    def numbers(self, label: str, count: int) -> list[float]:
        """Those that follow the first match of a pattern."""
        found = re.search(label + rf" *{NUMBER}" * count, self.text)
        if found is None:
            raise NoResult
        return [float(number) for number in found.groups()]

    def number(self, label: str) -> float:
        return self.numbers(label, 1)[0]

    def by_atom(self, heading: str, columns: int) -> np.ndarray:
        """The last table under this heading."""
        _, found, rest = self.text.rpartition(heading)
        rows = re.findall(r"^ *\d+ +[A-Za-z]+" + rf" +{NUMBER}" * columns + " *$", rest, re.M)
        if not found or len(rows) < len(self.elements):
            raise NoResult
        return np.array(rows[: len(self.elements)], dtype=float)

    @property
    def heat(self) -> float:
        """Of formation, in kcal/mol. A job that did not finish has none."""
        return self.number("FINAL HEAT OF FORMATION =")

    @property
    def positions(self) -> np.ndarray:
        return self.by_atom("CARTESIAN COORDINATES", 3)


def run(keywords: str, elements: Sequence[str], positions: np.ndarray) -> Output:
    """One job to a process: jobs chained in one file inherit the electron density of the job before."""
    atoms = [f"{element} {x:.6f} {y:.6f} {z:.6f}" for element, (x, y, z) in zip(elements, positions, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.mop"
        job.write_text("\n".join([f"{keywords} CYCLES={MOST_CYCLES} THREADS=1", "", "", *atoms, ""]), encoding="ascii")
        subprocess.run([_program(), job.name], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return Output(job.with_suffix(".out").read_text(encoding="latin-1"), elements)


def release() -> str:
    return _release(_program())


@cache
def _release(program: str) -> str:
    found = re.search(r"MOPAC v?\S*\d\S*", run("1SCF", ["H", "H"], np.array([[0, 0, 0], [0, 0, 0.74]])).text)
    return found.group() if found else program


def _program() -> str:
    if program := shutil.which("mopac"):
        return program
    raise FeaturesUnavailable(
        "These descriptors need MOPAC, and there is no `mopac` on the PATH. "
        "Install it (Debian and conda-forge call it mopac), or choose other features."
    )

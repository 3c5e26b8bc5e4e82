"""chemprop, the peer for speed, in an environment of its own under benchmarks/.cache."""

import os
import subprocess
import venv
from pathlib import Path

from benchmarks.site import CACHE
from predictions.science.lfer.equations import MODELLED

REQUIREMENTS = ("torch==2.13.0", "chemprop==2.3.1")
EPOCHS = 60


def program() -> Path:
    """Installs chemprop on first use."""
    folder = CACHE / "chemprop"
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    if not any(scripts.glob("chemprop*")):
        venv.create(folder, with_pip=True)
        subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
    return scripts / "chemprop"


def training(sets: Path, folder: Path, epochs: int) -> list[object]:
    """The command for one multi-task model with chemprop's defaults. A tenth of the sets picks the best epoch."""
    columns = ["--smiles-columns", "smiles", "--target-columns", *MODELLED]
    schedule = ["--epochs", epochs, "--split-sizes", 0.9, 0.1, 0]
    return [program(), "train", "-i", sets, "-o", folder, "-t", "regression", *columns, *schedule]


def predicting(folder: Path, structures: Path, output: Path) -> list[object]:
    model = folder / "model_0" / "best.pt"
    return [program(), "predict", "-i", structures, "-o", output, "--smiles-columns", "smiles", "--model-paths", model]

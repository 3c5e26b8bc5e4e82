"""chemprop, the peer for speed and for log Kow, in an environment of its own under benchmarks/.cache."""

import os
import subprocess
import venv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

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


def training(sets: Path, folder: Path, epochs: int, targets: Sequence[str] = MODELLED) -> list[object]:
    """The command for one model with chemprop's defaults. A tenth of the sets picks the best epoch."""
    columns = ["--smiles-columns", "smiles", "--target-columns", *targets]
    schedule = ["--epochs", epochs, "--split-sizes", 0.9, 0.1, 0]
    return [program(), "train", "-i", sets, "-o", folder, "-t", "regression", *columns, *schedule]


def predicting(folder: Path, structures: Path, output: Path) -> list[object]:
    model = folder / "model_0" / "best.pt"
    return [program(), "predict", "-i", structures, "-o", output, "--smiles-columns", "smiles", "--model-paths", model]


def estimates(values: pd.Series, forms: Sequence[str]) -> pd.Series:
    """Train on values that are indexed by SMILES, and estimate the forms. The result is kept in the cache."""
    folder = CACHE / f"chemprop-{pd.util.hash_pandas_object(pd.concat([values, pd.Series(0.0, forms)])).sum():x}"
    rows, asked, output = folder / "train.csv", folder / "test.csv", folder / "estimates.csv"
    if not output.exists():
        folder.mkdir(exist_ok=True)
        values.rename("value").rename_axis("smiles").to_csv(rows)
        pd.DataFrame({"smiles": forms}).to_csv(asked, index=False)
        for command in (training(rows, folder, EPOCHS, ["value"]), predicting(folder, asked, output)):
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return pd.read_csv(output, index_col="smiles").value

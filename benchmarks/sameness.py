"""Shows whether a change to the code has changed any answer or data set.

    python -P benchmarks/sameness.py record FOLDER     # once with each version of partdb, on copies of one site
    python -P benchmarks/sameness.py compare FOLDER FOLDER

It asks 2,000 seeded questions of the site in PARTDB_HOME. It uses the documented Python interface alone, so it runs
under any version. Run `partdb train` in between to compare the fitted models too.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

import partdb
from partdb.interface import DatasetName

SETS, SOLUTES_IN_A_SET = 100, 20
PROPERTIES = ("log_kow", "log_koa", "log_kaw", "log_koc", "log_s", "log_vp", "mp", "bp", "log_p_liver", "liver_tree")
NEW_SOLVENTS = ("CCOCCCC#N", "CC1CCCO1", "DMSO", "wet butanol", "dry octanol", "naphthalene", "no such liquid")


def questions() -> Iterator[tuple[list[str], dict[str, Any]]]:
    """Solutes by name, CAS number and SMILES, on record and not, each set with its options."""
    draw, solutes, solvents = random.Random(0), partdb.dataset("solutes"), partdb.dataset("solvents")
    measured = sorted(partdb.dataset("measurements").smiles)
    texts = [sorted(filter(None, solutes[column])) for column in ("name", "cas", "smiles")]
    phases = [*sorted(solvents.name), *NEW_SOLVENTS * 5, *["octanol", "water", "albumin", "organic carbon"] * 10]
    for number in range(SETS):
        asked = [draw.choice(draw.choice([*texts, measured, measured])) for _ in range(SOLUTES_IN_A_SET)]
        asked[-4:] = [f"{draw.choice(texts[2])}{ending}" for ending in ("C", "CCl", "CO", "CC#N")]
        options: dict[str, Any] = {"estimate": draw.random() < 0.2, "method": draw.choice(["best"] * 4 + ["brown2022"])}
        if number % 10 in (1, 2, 3):
            options["property"] = PROPERTIES[(number // 10 + 3 * number) % len(PROPERTIES)]
        elif number % 10:
            options |= {"solvent": draw.choice(phases), "against": draw.choice(["", "water", "water", *phases[:1]])}
            options |= {"wet": draw.choice([None] * 6 + [True, False])}
            options |= {"temperature": draw.choice([None] * 6 + [298.0, 310.15])}
        yield asked, options


def record(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tables = []
    for structures, options in questions():
        try:
            answers = partdb.predict(structures, **options)
        except partdb.PredictionError as error:
            answers = pd.DataFrame({"smiles": structures, "error": str(error)})
        tables.append(answers.assign(asked=str(options)))
    pd.concat(tables, ignore_index=True).to_parquet(folder / "answers.parquet")
    for name in get_args(DatasetName):
        partdb.dataset(name).to_parquet(folder / f"{name}.parquet")


def compare(before: Path, after: Path, tolerance: float) -> bool:
    """Prints each column that differs, with an example. The snapshot's number may differ, and columns may be new."""
    same = True
    for file in sorted(before.glob("*.parquet")):
        old, new = (pd.read_parquet(folder / file.name).drop(columns="snapshot") for folder in (before, after))
        print(
            f"{file.stem}: {len(old):,} rows. New columns: {', '.join(new.columns.difference(old.columns)) or 'none'}"
        )
        if len(old) != len(new):
            print(f"  now {len(new):,} rows")
            same = False
            continue
        for column, was in old.items():
            now = new[column]
            if pd.api.types.is_numeric_dtype(was):
                differs = ~np.isclose(was.astype(float), now.astype(float), tolerance, tolerance, equal_nan=True)
            else:
                differs = (was.fillna("") != now.fillna("")).to_numpy()
            if differs.any():
                print(f"  {column}: {differs.sum():,} differ, as {was[differs].iloc[0]!r} → {now[differs].iloc[0]!r}")
                same = False
    return same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--tolerance", type=float, default=0)
    given = parser.parse_args()
    if given.action == "record":
        record(*given.folders)
    elif not compare(given.folders[0], given.folders[1], given.tolerance):
        sys.exit("They differ.")


if __name__ == "__main__":
    main()

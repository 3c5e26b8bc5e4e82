"""The calculators and the export, on the default sources: `python -m benchmarks.calculators`."""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.site import default_records
from curation.domain.abraham import DESCRIPTORS
from curation.domain.conditions import STANDARD_TEMPERATURE
from curation.domain.phases import WATER
from curation.domain.records import Records
from predictions.calculators.ranking import RankingQuestion, rank
from predictions.exports.catalogue import dataset, write_dataset
from predictions.methods.systems import SYSTEMS, Systems, calibration_rows
from predictions.predictor.predictor import Predictor
from predictions.science.estimates import Z95
from predictions.science.lfer.cycles import Leg, PhaseTree, net_coefficients
from predictions.science.lfer.inversion import Undetermined, fit_descriptors
from predictions.snapshots.building import build
from predictions.snapshots.recipes import Stage
from predictions.snapshots.snapshot import Snapshot
from predictions.training.recipes import all_recipes

FITTED, FOLDS = ["S", "A", "B"], 10
TEST, TUNING = slice(0, 50), slice(50, 250)
"""Solutes by their number of solvents. The error model of `lfer.inversion` was chosen on the second group."""


def held_out_solutes(records: Records, group: slice) -> Iterator[tuple[np.ndarray, list[tuple[Leg, ...]], np.ndarray]]:
    """Each solute's published descriptors and its log K in each solvent, with equations calibrated without it."""
    rows = calibration_rows(records)
    rows = rows[rows.temperature == STANDARD_TEMPERATURE]
    rows = rows.groupby(["form", "solvent", "against"], as_index=False)[["value", *DESCRIPTORS]].median()
    # A value against water is mostly the one against air, shifted. Each solvent counts once.
    rows = rows.sort_values("against", key=lambda keys: keys == WATER).drop_duplicates(["form", "solvent"])
    forms = rows.form.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[group]
    for fold in range(FOLDS):
        left_out = list(forms[fold::FOLDS])
        measurements = records.without(solutes=left_out)["measurements"]
        systems = build(records.replace(measurements=measurements), [SYSTEMS]).model(SYSTEMS.name, Systems).calibrated
        tree = PhaseTree(each for each in systems if each.equation.temperature == STANDARD_TEMPERATURE)
        for form in left_out:
            own = rows[rows.form == form]
            paths = list(map(tree.path, own.solvent, own.against))
            has_equation = [bool(path) for path in paths]
            yield own[list(DESCRIPTORS)].to_numpy()[0], list(filter(None, paths)), own.value.to_numpy()[has_equation]


def descriptor_fits(records: Records, group: slice = TEST) -> pd.DataFrame:
    """RMSE against the published S, A and B, and the share of them inside the 95 % interval."""
    free = np.isin(DESCRIPTORS, FITTED)
    misses: dict[str, list] = {"partdb": [], "plain least squares": []}
    for published, paths, log_k in held_out_solutes(records, group):
        fixed = np.where(free, np.nan, np.nan_to_num(published))
        try:
            fit = fit_descriptors(paths, log_k, fixed)
        except Undetermined:
            continue
        misses["partdb"].append([(fit.descriptors - published)[free], np.sqrt(np.diag(fit.covariance))[free]])
        net = np.array([net_coefficients(path) for path in paths])
        factors, targets = net[:, :-1][:, free], log_k - net @ np.append(np.nan_to_num(fixed), 1)
        plain = np.linalg.lstsq(factors, targets)[0]
        variance = np.sum((targets - factors @ plain) ** 2) / (len(targets) - free.sum())
        errors = np.sqrt(variance * np.diag(np.linalg.pinv(factors.T @ factors)))
        misses["plain least squares"].append([plain - published[free], errors])
    table = {}
    for name, found in misses.items():
        miss, error = np.array(found).transpose(1, 0, 2)
        figures = {"rmse": np.sqrt(np.mean(miss**2, axis=0)), "covered": np.mean(np.abs(miss) <= Z95 * error, axis=0)}
        figures["half-width"] = np.median(Z95 * error, axis=0)
        table[name] = {("n", ""): len(miss)} | {
            (figure, descriptor): value
            for figure, values in figures.items()
            for descriptor, value in zip(FITTED, values, strict=True)
        }
    return pd.DataFrame(table).T


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times)


def print_ranking(snapshot: Snapshot) -> None:
    predictor = Predictor(snapshot)
    first = seconds(lambda: rank(predictor, RankingQuestion(solute="phenol")), repeats=1)
    print(f"First ranking from a snapshot: {first:.1f} s")
    for solutes in (["caffeine"], ["CCCCOCC(F)CCN"], ["benzene", "cyclohexane"]):
        question = RankingQuestion(solute=solutes[0], second_solute="".join(solutes[1:]), max_level=6, limit=1000)
        count, taken = rank(predictor, question).considered, 1000 * seconds(partial(rank, predictor, question))
        print(f"{' from '.join(solutes)}: {count:,} solvents in {taken:.0f} ms; {1000 * taken / count:.0f} ms a 1,000")


def print_export(snapshot: Snapshot) -> None:
    table = dataset(snapshot, "measurements")
    peers: dict[str, Callable[[], object]] = {
        ".csv": lambda: table.to_csv(io.BytesIO(), index=False),
        ".parquet": lambda: table.to_parquet(io.BytesIO(), index=False),
        ".json": lambda: table.to_json(io.BytesIO(), orient="records"),
    }
    for suffix, peer in peers.items():
        own = seconds(partial(_export, snapshot, suffix))
        theirs = seconds(peer)
        print(f"{len(table):,} measurements as {suffix}: {own:.2f} s, pandas {theirs:.2f} s, ratio {own / theirs:.2f}")


def _export(snapshot: Snapshot, suffix: str) -> None:
    write_dataset(snapshot, "measurements", io.BytesIO(), suffix)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snapshot", type=Path, help="a snapshot file, to time without training one")
    parser.add_argument("--tuning", action="store_true", help="fit the solutes on which the error model was chosen")
    options = parser.parse_args()
    snapshot = Snapshot.open(options.snapshot) if options.snapshot else None
    records = snapshot.records if snapshot else default_records()
    print(descriptor_fits(records, TUNING if options.tuning else TEST).round(3).to_string())
    snapshot = snapshot or build(records, all_recipes(records, Stage.CORE))
    print_ranking(snapshot)
    print_export(snapshot)


if __name__ == "__main__":
    main()

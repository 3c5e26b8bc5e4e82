"""The four papers' methods and the default models, beside the published figures: python -m benchmarks.studies [PART…]

Figures are test RMSE unless named. The tables come from the folder `benchmarks` beside PARTDB_SOURCES. The first run
spends about a quarter of an hour on features, most of it in MOPAC; they are then kept in benchmarks/.cache.
"""

import argparse
import os
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.properties import default_row, opera_rows, skeleton_rows, upstream_estimates
from benchmarks.site import CACHE, default_records
from benchmarks.study_table import Row, print_rows
from curation.chemistry.structures import standardise
from predictions.science.estimator import TooFewRows
from predictions.science.features.congeners import family_of
from predictions.science.validation.randomisation import SCRAMBLES, scrambled_r2
from predictions.studies.definition.method import StudyDefinition
from predictions.studies.definition.options import Selection, SplitMethod
from predictions.studies.definition.papers import HYDROCARBONS, paper_studies
from predictions.studies.definition.subsets import Target
from predictions.studies.fitted.consensus import Consensus
from predictions.studies.fitted.study import FittedStudy
from predictions.studies.fitting.comparison import compare_scopes
from predictions.studies.fitting.validating import fit_study

FEATURES = CACHE / "features"
FOREST = StudyDefinition(("rdkit",), learner="random_forest", folds=5)

PUBLISHED_Q2 = {
    "hexane": {"mlr": "0.92", "svr": "0.93", "gpr": "0.92"},
    "cyclohexane": {"mlr": "0.89", "svr": "0.91", "gpr": "0.90"},
    "benzene": {"mlr": "0.72", "svr": "0.87", "gpr": "0.79"},
}
"""Toots et al. 2022, table 2."""


def table(name: str, value: str, split: str = "split") -> pd.DataFrame:
    rows = pd.read_csv(Path(os.environ["PARTDB_SOURCES"]).parent / "benchmarks" / name)
    forms = [standardise(smiles).form for smiles in rows.smiles]
    return pd.DataFrame({"form": forms, "value": rows[value], "held_out": rows[split] == "test"})


def paper(key: str) -> StudyDefinition:
    return paper_studies()[key].definition


def fitted(definition: StudyDefinition, rows: pd.DataFrame, extra: pd.DataFrame | None = None) -> FittedStudy:
    return fit_study(
        replace(definition, split=SplitMethod.GIVEN), rows.form.tolist(), rows.value, rows.held_out, extra, FEATURES
    )


def scored(data: str, method: str, study: FittedStudy, target: float | None = None, published: str = "") -> Row:
    figures = study.figures
    note = (
        f"{figures['descriptors']:.0f} descriptors; n = {figures['n_train']:.0f} + {figures['n_test']:.0f}; "
        f"cross-validated {figures['rmse_cv']:.2f}; intervals cover {figures['coverage_test']:.0%}"
    )
    return Row(data, method, figures["rmse_test"], target, published, note)


def soil() -> Iterator[Row]:
    """The paper's split was not to be had, so 93 of its compounds are taken evenly by rank; a few share a flat
    structure with a test compound and do not train. Mordred and RDKit stand in for PaDEL, and partdb's own log Kow,
    solubility and E, fitted without the test compounds, for EPI Suite's. The paper chose its models by the test set."""
    data, rows = "Soil sorption (Aranda et al. 2016)", table("soil-sorption.csv", "log_koc")
    pool, optimal = fitted(paper("koc_replacement"), rows), fitted(paper("koc_optimal"), rows)
    yield scored(data, "Replacement Method, whole pool", pool, 0.62, "0.53")
    extra = upstream_estimates(paper("koc_kow_e").predicted, rows.form.tolist(), rows.form[rows.held_out].tolist())
    pinned = fitted(paper("koc_kow_e"), rows, extra)
    yield scored(data, "Replacement Method, log Kow and E pinned", pinned, 0.53, "0.48")
    yield scored(data, "Optimal descriptor", optimal, 0.68, "0.61")
    yield Row(data, "Consensus of those three", Consensus((pool, pinned, optimal)).figures["rmse_test"])
    yield scored(data, "Random forest on RDKit's descriptors", fitted(FOREST, rows))
    yield default_row(data, "log_koc", rows, 0.45)

    training = ~pool.compounds.held_out
    start = time.perf_counter()
    scrambled_r2(pool.descriptor_values[training].to_numpy(), pool.compounds.value[training].to_numpy())
    yield Row(data, f"Seconds for {SCRAMBLES:,} Y-randomisations", time.perf_counter() - start, 1.0)


def liver() -> Iterator[Row]:
    """The paper's compounds and splits, but the 1,2-dichloroethenes are one flat structure, and Wildman and Crippen's
    log P stands in for Dragon's ALOGP. The paper's experts chose the five descriptors with these compounds in view."""
    published = {"split_1": ("0.18", "0.19", 0.18), "split_2": ("0.21", "0.20", 0.19)}
    for split, (tree, networks, target) in published.items():
        data = f"Blood to liver, {split.replace('_', ' ')} (Palomba et al. 2012)"
        rows = table("blood-liver.csv", "log_p_liver", split)
        studies = fitted(paper("liver_tree"), rows), fitted(paper("liver_networks"), rows)
        geometry = "AM1" if paper("liver_tree").features == ("voc_am1",) else "force-field"
        yield scored(data, f"M5′ model tree, {geometry} geometry", studies[0], 0.22, tree)
        yield scored(data, f"Fifty networks, {geometry} geometry", studies[1], 0.22, networks)
        yield Row(data, "Consensus of those two", Consensus(studies).figures["rmse_test"])
        voted = replace(paper("liver_tree"), selection=Selection.VOTE, pins=())
        yield scored(data, "M5′ model tree, descriptors by vote", fitted(voted, rows))
        if geometry == "AM1":
            for key, name in (("liver_tree", "M5′ model tree"), ("liver_networks", "Fifty networks")):
                yield scored(data, f"{name}, without MOPAC", fitted(replace(paper(key), features=("voc",)), rows))
        yield default_row(data, "log_p_liver", rows, target)


def congeners() -> Iterator[Row]:
    """The paper's 121 solubilities were not to be had: these are AqSolDB's congeners, and some may be estimates.
    log Kow and vapour pressure are those of the default sources, of solids where the paper has subcooled liquids.
    Both scopes use the same descriptors here, and are selected afresh for each compound left out."""
    data, rows = "Chloro and bromo congeners (Puzyn et al. 2011)", table("pop-solubility.csv", "log_s")
    definition = paper("pop_log_s")
    study = fitted(definition, rows)
    method = f"Solubility, GA-PLS on {definition.features[0]}"
    yield Row(data, f"{method}: external Q²", study.figures["q2_test"], 0.85, "other data", higher_is_better=True)
    yield scored(data, method, study)
    yield default_row(data, "log_s", rows, 0.45, "Solubility, default model")

    def on_record(key: str) -> pd.DataFrame:
        found = Target(key).rows(default_records())
        return found[found.form.map(family_of).notna()]

    comparisons = (
        ("Solubility", rows, ["PCN"], "local, p = 0.0006"),
        ("log Kow", on_record("log_kow"), ["PCB"], "p > 0.05"),
        ("Vapour pressure", on_record("log_vp"), ["PCDD", "PCDF"], "p > 0.05"),
        ("Vapour pressure", on_record("log_vp"), ["PCB"], ""),
    )
    for name, values, families, published in comparisons:
        label, local = f"{name} of {' and '.join(families)}s", values.form.map(family_of).isin(families)
        try:
            found = compare_scopes(definition, values.form.tolist(), values.value, local, cache=FEATURES)
        except TooFewRows as error:
            yield Row(data, f"{label}: no local model", np.nan, published=published, note=str(error))
            continue
        yield Row(data, f"{label}, left out: global model", found.rmse_global, note=f"n = {found.n_global}")
        note = f"n = {len(found.compounds)}; t = {found.t:.2f}, p = {found.p:.2g}: {found.verdict}"
        yield Row(data, f"{label}, left out: local model", found.rmse_local, published=published, note=note)


def ionic_liquids() -> Iterator[Row]:
    """About 20 liquids from ILThermo against the paper's 57 to 60; half are multiply charged, and most molar volumes
    are estimated. So few liquids and a thousand descriptors show little: one liquid can decide the sign of Q². The
    paper selected descriptors on all its liquids before cross-validating, as 'selected first' does."""
    records, studies = default_records("ilthermo"), paper_studies()
    for solute in HYDROCARBONS:
        data = f"{solute.capitalize()} in bis(triflyl)imides: RMSE of nested cross-validation (Toots et al. 2022)"
        for short, published in PUBLISHED_Q2[solute].items():
            ready = studies[f"{solute}_tf2n_{short}"]
            rows = Target(solute=ready.solute, anion=ready.anion).rows(records)
            figures = fit_study(ready.definition, rows.form.tolist(), rows.value, cache=FEATURES).figures
            note = f"Q² {figures['q2_cv']:.2f}; selected first {figures.get('q2_loo', np.nan):.2f}"
            method = ready.title.partition(": ")[2]
            yield Row(data, method[0].upper() + method[1:], figures["rmse_cv"], published=f"Q² {published}", note=note)
        yield Row(data, "Mean only", figures["rmse_cv_mean_only"], note=f"n = {figures['n_train']:.0f}")


PARTS = {
    "soil": soil,
    "liver": liver,
    "congeners": congeners,
    "ionic-liquids": ionic_liquids,
    "opera": opera_rows,
    "skeleton": skeleton_rows,
}
"""A part's docstring says how its data differ from the paper's."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"There is no part {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
    if "PARTDB_SOURCES" not in os.environ:
        parser.error("Set PARTDB_SOURCES to the folder of sources.")
    rows = [row for name in names for row in print_rows(PARTS[name](), " ".join((PARTS[name].__doc__ or "").split()))]
    targets = [row for row in rows if row.target is not None]
    print(f"\n{sum(not row.missed for row in targets)} of {len(targets)} targets met.")


if __name__ == "__main__":
    main()

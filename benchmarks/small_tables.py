"""The default property model against a random forest, on many seeded tables of 30–100 rows.

    python -m benchmarks.small_tables [--tuning]

It needs PARTDB_SOURCES. Settings are chosen with `--tuning` alone: the test part has other compounds, and some
properties of its own. A table is drawn at random or is a series, a compound's nearest neighbours, and a third of the
tables have gross errors planted in their training rows. Each is scored on other compounds drawn in the same way,
described by upstream estimates that have not seen them.
"""

import argparse
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator
from sklearn.ensemble import RandomForestRegressor

from benchmarks.fits import trained_on
from benchmarks.site import default_records
from curation.chemistry import catalogue
from curation.chemistry.structures import StructureError, standardise
from curation.domain.handbooks import ORGANIC, handbook_table
from predictions.methods.best.descriptors import DESCRIPTOR_RECIPE, ESTIMATES, FittedDescriptors, StoredEstimates
from predictions.methods.descriptor_source import estimates_on_record
from predictions.methods.endpoints import PROPERTY_PREFIX, endpoints
from predictions.methods.properties import AUXILIARY_PROPERTIES, PropertyModel
from predictions.science.features.graph.features import featurise
from predictions.science.features.sets import describe
from predictions.science.gp.properties.fitting import fit_property
from predictions.science.gp.properties.inputs import Inputs
from predictions.science.validation.splits import by_skeleton
from predictions.science.validation.statistics import agreement, coverage

ON_RECORD = {"melting point": "mp", "log Koc": "log_koc", "liver/blood": "log_p_liver"}
HANDBOOKS = {
    "refractive index": (ORGANIC, "RI"),
    "density": (ORGANIC, "rho"),
    "enthalpy of fusion": ("Phase Change/CRC Handbook Heat of Fusion.tsv", "Hfus"),
    "flash point": ("Safety/DIPPR T_flash Serat.csv", "T_flash"),
    "autoignition": ("Safety/IS IEC 60079-20-1 2010.tsv", "T_autoignition"),
}
IN_BOTH_PARTS = ("acid pKa", "log D 7.4", "melting point", "refractive index", "enthalpy of fusion", "log Koc")
ONLY_IN_TEST = ("base pKa", "density", "flash point", "autoignition", "liver/blood")

SIZES = (30, 45, 60, 80, 100)
PLANTED = (False, False, True)
MOST_AT_RANDOM = 300
"""The random tables of a property come from so many compounds, which bounds the time spent describing them."""
SCORED_IN_A_SERIES = 30
GROSS_SHARE = 0.04
GROSS_ERROR = (3, 5)
"""The range of a planted error's size, in standard deviations of its table."""


@dataclass(frozen=True)
class Table:
    name: str
    is_series: bool
    has_errors: bool
    training: pd.Series
    scored: pd.Series
    """Both hold values by modelling form."""


@dataclass(frozen=True)
class Compounds:
    """What each model reads of some compounds."""

    forms: pd.Index
    inputs: Inputs
    as_new: Inputs
    rdkit: np.ndarray

    @classmethod
    def of(cls, forms: Sequence[str], upstream: Mapping[str, Any]) -> "Compounds":
        features, models = featurise(forms), [upstream[PROPERTY_PREFIX + key] for key in AUXILIARY_PROPERTIES]
        inputs, as_new = (
            Inputs(features, each, np.hstack([model.estimate_from(features, each, {}).values for model in models]))
            for each in estimates_on_record(upstream, forms)
        )
        left_out = np.hstack([model.left_out_estimates(forms).values for model in models])
        np.copyto(as_new.auxiliaries, left_out, where=~np.isnan(left_out))
        return cls(pd.Index(forms), inputs, as_new, describe(forms, ["rdkit"]).clip(-1e30, 1e30).to_numpy())


def upstream_models() -> dict[str, Any]:
    snapshot = trained_on(default_records()).snapshot
    kinds: dict[str, type] = {DESCRIPTOR_RECIPE.name: FittedDescriptors, ESTIMATES.name: StoredEstimates}
    kinds |= {PROPERTY_PREFIX + key: PropertyModel for key in AUXILIARY_PROPERTIES}
    return {name: snapshot.model(name, kind) for name, kind in kinds.items()}


def measured(name: str) -> pd.Series:
    """Return a property's median values, by modelling form."""
    sources = Path(os.environ["PARTDB_SOURCES"])
    if name in ON_RECORD:
        return endpoints(default_records())[ON_RECORD[name]].rows.groupby("form").value.median()
    if name in HANDBOOKS:
        path, column = HANDBOOKS[name]
        values, entries = handbook_table(path)[column].dropna(), catalogue.by_cas()
        return _by_form((entries[cas].smiles, value) for cas, value in values.items() if cas in entries)
    if name == "log D 7.4":
        rows = pd.read_csv(sources / "lipophilicity" / "Lipo_logD.csv")
        return _by_form(zip(rows.smiles, rows.exp, strict=True))
    rows = pd.read_csv(sources / "pka" / "dwar-iBond.tsv", sep="\t")
    neutral = [step.split(">>")[name == "base pKa"].split(",")[0] for step in rows.SMILES]
    pairs = zip(neutral, rows.TARGET, strict=True)
    return _by_form((smiles, value) for smiles, value in pairs if smiles.count("+") == smiles.count("-]"))


def _by_form(pairs: Iterable[tuple[str, float]]) -> pd.Series:
    rows = []
    for smiles, value in pairs:
        with suppress(StructureError), rdBase.BlockLogs():
            if "." not in smiles and "C" in smiles.replace("Cl", "").upper():
                rows.append((standardise(smiles).form, float(value)))
    return pd.DataFrame(rows, columns=["form", "value"]).groupby("form").value.median()


def tables(name: str, values: pd.Series, tuning: bool) -> Iterator[Table]:
    """Yield a property's tables in one part. No table takes more than two thirds of that part's compounds."""
    if name in IN_BOTH_PARTS:
        values = values[by_skeleton(values.index.tolist(), 0.5) == tuning]
    random = np.random.default_rng([zlib.crc32(name.encode()), tuning])
    values, morgan = values.iloc[random.permutation(len(values))], rdFingerprintGenerator.GetMorganGenerator(2)
    prints = [morgan.GetCountFingerprint(Chem.MolFromSmiles(form)) for form in values.index]
    for is_series, has_errors, size in product((False, True), PLANTED, SIZES):
        size, rows = min(size, 2 * len(values) // 3), np.arange(min(len(values), MOST_AT_RANDOM))
        if is_series:
            similarity = np.array(DataStructs.BulkTanimotoSimilarity(prints[random.integers(len(prints))], prints))
            rows = np.argsort(-similarity, kind="stable")[: size + SCORED_IN_A_SERIES]
        drawn = values.iloc[random.permutation(rows)]
        training = drawn.iloc[:size].copy()
        if has_errors:
            count = round(GROSS_SHARE * size)
            training.iloc[:count] += (
                training.std() * random.uniform(*GROSS_ERROR, count) * random.choice([-1, 1], count)
            )
        yield Table(name, is_series, has_errors, training, drawn.iloc[size:])


@dataclass(frozen=True)
class Score:
    name: str
    kind: str
    partdb: float
    forest: float
    covered: float
    seconds: float


def score(table: Table, compounds: Compounds) -> Score:
    training, scored = (compounds.forms.get_indexer(each.index) for each in (table.training, table.scored))
    values, truth, start = table.training.to_numpy(), table.scored.to_numpy(), time.process_time()
    fit = fit_property(compounds.inputs.take(training), values, compounds.as_new.take(training))
    seconds, estimates = time.process_time() - start, fit.regressor.estimate(compounds.as_new.take(scored))
    forest = RandomForestRegressor(100, max_features=0.33, random_state=0).fit(compounds.rdkit[training], values)
    return Score(
        table.name,
        ("series" if table.is_series else "random") + (", gross errors" if table.has_errors else ""),
        agreement(truth, estimates.values[:, 0]).rmse,
        agreement(truth, forest.predict(compounds.rdkit[scored])).rmse,
        coverage(truth - estimates.values[:, 0], estimates.errors[:, 0]),
        seconds,
    )


def print_scores(scores: Sequence[Score]) -> None:
    """Print mean RMSEs, in each property's unit, and the geometric mean of their ratio."""
    rows = pd.DataFrame(scores)
    print(f"{'':22}{'tables':>7}{'partdb':>10}{'forest':>10}{'ratio':>7}{'wins':>6}{'covered':>9}")
    for label, own in (*rows.groupby("name", sort=False), *rows.groupby("kind"), ("all", rows)):
        means = f"{own.partdb.mean():10.4g}{own.forest.mean():10.4g}" if own.name.nunique() == 1 else ""
        ratio, wins = np.exp(np.log(own.partdb / own.forest).mean()), (own.partdb < own.forest).mean()
        print(f"{label:22}{len(own):7}{means:20}{ratio:7.3f}{wins:6.0%}{own.covered.mean():9.1%}")
    print(f"A fit takes {rows.seconds.mean():.2f} s of CPU.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="score the part by which settings may be chosen")
    tuning = parser.parse_args().tuning
    names = IN_BOTH_PARTS if tuning else IN_BOTH_PARTS + ONLY_IN_TEST
    drawn = [table for name in names for table in tables(name, measured(name), tuning)]
    forms = sorted({form for table in drawn for form in (*table.training.index, *table.scored.index)})
    compounds = Compounds.of(forms, upstream_models())
    print_scores([score(table, compounds) for table in drawn])


if __name__ == "__main__":
    main()

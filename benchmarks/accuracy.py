"""The default method's accuracy and coverage on the validation part of Brown 2022, through the predictor.

    python -m benchmarks.accuracy [descriptors] [log_k] [calculated] [outside] [scaffolds]

The training records hold no value of a validation solute or of its stereoisomers and twins, and none measured in a
validation solvent, from any source. "Hardest" is given two ways: the fifth with the widest intervals, and the fifth
whose solutes are least like any in training.
"""

import argparse
import zlib
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt

from benchmarks import fits
from benchmarks.holdout import SOURCE, new_scaffolds, training_records, validation_solvents
from benchmarks.site import default_records
from curation.domain.phases import AIR, WATER
from curation.domain.records import Records, at_temperature
from predictions.predictor.predicted import BASES
from predictions.predictor.predictor import Predictor
from predictions.science.estimates import Z95
from predictions.science.lfer.equations import MODELLED

PFAS = Chem.MolFromSmarts("[CX4;H0;!$(C[Cl,Br,I])](F)F")
"""The OECD's definition of 2021: a fully fluorinated methyl or methylene carbon."""
SILOXANE = Chem.MolFromSmarts("[Si]O[Si]")
HEAVY = 400
FORMYLMORPHOLINE = "O=CN1CCOCC1"
"""The one validation solvent behind the published correlations, which are the solvent model's prior mean."""


def trained_on(records: Records) -> Predictor:
    return fits.trained_on(records, fits.UNTIED)


@cache
def held_out_predictor() -> Predictor:
    return trained_on(training_records())


def descriptor_misses(predictor: Predictor, sets: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each descriptor, the sets with their `miss`, `error` and `similarity`."""
    solutes = predictor.describe([predictor.solutes.of_record(key) for key in sets.solute_id], estimate=True)
    sets = sets.assign(similarity=_similarities(predictor, sets.form))
    answers = {name: solutes.descriptor(name) for name in MODELLED}
    return {name: sets.assign(miss=each.values - sets[name], error=each.errors) for name, each in answers.items()}


def ratio_misses(predictor: Predictor, ratios: pd.DataFrame) -> pd.DataFrame:
    """The rows with their `miss`, `error`, `basis` and `similarity`. A new solvent is known by its structure alone."""
    keys, parts = pd.Index(ratios.solute_id.unique()), []
    solutes = predictor.describe([predictor.solutes.of_record(key) for key in keys])
    for (solvent, against), rows in ratios.groupby(["solvent", "against"]):
        phase = predictor.phase(solvent.removeprefix("wet "))
        wet = solvent.startswith("wet ")
        (route,) = predictor.routes([phase], predictor.phase(against), wet=wet, estimate=True)
        answers = predictor.log_k(solutes.take(keys.get_indexer(rows.solute_id)), route)
        bases = [BASES[basis] for basis in answers.bases]
        parts.append(rows.assign(miss=answers.values - rows.value, error=answers.errors, basis=bases))
    found = pd.concat(parts)
    return found.assign(similarity=_similarities(predictor, found.form))


def workbook_ratios(records: Records) -> pd.DataFrame:
    """The workbook's log K less its outliers, marked by the splits of their solutes and solvents.

    134 rows of 3-methyl-1-butanol carry the CAS number of 2-methyl-1-butanol. They count under their name.
    """
    ratios, sets = records.partition_ratios, records["descriptor_sets"]
    ratios = ratios[ratios.source == SOURCE]
    return ratios.assign(
        new_solute=ratios.solute_id.isin(sets.solute_id[(sets.source == SOURCE) & (sets.split == "validate")]),
        new_solvent=ratios.solvent.isin(validation_solvents(records)),
    )


def summary(rows: pd.DataFrame) -> dict[str, float]:
    if rows.miss.isna().any():
        raise ValueError(f"No answer for {', '.join(rows.form[rows.miss.isna()].unique())}.")
    covered = 100 * (rows.miss.abs() <= Z95 * rows.error)
    return {
        "n": len(rows),
        "RMSE": np.sqrt(np.mean(rows.miss**2)),
        "MAE": rows.miss.abs().mean(),
        "covered %": covered.mean(),
        "widest fifth %": covered[rows.error >= rows.error.quantile(0.8)].mean(),
        "least similar fifth %": covered[rows.similarity <= rows.similarity.quantile(0.2)].mean(),
    }


def descriptors() -> dict[str, pd.DataFrame]:
    sets = default_records().descriptors
    held = sets[sets.split == "validate"]
    molecules = [Chem.MolFromSmiles(form) for form in held.form]
    subsets = {
        "": np.ones(len(held), bool),
        ", without twins": ~held.form.isin(_twins()),
        ", PFAS": [molecule.HasSubstructMatch(PFAS) for molecule in molecules],
        ", siloxanes": [molecule.HasSubstructMatch(SILOXANE) for molecule in molecules],
        f", above {HEAVY} g/mol": [MolWt(molecule) > HEAVY for molecule in molecules],
    }
    misses = descriptor_misses(held_out_predictor(), held)
    return {name + title: rows[chosen] for title, chosen in subsets.items() for name, rows in misses.items()}


def log_k() -> dict[str, pd.DataFrame]:
    ratios = workbook_ratios(default_records())
    rows = ratio_misses(held_out_predictor(), ratios[ratios.new_solute | ratios.new_solvent])
    groups = {
        "new solute": rows[~rows.new_solvent],
        "new solvent": rows[~rows.new_solute],
        "both new": rows[rows.new_solute & rows.new_solvent],
    }
    return (
        groups
        | {f"{name}, without twins": each[~each.form.isin(_twins())] for name, each in groups.items()}
        | {"new solvent, without N-formylmorpholine": groups["new solvent"].query("solvent != @FORMYLMORPHOLINE")}
    )


def calculated() -> dict[str, pd.DataFrame]:
    """The validation solutes get their descriptors back, but none of their log K."""
    everything, ratios = default_records(), workbook_ratios(default_records())
    predictor = trained_on(training_records().replace(descriptor_sets=everything["descriptor_sets"]))
    rows = ratio_misses(predictor, ratios[ratios.new_solute & ~ratios.new_solvent])
    rows = rows[rows.basis == "calculated"]
    return {"calculated": rows, **{f"calculated, against {key}": each for key, each in rows.groupby("against")}}


def outside() -> dict[str, pd.DataFrame]:
    """log K from the other sources, of solutes that have no descriptors. All their values are held out."""
    everything = default_records()
    ratios = everything.partition_ratios
    ratios = ratios[~ratios.form.isin(everything.descriptors.form) & at_temperature(ratios, 298.15)]
    ratios = ratios[[zlib.crc32(form.encode()) % 3 == 0 for form in ratios.form]]
    turned = ratios.solvent == AIR
    ratios.loc[turned, ["solvent", "against", "value"]] = ratios[turned].assign(
        solvent=ratios.against, against=AIR, value=-ratios.value
    )[["solvent", "against", "value"]]
    groups = {
        "no descriptors, log Kow": ratios[(ratios.solvent == "wet CCCCCCCCO") & (ratios.against == WATER)],
        "no descriptors, water/air": ratios[(ratios.solvent == WATER) & (ratios.against == AIR)],
    }
    predictor = trained_on(everything.without(set(ratios.form), validation_solvents(everything)))
    return {name: ratio_misses(predictor, rows) for name, rows in groups.items()}


def scaffolds() -> dict[str, pd.DataFrame]:
    """A third of the Murcko scaffolds, by hash, are held out whole. Chains and plain benzenes stay in training."""
    everything, held = default_records(), new_scaffolds()
    sets = everything.descriptors[everything.descriptors.form.isin(held)]
    misses = descriptor_misses(fits.trained_on(everything.without(held)), sets)
    return {f"{name}, new scaffolds": rows for name, rows in misses.items()}


def _twins() -> set[str]:
    sets = default_records().descriptors
    return set(sets.form[sets.split == "validate"]) & set(sets.form[sets.split != "validate"])


def _similarities(predictor: Predictor, forms: pd.Series) -> pd.Series:
    distinct = forms.unique().tolist()
    nearest = predictor.method.neighbours(distinct, 1)
    return forms.map({form: found[0].similarity for form, found in zip(distinct, nearest, strict=True)})


PARTS: dict[str, Callable[[], dict[str, pd.DataFrame]]] = {
    part.__name__: part for part in (descriptors, log_k, calculated, outside, scaffolds)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="|".join(PARTS))
    for part in parser.parse_args().parts:
        table = pd.DataFrame.from_dict({name: summary(rows) for name, rows in PARTS[part]().items()}, orient="index")
        print(table.round(dict.fromkeys(table, 1) | {"RMSE": 3, "MAE": 3}).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()

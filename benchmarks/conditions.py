"""How well answers hold at other temperatures and at a pH, through the predictor.

    python -m benchmarks.conditions --data FOLDER [koa] [activity] [water] [pka] [log_d] [ions]

The folder holds activity-unseen-species.csv and pka-novartis.sdf. One training serves `koa`, `activity`, `pka` and
`log_d`: it lacks all that any of them holds out. `water` has another. Each takes about five minutes.
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from benchmarks import chemprop
from benchmarks.evidence import ask, site
from benchmarks.fits import UNTIED, trained_on
from benchmarks.holdout import log_d_fifth, log_d_values
from benchmarks.site import default_records
from curation.chemistry.inchikeys import skeleton
from curation.chemistry.structures import standardise
from curation.domain.activity import conversion_inputs
from curation.domain.conditions import GAS_CONSTANT, STANDARD_TEMPERATURE, ZERO_CELSIUS
from curation.domain.directions import between
from curation.domain.phases import AIR, WATER
from curation.domain.quantities import LOG_VP
from curation.domain.records import Records
from predictions.methods.enthalpies import measured_enthalpies
from predictions.methods.evidence.observables import Observable
from predictions.predictor.predictor import Predictor
from predictions.predictor.question import Question
from predictions.predictor.reconciled import enthalpy_along
from predictions.predictor.solutes import Compound, SoluteIndex
from predictions.predictor.tables import predict_table
from predictions.science.estimates import Z95
from predictions.science.ions.relations import OCTANOL_KEYS

SUREST_SLOPE = 3.0
"""kJ/mol. A series in water is scored if its own slope is known this well."""
IONS = {
    ("soil organic carbon", 7.0): ["PFOA", "PFOS", "2,4-D", "propranolol"],
    ("albumin", 7.4): ["PFOA", "ibuprofen", "warfarin", "propranolol"],
    ("membrane lipid", 7.4): ["PFOA", "diclofenac", "propranolol"],
    ("octanol", 7.4): ["ibuprofen", "salicylic acid", "propranolol", "ciprofloxacin", "glycine"],
}


def scores(measured: pd.Series, answers: pd.DataFrame, name: str) -> pd.Series:
    misses = answers[name] - measured.to_numpy()
    is_covered = (answers[f"{name}_low"] <= measured.to_numpy()) & (answers[f"{name}_high"] >= measured.to_numpy())
    figures = {
        "RMSE": (misses**2).mean() ** 0.5,
        "MAE": misses.abs().mean(),
        "covered %": 100 * is_covered[misses.notna()].mean(),
    }
    return pd.Series({"n": misses.count(), "unanswered": misses.isna().sum(), **figures}).round(3)


def far_koa(records: Records) -> pd.DataFrame:
    """The values between dry octanol and air that lie at least 5 K from 25 °C."""
    rows = between(records.partition_ratios, OCTANOL_KEYS[0], AIR)
    return rows[(rows.temperature - STANDARD_TEMPERATURE).abs() > 4.99]


@cache
def activities(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "activity-unseen-species.csv")


@cache
def novartis(data: Path) -> pd.DataFrame:
    molecules = Chem.SDMolSupplier(str(data / "pka-novartis.sdf"))
    rows = [(Chem.MolToSmiles(each), float(each.GetProp("pKa")), each.GetProp("marvin_pKa_type")) for each in molecules]
    return pd.DataFrame(rows, columns=["smiles", "value", "kind"])


@cache
def held_out(data: Path) -> Predictor:
    records = default_records()
    solutes, drugs = records["solutes"], SoluteIndex(records).find_all(novartis(data).smiles.tolist())
    skeletons = {skeleton(standardise(each.form).inchikey) for each in drugs if isinstance(each, Compound)}
    rare = {standardise(each).form for each in activities(data).Rare_species}
    records = records.without(
        {*rare, *log_d_fifth(), *solutes.form[solutes.inchikey.map(skeleton).isin(skeletons)]}, rare
    )
    stored = records["measurements"]
    return trained_on(records.replace(measurements=stored[~stored.id.isin(far_koa(records).id)]), UNTIED)


def koa(data: Path) -> pd.DataFrame:
    records = default_records()
    rows = (
        far_koa(records).query("source == 'koadata'").join(records.neutral_solutes[["smiles", "cas"]], on="solute_id")
    )
    asked = rows[["smiles", "cas"]].assign(temperature=rows.temperature.map("{} K".format))
    found = predict_table(held_out(data), asked, Question(properties=("log_koa",)))
    has_25 = rows.solute_id.isin(held_out(data).records.property_values("log_koa").solute_id).to_numpy()
    groups = {"all": has_25 | True, "with a value at 25 °C": has_25, "without": ~has_25}
    return pd.DataFrame({name: scores(rows.value[own], found[own], "log_koa") for name, own in groups.items()}).T


def activity(data: Path) -> pd.DataFrame:
    """γ = RT/(K·p·V). The pressure is a handbook's, or partdb's own if the solute is held out or has none there."""
    rows, predictor = activities(data), held_out(data)
    kelvins = (rows["T"] + ZERO_CELSIUS).round(2)
    asked = pd.DataFrame(
        {"smiles": rows.Solute_SMILES, "solvent": rows.Solvent_SMILES, "temperature": kelvins.map("{} K".format)}
    )
    found = predict_table(predictor, asked, Question())
    inputs = list(map(conversion_inputs, rows.Solute_SMILES, rows.Solvent_SMILES, kelvins))
    log_p = pd.Series(np.log10([each.vapour_pressure for each in inputs])).mask(rows.Rare_solvent_solute == "Solute")
    for kelvin, own in rows.Solute_SMILES[log_p.isna()].groupby(kelvins):
        solutes = predictor.describe([predictor.compound(each) for each in own])
        log_p[own.index] = solutes.estimates.of_the_state(
            solutes.positions, Observable(LOG_VP, is_subcooled=True), kelvin
        ).values
    ideal = np.log10(1e6 * GAS_CONSTANT * kelvins / [each.molar_volume for each in inputs]) - log_p
    ends = {"ln_gamma": found.log_k, "ln_gamma_low": found.log_k_high, "ln_gamma_high": found.log_k_low}
    answers = pd.DataFrame({name: np.log(10) * (ideal - log_k) for name, log_k in ends.items()})
    groups = {"all": rows.index, **rows.groupby("Rare_solvent_solute").groups}
    table = pd.DataFrame(
        {name: scores(rows["log-gamma"][own], answers.loc[own], "ln_gamma") for name, own in groups.items()}
    ).T
    misses = (rows.GHGNN - rows["log-gamma"]).abs()[answers.ln_gamma.notna()]
    return table.assign(**{"GH-GNN's MAE": [round(misses.reindex(own).mean(), 3) for own in groups.values()]})


def water(data: Path) -> pd.DataFrame:
    """Every solute with a good series in water is held out whole. The published equations may have seen some."""
    rows = measured_enthalpies(default_records())
    rows = rows[(rows.solvent == WATER) & (rows.against == AIR)]
    rows = rows[rows.precision > SUREST_SLOPE**-2].sort_values("precision").drop_duplicates("form", keep="last")
    predictor = trained_on(default_records().without(set(rows.form)), UNTIED)
    solutes = predictor.describe([predictor.compound(form) for form in rows.form], estimate=True)
    values, errors = enthalpy_along(solutes, predictor.routes([predictor.phases.water], predictor.phases.air)[0])
    half_widths = Z95 * np.sqrt(errors**2 + 1 / rows.precision.to_numpy())
    found = pd.DataFrame({"h": values, "h_low": values - half_widths, "h_high": values + half_widths})
    return scores(rows.enthalpy, found, "h").to_frame("kJ/mol").T


def pka(data: Path) -> pd.DataFrame:
    rows = novartis(data)
    found, is_acid = ask(held_out(data), rows.smiles, properties=("pka",)), (rows.kind == "acidic").to_numpy()
    answers = pd.DataFrame(
        {f"pka{end}": found[f"pka_acid{end}"].where(is_acid, found[f"pka_base{end}"]) for end in ("", "_low", "_high")}
    )
    groups = {"all": is_acid | True, "acids": is_acid, "bases": ~is_acid}
    return pd.DataFrame({name: scores(rows.value[own], answers[own], "pka") for name, own in groups.items()}).T


def log_d(data: Path) -> pd.DataFrame:
    """Both get the same log D, and partdb its other records too."""
    values = log_d_values()
    test = values[values.index.isin(log_d_fifth())]
    found = ask(held_out(data), test.index, properties=("log_kow",), ph=7.4)
    peer = chemprop.estimates(values.drop(test.index), test.index.tolist()).to_numpy() - test.to_numpy()
    is_ionised = (found.neutral_share < 0.9).to_numpy()
    groups = {"all": is_ionised | True, "ionised": is_ionised, "neutral": ~is_ionised}
    table = pd.DataFrame({name: scores(test[own], found[own], "log_d") for name, own in groups.items()}).T
    return table.assign(
        **{"chemprop's RMSE": [round(float(np.sqrt(np.mean(peer[own] ** 2))), 3) for own in groups.values()]}
    )


def ions(data: Path) -> pd.DataFrame:
    """Some well-known ions, on the default site."""
    found = [
        ask(site(), names, solvents=(phase,), against="water", ph=ph).assign(phase=phase, name=names)
        for (phase, ph), names in IONS.items()
    ]
    return (
        pd.concat(found)
        .set_index(["phase", "name"])[["log_k", "log_d", "log_d_low", "log_d_high", "log_d_basis"]]
        .round(2)
    )


PARTS: dict[str, Callable[[Path], pd.DataFrame]] = {
    part.__name__: part for part in (koa, activity, water, pka, log_d, ions)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="|".join(PARTS))
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    for part in options.parts:
        print(f"{part}\n{PARTS[part](options.data).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()

"""Tables 2, 4, 5 and 6 of Brown 2022 as partdb obtains them, beside the paper's figures: python -m benchmarks.paper1

The validation set has no part in any value or level. It does give the error of each level, as in the paper, so
the coverage of the descriptors' intervals is cross-fitted: each half is judged by the errors of the other.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.site import default_records
from curation.domain.phases import AIR, WATER
from curation.domain.records import Records
from predictions.methods import systems
from predictions.methods.brown2022 import Brown2022, names, training
from predictions.methods.brown2022.solvents import (
    ExpandedSystems,
    founded_equations,
    own_solvent_ratios,
    parameter_table,
)
from predictions.methods.method import DescriptorTable
from predictions.predictor.predictor import Predictor
from predictions.science.brown2022.domain import errors_by_level
from predictions.science.brown2022.model import ZERO_WITHOUT_FRAGMENTS, VolumeScaling
from predictions.science.brown2022.splits import TRAIN, VALIDATE, TrainValidationSplit
from predictions.science.estimates import Z95, Estimates, Level
from predictions.science.lfer.correlations import PARAMETERS, ruled_small, ruled_zero
from predictions.science.lfer.cycles import Leg, System
from predictions.science.lfer.equations import MODELLED, Equation
from predictions.snapshots.building import FitOutcome, build
from predictions.snapshots.parts import MemoryStore
from predictions.snapshots.snapshot import Snapshot

SOURCE = "brown2022"
PAPER_DESCRIPTORS = {"E": "0.10–0.14", "S": "0.28", "A": "0.10–0.14", "B": "0.10–0.14", "L": "0.38"}
PAPER_PARAMETERS = dict.fromkeys("sab", "6–13 %") | dict.fromkeys("vlc", "about 6 %")
PAPER_LOG_K = {
    ("measured", "QSPR"): "0.46",
    ("measured", "QSPR + correlations"): "0.37 (implied)",
    ("QSPR", "calibrated"): "0.45",
    ("QSPR", "measured + correlations"): "0.51",
    ("QSPR", "QSPR"): "0.62",
    ("QSPR", "QSPR + correlations"): "0.55",
}
PAPER_SCALED = {VolumeScaling.NONE: 0.46, VolumeScaling.COUNTS: 0.72, VolumeScaling.VALUES: 0.65}


def rmse(misses: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(misses)))) if len(misses) else np.nan


def statistics(found: np.ndarray, expected: np.ndarray) -> dict[str, float]:
    varies = len(found) > 2 and np.ptp(found) > 0 and np.ptp(expected) > 0
    return {
        "n": len(found),
        "r²": np.corrcoef(found, expected)[0, 1] ** 2 if varies else np.nan,
        "RMSE": rmse(found - expected),
        "bias": np.mean(found - expected),
    }


def in_domain(levels: np.ndarray, quantity: str) -> np.ndarray:
    return (levels <= Level.BORDERLINE) | ((levels == Level.NO_FRAGMENTS) & (quantity in ZERO_WITHOUT_FRAGMENTS))


@dataclass(frozen=True)
class Validation:
    """One quantity's estimates beside its expected values, for the training and the validation rows."""

    quantity: str
    found: np.ndarray
    expected: np.ndarray
    levels: np.ndarray
    held_out: np.ndarray

    def by_subset(self) -> pd.DataFrame:
        inside = in_domain(self.levels, self.quantity)
        subsets = {"all": True, "in domain": inside, "outside": ~inside}
        subsets |= {f"level {level}": self.levels == level for level in Level}
        masks = {"training": ~self.held_out} | {name: self.held_out & mask for name, mask in subsets.items()}
        rows = {name: statistics(self.found[mask], self.expected[mask]) for name, mask in masks.items() if mask.any()}
        return pd.DataFrame(rows).T.astype({"n": int})

    def summary(self) -> dict[str, float]:
        misses, levels = (self.found - self.expected)[self.held_out], self.levels[self.held_out]
        inside = in_domain(levels, self.quantity)
        return {
            "RMSE": rmse(misses),
            "% of range": 100 * rmse(misses) / np.ptp(self.expected[self.held_out]),
            "% in domain": 100 * inside.mean(),
            "RMSE outside/inside": rmse(misses[~inside]) / rmse(misses[inside]),
        }

    def coverage(self) -> float:
        graded = self.held_out & (self.levels < Level.AT_BOUND)
        misses, levels = (self.found - self.expected)[graded], self.levels[graded]
        half = np.random.default_rng(0).permutation(len(misses)) % 2 == 0
        covered = [
            np.abs(misses[own]) <= Z95 * errors_by_level(levels[~own], misses[~own])[levels[own]]
            for own in (half, ~half)
        ]
        return 100 * float(np.concatenate(covered).mean())


def validations(quantities: tuple[str, ...], found: Estimates, table: pd.DataFrame) -> list[Validation]:
    return [
        Validation(name, values, table[name].to_numpy(), levels, table.held_out.to_numpy())
        for name, values, levels in zip(quantities, found.values.T, found.levels.T, strict=True)
    ]


def show(title: str, table: pd.DataFrame, remark: str = "") -> None:
    print(f"\n{title}\n\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}")
    if remark:
        print(remark)


def show_validations(title: str, results: list[Validation], remark: str, **columns: Mapping[str, object]) -> None:
    show(title, pd.concat({each.quantity: each.by_subset() for each in results}))
    summary = pd.DataFrame({each.quantity: each.summary() for each in results}).T
    show("In short", summary.assign(**{name: pd.Series(values) for name, values in columns.items()}), remark)


class Paper:
    """The paper's tables, from one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.records = snapshot, snapshot.records
        self.predictor, self.method = Predictor(snapshot, SOURCE), Brown2022(snapshot)
        self.systems = snapshot.model(systems.SYSTEMS.name, systems.Systems)
        self.sides = snapshot.model(names.SIDES, TrainValidationSplit)
        self.parameters = parameter_table(self.systems, snapshot.model(names.EXPANDED, ExpandedSystems), self.sides)
        sets = self.records.descriptors
        self.solute_of_form = sets.groupby("form").solute_id.first()
        self.sets = sets.assign(held_out=sets.split == VALIDATE)[sets.split != ""]

    def descriptors(self) -> list[Validation]:
        return validations(MODELLED, self.method.descriptors(self.sets.form.tolist()), self.sets)

    def table_2(self) -> None:
        sets, results = self.sets, self.descriptors()
        alone = ~sets.form.isin(sets.form[sets.split == TRAIN]).to_numpy()
        show_validations(
            "Table 2. Solute descriptors",
            results,
            "Paper: 1–5 % of the range, 85 % in domain, about 3 times the error outside, about 300 fragments "
            f"(A half as many).\n'no twins' leaves out the {(sets.held_out & ~alone).sum()} validation solutes "
            "whose flat structure is also in the training part.",
            paper=PAPER_DESCRIPTORS,
            no_twins={each.quantity: rmse((each.found - each.expected)[alone]) for each in results},
            coverage={each.quantity: each.coverage() for each in results},
            fragments=self._fragments(names.DESCRIPTOR_MODELS),
        )

    def table_4(self) -> None:
        table = self.parameters
        show_validations(
            "Table 4. System parameters by fragment models",
            validations(PARAMETERS, self.method.parameters(table.form.tolist()), table),
            "Paper: 706 training and 353 validation solvents, 85 % in domain, 1.2 to 2 times the error outside.",
            paper=PAPER_PARAMETERS,
            fragments=self._fragments(names.PARAMETER_MODELS),
        )

    def table_5(self) -> None:
        table = self.parameters[self.parameters.form.isin(self.solute_of_form.index)]
        solvents = self._describe(self.solute_of_form[table.form], estimate=True)
        equations, descriptors = self.method.by_correlations(solvents), solvents.estimates.values
        levels = np.where(
            ruled_zero(descriptors) | ruled_small(descriptors),
            Level.NO_FRAGMENTS,
            np.array([[each.level] for each in equations]),
        )
        found = Estimates(np.array([each.coefficients[1:] for each in equations]), np.zeros(0), levels)
        show_validations(
            "Table 5. System parameters by descriptor models and the correlations",
            validations(PARAMETERS, found, table),
            "Paper: as table 4 for v and l, a higher r² for b and c, and better for s and a.",
        )

    def table_6(self) -> None:
        ratios, own = self.both_new(), own_solvent_ratios(self.records)
        own = own[own.form.isin(self.parameters.form[self.parameters.held_out])]
        own = own[own.solute_id.isin(self.records.complete_descriptors.solute_id)]
        rows = pd.concat([ratios.assign(own=False), own.assign(solvent=own.form, own=True)], ignore_index=True)
        table = {}
        for solutes in ("measured", "QSPR"):
            for route, equations in self._routes(rows.solvent.unique().tolist()).items():
                usable = rows[~rows.own] if route == "calibrated" else rows
                found = self.log_k(usable, equations, estimate=solutes == "QSPR")
                table[solutes, route] = self._log_k_statistics(usable, found) | {
                    "paper": PAPER_LOG_K.get((solutes, route), "")
                }
        show(
            "Table 6. log K where solute and solvent are both in the validation part",
            pd.DataFrame(table).T.infer_objects().rename_axis(["solute", "solvent"]),
            f"{len(ratios)} rows of the workbook, and {len(own)} liquids in themselves (equations 11, 12); the paper "
            "has 1,128 and 325.\nESE adds the variances of the two. The decision tree knows the solvent by structure "
            "alone. Coverage rests on errors\nby level that came from these solutes' descriptors. As in the paper, "
            "the calibrated equations have seen these solutes.",
        )

    def both_new(self) -> pd.DataFrame:
        """The workbook's log K whose solute and solvent it both marks for validation."""
        sets, published, rows = self.records.descriptors, self.records["systems"], self.records.partition_ratios
        is_new = rows.solute_id.isin(sets.solute_id[sets.split == VALIDATE])
        is_new &= rows.solvent_id.isin(published.solvent_id[published.split == VALIDATE])
        return rows.loc[is_new & (rows.source == SOURCE), ["solute_id", "solvent", "against", "value"]]

    def log_k(self, rows: pd.DataFrame, equations: Mapping[str, Equation], estimate: bool) -> pd.DataFrame:
        """The value, error and level for each row."""
        water = systems.water_equation(self.systems.systems)
        assert water is not None
        solutes, found = self._describe(rows.solute_id, estimate), np.zeros((len(rows), 3))
        for (solvent, against), members in rows.groupby(["solvent", "against"]).indices.items():
            legs = [Leg(System(solvent, AIR, equations[solvent]))]
            legs += [Leg(System(WATER, AIR, water), -1)] if against == WATER else []
            each = self.method.log_k(legs, solutes.take(members))
            found[members] = np.column_stack([each.values, each.errors, each.levels])
        return pd.DataFrame(found, rows.index, ["value", "error", "level"])

    def _routes(self, forms: list[str]) -> dict[str, dict[str, Equation]]:
        measured, estimated = (self._describe(self.solute_of_form[forms], estimate) for estimate in (False, True))
        routes = {
            "measured + correlations": self.method.by_correlations(measured),
            "QSPR": self.method.by_fragments(forms),
            "QSPR + correlations": self.method.by_correlations(estimated),
            "decision tree": self.method.solvents(estimated, [None] * len(forms)),
        }
        by_form = {route: dict(zip(forms, equations, strict=True)) for route, equations in routes.items()}
        return {"calibrated": founded_equations(self.systems)} | by_form

    @staticmethod
    def _log_k_statistics(rows: pd.DataFrame, found: pd.DataFrame) -> dict[str, object]:
        misses, inside = found.value - rows.value, found.level <= Level.BORDERLINE
        workbook, own = rmse(misses[~rows.own]), rmse(misses[rows.own])
        return {
            **statistics(found.value.to_numpy(), rows.value.to_numpy()),
            "n": str(len(rows)),
            "workbook": workbook,
            "own": own,
            "ESE": np.hypot(workbook, own),
            "% in": 100 * inside.mean(),
            "in": rmse(misses[inside]),
            "out": rmse(misses[~inside]),
            "coverage": 100 * (misses.abs() <= Z95 * found.error).mean(),
        }

    def _describe(self, solute_ids: pd.Series, estimate: bool) -> DescriptorTable:
        rows, distinct = pd.factorize(solute_ids)
        compounds = [self.predictor.solutes.of_record(each) for each in distinct]
        return self.predictor.describe(compounds, estimate).described.take(rows)

    def _fragments(self, models: Mapping[str, str]) -> dict[str, int]:
        return {key: int(self.snapshot.manifest.models[name].figures["fragments"]) for key, name in models.items()}


def compare_scalings(trained: Callable[[VolumeScaling], Snapshot]) -> None:
    table = {}
    for scaling, published in PAPER_SCALED.items():
        paper = Paper(trained(scaling))
        rows = paper.both_new()
        forms = rows.solvent.unique().tolist()
        found = paper.log_k(rows, dict(zip(forms, paper.method.by_fragments(forms), strict=True)), estimate=False)
        table[scaling.value] = {"RMSE": rmse(found.value - rows.value), "paper": published}
    show("log K by equations 14, 16 and 17: measured solutes, the workbook's rows", pd.DataFrame(table).T)


def compare_fits(snapshots: Mapping[str, Snapshot]) -> None:
    table = {
        label: {each.quantity: each.summary()["RMSE"] for each in Paper(snapshot).descriptors()}
        for label, snapshot in snapshots.items()
    }
    show("Validation RMSE of the descriptors, with and without the ridge", pd.DataFrame(table).T)


def main(records: Records) -> None:
    store = MemoryStore()
    outcomes: dict[str, FitOutcome] = {}

    def trained(scaling: VolumeScaling, penalised: bool = True) -> Snapshot:
        return build(
            records, [*systems.recipes(records), *training.recipes(records, scaling, penalised)], store, outcomes
        )

    wall, cpu = time.perf_counter(), time.process_time()
    paper = Paper(trained(VolumeScaling.NONE))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    for table in (paper.table_2, paper.table_4, paper.table_5, paper.table_6):
        table()
    compare_scalings(trained)
    compare_fits({"ridge": paper.snapshot, "plain least squares": trained(VolumeScaling.NONE, penalised=False)})
    print(f"\nCalibration and all 11 models, from nothing: {wall:.0f} s ({cpu:.0f} s of CPU).")


if __name__ == "__main__":
    main(default_records())

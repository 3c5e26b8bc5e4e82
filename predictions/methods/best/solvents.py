"""The default solvent model: an equation against air for any liquid, and a better one for a thinly measured liquid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem

from curation.domain.abraham import DESCRIPTORS
from curation.domain.phases import WATER
from curation.domain.records import Records
from predictions.methods.best.descriptors import ESTIMATES, StoredEstimates
from predictions.methods.evidence.verdicts import UNDISPUTED
from predictions.methods.method import DescriptorTable, typical_compounds, with_volumes
from predictions.methods.systems import SYSTEMS, calibration_rows, through_cycle, water_equation
from predictions.science.estimates import Estimates, Level, aggregate_level
from predictions.science.estimator import FitResult, TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.gp.solvents import SCATTER, Liquids, Prior, SolventProcess, reduce_measurements
from predictions.science.lfer.calibration import OUTLIER_RESIDUAL
from predictions.science.lfer.correlations import estimated_equations, is_always_outside
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.lfer.propagation import LEVEL_LIMITS
from predictions.science.lfer.typical import TYPICAL_DESCRIPTORS
from predictions.snapshots.guards import CLEARLY_WORSE, FAR_WORSE, Figures, Guard
from predictions.snapshots.recipes import Recipe, Rows

GROUP_WEIGHTS = {
    "alcohol OH": 1, "acid OH": 1, "amide O": 1, "ether O": 1, "nitrogens": 1, "rings": 1,
    "oxygens": 1 / 2, "halogens": 1 / 2, "branching": 1 / 2, "aromatic atoms": 1 / 6,
}  # fmt: skip
MOST_SOLVENTS = 400
"""The best measured ones. The time to fit grows with the cube of their number."""
WELL_CALIBRATED = 0.1
"""Log units. A calibration that is this sure of a typical solute's log K stands as it is."""
PRIOR_SOLUTES = 20
"""A solvent's own RMSE is drawn to SCATTER as if by so many solutes. A few homologues fit deceptively well."""
NEW_ELEMENT_ERROR = 0.5
BATCH = 256
STEADY_SOLVENTS = 15
"""With fewer, one solvent's descriptors can move the leave-one-out RMSE far."""


@dataclass(frozen=True)
class SolventModel:
    process: SolventProcess
    forms: tuple[str, ...]
    """The training solvents."""
    elements: frozenset[int]
    moments: np.ndarray
    """The mean products of the measured solutes' S, A, B, V, L and 1."""
    group_weights: dict[str, float] = field(default_factory=lambda: dict(GROUP_WEIGHTS))
    scatter: float = SCATTER
    """A model that was stored without these two was fitted with their defaults, as with the process's `Baseline`."""

    def typical_errors(self, covariance: np.ndarray) -> np.ndarray:
        return np.sqrt(np.abs((covariance * self.moments).sum(axis=(-2, -1))))

    def equations(self, solvents: DescriptorTable) -> list[Equation]:
        starts = range(0, len(solvents.forms), BATCH)
        batches = (solvents.take(np.arange(start, min(start + BATCH, len(solvents.forms)))) for start in starts)
        return [equation for batch in batches for equation in self._equations(batch)]

    def probe(self) -> np.ndarray:
        """Return log K of the typical solutes, and its variance, in each of them taken as a solvent."""
        equations = self.equations(typical_compounds())
        return np.array([[each.log_k(TYPICAL_DESCRIPTORS), each.variance(TYPICAL_DESCRIPTORS)] for each in equations])

    def _equations(self, solvents: DescriptorTable) -> list[Equation]:
        forms, estimates = solvents.forms, solvents.estimates
        # A liquid with no McGowan volume gets NaN throughout, which the predictor takes for no equation.
        liquids, own = liquids_of(forms, estimates.values, self.group_weights), pd.Index(self.forms).get_indexer(forms)
        parameters, covariance = self.process.predict(liquids, own)
        unmeasured = own < 0
        covariance += self._from_descriptors(liquids, estimates.covariance) * unmeasured[:, None, None]

        new = np.array([not _elements(form) <= self.elements for form in forms])
        levels = np.digitize(self.typical_errors(covariance), LEVEL_LIMITS)
        outside = np.maximum(aggregate_level(estimates.levels), Level.OUT_OF_DOMAIN * is_always_outside(forms))
        levels = np.where(new, Level.UNSEEN_ATOM, np.maximum(levels, outside * unmeasured))
        equations = estimated_equations(parameters, covariance, levels, self.scatter)
        return [
            replace(equation, rmse=float(np.hypot(self.scatter, NEW_ELEMENT_ERROR * is_new)))
            for equation, is_new in zip(equations, new, strict=True)
        ]

    def _from_descriptors(self, liquids: Liquids, covariance: np.ndarray) -> np.ndarray:
        """What the errors of the liquids' own descriptors add, by slopes across ± one standard error."""
        variances, axes = np.linalg.eigh(np.nan_to_num(covariance))
        total = np.zeros_like(covariance)
        for step in (axes * np.sqrt(variances.clip(0))[:, None, :]).transpose(2, 0, 1):
            above, below = (
                self.process.mean(Liquids(liquids.descriptors + sign * step, liquids.groups)) for sign in (1, -1)
            )
            total += np.einsum("ni,nj->nij", above - below, above - below) / 4
        return total


@dataclass(frozen=True)
class OnRecord:
    descriptors: np.ndarray
    equation: Equation
    solutes: int
    """How many of its measured solutes the equation rests on."""


@dataclass(frozen=True)
class FittedSolvents:
    model: SolventModel
    on_record: dict[str, OnRecord]

    def probe(self) -> np.ndarray:
        return self.model.probe()

    def equations(
        self,
        solvents: DescriptorTable,
        calibrated: Sequence[Equation | None],
        otherwise: Callable[[DescriptorTable], list[Equation]],
    ) -> list[Equation]:
        """Return each liquid's calibrated or stored equation. `otherwise` is called only if some have neither."""
        found: dict[int, Equation] = {}
        for row, (form, known) in enumerate(zip(solvents.forms, calibrated, strict=True)):
            stored = self.on_record.get(form)
            if known:
                found[row] = self.refined(form, known)
            elif stored and (stored.solutes or np.allclose(stored.descriptors, solvents.estimates.values[row])):
                found[row] = stored.equation
        if rest := [row for row in range(len(calibrated)) if row not in found]:
            found |= zip(rest, otherwise(solvents.take(rest)), strict=True)
        return [found[row] for row in range(len(calibrated))]

    def refined(self, form: str, calibrated: Equation) -> Equation:
        """The calibration, or where that leaves the equation loose, the process's estimate given its measurements."""
        stored = self.on_record.get(form)
        if stored is None or not stored.solutes:
            return calibrated
        shares = stored.solutes, PRIOR_SOLUTES
        rmse = float(np.sqrt(np.average(np.square([calibrated.rmse, self.model.scatter]), weights=shares)))
        error = self.model.typical_errors(calibrated.covariance[1:, 1:])
        if error * max(self.model.scatter, calibrated.rmse) < WELL_CALIBRATED * calibrated.rmse:
            return replace(calibrated, rmse=max(rmse, calibrated.rmse))
        return replace(stored.equation, origin=Origin.CALIBRATED, n=calibrated.n, rmse=max(rmse, calibrated.rmse))


def liquids_of(forms: Sequence[str], descriptors: np.ndarray, group_weights: Mapping[str, float]) -> Liquids:
    features = featurise(forms)
    return Liquids(descriptors, np.column_stack([features[name] * weight for name, weight in group_weights.items()]))


def fit_solvents(ratios: pd.DataFrame, solvents: DescriptorTable, prior: Prior | None = None) -> SolventModel:
    """From rows of solvent, value (against air) and the solute's descriptors, one for each solute in each solvent."""
    counts = ratios.solvent[ratios.solvent.isin(solvents.forms)].value_counts(sort=False)
    forms = sorted(counts.nlargest(MOST_SOLVENTS).index)
    if not forms:
        raise TooFewRows("No liquid has a measured log K.")
    liquids = liquids_of(forms, solvents.estimates.values[pd.Index(solvents.forms).get_indexer(forms)], GROUP_WEIGHTS)
    factors, values = design_matrix(ratios[list(DESCRIPTORS)].to_numpy())[:, 1:], ratios.value.to_numpy()
    members = ratios.groupby("solvent").indices

    def conditioned(believed: np.ndarray) -> SolventProcess:
        chosen = [members[form][believed[members[form]]] for form in forms]
        roots, targets = zip(*(reduce_measurements(factors[rows], values[rows]) for rows in chosen), strict=True)
        return SolventProcess(prior or Prior(), liquids, np.array(roots), np.array(targets))

    parameters = conditioned(np.ones(len(values), bool)).predict(liquids, np.arange(len(forms)))[0]
    misses = values - np.vecdot(factors, parameters[pd.Index(forms).get_indexer(ratios.solvent)])
    elements = frozenset().union(*map(_elements, forms))
    process = conditioned(np.abs(misses) <= OUTLIER_RESIDUAL)
    return SolventModel(process, tuple(forms), elements, factors.T @ factors / len(factors))


def training_data(rows: Rows, upstream: Mapping[str, Any]) -> tuple[pd.DataFrame, DescriptorTable]:
    """The arguments of `fit_solvents`."""
    ratios = through_cycle(rows["ratios"], water_equation(upstream[SYSTEMS.name].systems))
    ratios = ratios[ratios.pooled].groupby(["solvent", "form"], as_index=False)[["value", *DESCRIPTORS]].mean()

    sets = rows["solvents"]
    stored: StoredEstimates = upstream[ESTIMATES.name]
    forms = sets.index.tolist()
    estimates, measured = with_volumes(stored.estimate(forms), forms), sets.notna().to_numpy(copy=True)
    measured[:, DESCRIPTORS.index("V")] = True
    values = np.where(sets.notna(), sets, estimates.values)
    covariance = estimates.covariance * (~measured[:, :, None] & ~measured[:, None, :])
    levels = estimates.levels * ~measured
    solvents = DescriptorTable(forms, Estimates(values, covariance, levels), measured)
    return ratios, solvents.take(np.flatnonzero(np.isfinite(values).all(axis=1)))


def _elements(form: str) -> set[int]:
    return {atom.GetAtomicNum() for atom in Chem.MolFromSmiles(form).GetAtoms()}


def _rows(records: Records) -> Rows:
    ratios, forms = calibration_rows(records), sorted(set(records.phases.form) - {"", WATER})
    ratios = ratios[ratios.pooled & (ratios.solvent != WATER)].drop(columns=["id", "solute_id"])
    sets = records.descriptors[records.descriptors.form.isin(forms)]
    return {"ratios": ratios, "solvents": sets.groupby("form")[list(DESCRIPTORS)].mean().reindex(forms)}


def _fit(rows: Rows, upstream: Mapping[str, Any]) -> FitResult[FittedSolvents]:
    ratios, solvents = training_data(rows, upstream)
    model = fit_solvents(ratios, solvents)
    counts, on_record = ratios.solvent[ratios.solvent.isin(model.forms)].value_counts(), {}
    for form, values, equation in zip(
        solvents.forms, solvents.estimates.values, model.equations(solvents), strict=True
    ):
        if count := int(counts.get(form, 0)):
            note = (
                f"The solvent's equation combines what is measured in it ({count} solutes) with that of like solvents."
            )
            equation = replace(equation, notes=(note.replace("(1 solutes)", "(1 solute)"),))
        on_record[form] = OnRecord(values, equation, count)

    rows_of = pd.Index(model.forms).get_indexer(ratios.solvent)
    factors = design_matrix(ratios[list(DESCRIPTORS)].to_numpy())[:, 1:]
    misses = (np.vecdot(factors, model.process.left_out()[0][rows_of]) - ratios.value)[rows_of >= 0]
    figures = {"n": len(model.forms), "n_ratios": len(misses), "left_out_rmse": float(np.sqrt(np.mean(misses**2)))}
    return FitResult(FittedSolvents(model, on_record), figures)


def _is_of_the_same_many_solvents(live: Figures, new: Figures) -> bool:
    """A new solvent that is unlike the others raises the leave-one-out RMSE, and is no fault."""
    return live["n_ratios"] == new["n_ratios"] and live["n"] == new["n"] >= STEADY_SOLVENTS


SOLVENTS = Recipe(
    "best/solvents",
    FittedSolvents,
    _rows,
    _fit,
    {"revision": 3},
    upstream=(SYSTEMS.name, ESTIMATES.name),
    sieve=UNDISPUTED,
    guards=(Guard("left_out_rmse", CLEARLY_WORSE, _is_of_the_same_many_solvents), Guard("left_out_rmse", FAR_WORSE)),
)

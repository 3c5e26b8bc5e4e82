"""Predicts as the paper does: its decision tree (section 4), levels and errors (section 2.2.6)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from curation.domain.abraham import DESCRIPTORS
from predictions.methods.brown2022 import names
from predictions.methods.method import Contribution, DescriptorTable
from predictions.science.brown2022.counts import FragmentCounts
from predictions.science.brown2022.fragments import find
from predictions.science.brown2022.model import ZERO_WITHOUT_FRAGMENTS, FragmentModel, estimate
from predictions.science.brown2022.splits import TrainValidationSplit
from predictions.science.estimates import Estimates, aggregate_level
from predictions.science.lfer.correlations import PARAMETERS, PUBLISHED, Correlations, estimated_equations
from predictions.science.lfer.cycles import Leg, net_coefficients
from predictions.science.lfer.equations import Equation, Origin, design_matrix
from predictions.science.neighbours import Neighbour, nearest
from predictions.snapshots.snapshot import Snapshot

BY_FRAGMENTS = (
    "The solvent's equation is from the system-parameter models, whose level is lower than the correlations'."
)


def overall_level(levels: np.ndarray, quantities: Sequence[str], read: Iterable[bool] | None = None) -> np.ndarray:
    """The aggregate of (n, k) levels, over those of the k `quantities` that are `read`. V is exact, and has none."""
    columns = np.array([name != "V" for name in quantities]) & (True if read is None else np.array(read))
    if not columns.any():
        return np.zeros(len(levels), dtype=np.int8)
    zero_is_known = np.array([name in ZERO_WITHOUT_FRAGMENTS for name in quantities])
    return aggregate_level(levels[:, columns], zero_is_known[columns])


def _spread(equation: Equation) -> np.ndarray:
    """The covariance that counts. Only the scatter about the correlations, which the paper leaves out, keeps its
    cross terms: without them, errors in v, l and c that cancel would double the interval."""
    return equation.covariance if equation.origin is Origin.ESTIMATED else np.diag(np.diag(equation.covariance))


class Brown2022:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @staticmethod
    def is_in(snapshot: Snapshot) -> bool:
        return all(name in snapshot for name in names.DESCRIPTOR_MODELS.values())

    @cached_property
    def correlations(self) -> Correlations:
        """The published ones stand in until enough solvents are calibrated."""
        if names.CORRELATIONS not in self._snapshot:
            return PUBLISHED
        return self._snapshot.model(names.CORRELATIONS, Correlations)

    def descriptors(self, forms: Sequence[str], unseen: bool = True) -> Estimates:
        return estimate(self._models(names.DESCRIPTOR_MODELS.values()), forms)

    def parameters(self, forms: Sequence[str]) -> Estimates:
        """s, a, b, v, l and c straight from the solvents' structures."""
        return estimate(self._models(names.PARAMETER_MODELS.values()), forms)

    def solvents(self, solvents: DescriptorTable, calibrated: Sequence[Equation | None]) -> list[Equation]:
        """Calibrated first; then the correlations on measured descriptors; then the route with the lower level."""
        equations = [known or other for known, other in zip(calibrated, self.by_correlations(solvents), strict=True)]
        is_open = ~solvents.measured.all(axis=1) & np.isfinite(solvents.estimates.values).all(axis=1)
        rows = [row for row in np.flatnonzero(is_open).tolist() if calibrated[row] is None and equations[row].level > 0]
        if rows and all(name in self._snapshot for name in names.PARAMETER_MODELS.values()):
            for row, rival in zip(rows, self.by_fragments([solvents.forms[row] for row in rows]), strict=True):
                if rival.level < equations[row].level:
                    equations[row] = replace(rival, notes=(BY_FRAGMENTS,))
        return equations

    def by_correlations(self, solvents: DescriptorTable) -> list[Equation]:
        values, correlations = solvents.estimates.values, self.correlations
        # The scatter about the correlations already holds the errors of measured descriptors.
        variances = solvents.estimates.errors**2 * ~solvents.measured
        scatter = correlations.covariance(values)
        carried = correlations.covariance(values, variances[:, :, None] * np.eye(len(DESCRIPTORS))) - scatter
        covariance = scatter + carried * np.eye(len(PARAMETERS))
        # The quadratic mean of two levels, rounded up, is the higher of them.
        levels = np.maximum(
            overall_level(solvents.estimates.levels, DESCRIPTORS), correlations.levels(values, solvents.forms)
        )
        return estimated_equations(correlations.parameters(values), covariance, levels, correlations.rmse)

    def by_fragments(self, forms: Sequence[str]) -> list[Equation]:
        """These models learn mostly from the correlations' values, so they inherit their scatter too."""
        found = self.parameters(forms)
        free = found.values != 0
        covariance = found.covariance + self.correlations.scatter * free[:, :, None] * free[:, None, :]
        levels = overall_level(found.levels, PARAMETERS)
        return estimated_equations(found.values, covariance, levels, self.correlations.rmse)

    def log_k(self, legs: Sequence[Leg], solutes: DescriptorTable) -> Estimates:
        """Errors add with no covariance. An equation's own RMSE is the floor of what measured descriptors bring."""
        equations, net = [leg.system.equation for leg in legs], net_coefficients(legs)
        factors, shares = design_matrix(solutes.estimates.values), (solutes.estimates.errors * net[:-1]) ** 2
        variance = (
            (shares * ~solutes.measured).sum(axis=1)
            + np.maximum((shares * solutes.measured).sum(axis=1), sum(each.rmse**2 for each in equations))
            + sum(((factors @ _spread(each)) * factors).sum(axis=1) for each in equations)
        )
        levels = np.maximum(
            overall_level(solutes.estimates.levels, DESCRIPTORS, net[:-1] != 0),
            max((each.level for each in equations), default=0),
        )
        return Estimates((factors @ net)[:, None], variance[:, None, None], levels[:, None].astype(np.int8))

    def neighbours(self, forms: Sequence[str], count: int) -> list[list[Neighbour]]:
        """None from the starter snapshot, which holds no training structures."""
        if names.SIDES not in self._snapshot:
            return [[] for _ in forms]
        table = self._snapshot.model(names.FRAGMENTS, FragmentCounts)
        held_out = self._snapshot.model(names.SIDES, TrainValidationSplit).held_out
        trained = np.flatnonzero(~held_out & np.isin(table.forms, self._snapshot.records.descriptors.form.tolist()))
        similarities = (row[trained] for row in table.similarities(forms))
        return nearest(similarities, [table.forms[row] for row in trained], count)

    def explain(self, form: str) -> dict[str, list[Contribution]]:
        """For the descriptors, and for s, a, b, v, l and c as the fragment models give them for a solvent."""
        fitted = [name for name in names.ESTIMATING if name in self._snapshot and name != names.CORRELATIONS]
        matches = list(find([form]))
        return {
            model.quantity: [
                Contribution(share.smarts, share.count, share.amount, share.atoms)
                for share in model.shares(form, matches)
            ]
            for model in self._models(fitted)
        }

    def _models(self, wanted: Iterable[str]) -> list[FragmentModel]:
        return [self._snapshot.model(name, FragmentModel) for name in wanted]

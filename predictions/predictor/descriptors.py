"""Descriptors for compounds: measured where a record has them, and estimated where not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curation.chemistry.ionisation import ionisable_groups
from curation.chemistry.mcgowan import mcgowan_volume
from curation.domain.abraham import DESCRIPTORS
from curation.domain.records import Records
from predictions.methods.evidence.reconciling import Support
from predictions.methods.method import DescriptorTable, Method
from predictions.predictor.estimates import CompoundEstimates
from predictions.predictor.ions import Ions
from predictions.predictor.predicted import CALCULATED, MEASURED, Predictions
from predictions.predictor.solutes import Compound
from predictions.science.estimates import Estimates
from predictions.science.gp.descriptors.zeros import NEVER_NEGATIVE
from predictions.science.lfer.equations import MODELLED

MEASURED_ERRORS = np.array([0.05, 0.05, 0.05, 0.05, 0.0, 0.2])
"""Standard errors of measured E, S, A, B, V and L (Brown 2022, section 2.2.6)."""

V = DESCRIPTORS.index("V")
_MODELLED = np.array([DESCRIPTORS.index(name) for name in MODELLED])


@dataclass(frozen=True)
class DescribedSolutes:
    """Compounds with their descriptors, ready for any number of questions."""

    compounds: Sequence[Compound]
    described: DescriptorTable
    set_ids: dict[int, tuple[int, ...]]
    """The descriptor sets that were used, by row."""
    estimate: bool
    """Whether the models alone were asked."""
    stood_in_for: np.ndarray
    """The rows whose descriptors are those of a record that may be a diastereomer."""
    estimates: CompoundEstimates
    ions: Ions
    positions: np.ndarray
    """Where each row is among the compounds of `estimates`, which all that is taken from one batch shares."""

    def __len__(self) -> int:
        return len(self.compounds)

    def take(self, rows: np.ndarray) -> "DescribedSolutes":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        set_ids = {new: self.set_ids[old] for new, old in enumerate(rows.tolist()) if old in self.set_ids}
        return DescribedSolutes(
            [self.compounds[row] for row in rows],
            self.described.take(rows),
            set_ids,
            self.estimate,
            np.flatnonzero(np.isin(rows, self.stood_in_for)),
            self.estimates,
            self.ions,
            self.positions[rows],
        )

    def descriptor(self, name: str) -> Predictions:
        """The published or else the estimated descriptor: what an equation is applied to."""
        column = DESCRIPTORS.index(name)
        answers, measured = Predictions.of(self.described.estimates, column=column), self.described.measured[:, column]
        answers.bases[measured] = CALCULATED if column == V else MEASURED
        answers.bases[np.intersect1d(np.flatnonzero(measured), self.stood_in_for)] = CALCULATED
        for row, sets in self.set_ids.items() if column != V else ():
            if measured[row]:
                answers.supports[row] = tuple(Support(key, name, 1 / len(sets)) for key in sets)
            if answers.bases[row] == MEASURED:
                answers.reported[row] = float(answers.values[row])
        answers.refusals.update(self.refusals)
        return replace(answers, possible=(0.0, np.inf)) if name in NEVER_NEGATIVE else answers

    @cached_property
    def refusals(self) -> dict[int, str]:
        reason = "McGowan's volume is not published for an element of this compound, so it has no descriptors."
        return dict.fromkeys(np.flatnonzero(np.isnan(self.described.estimates.values).any(axis=1)).tolist(), reason)

    @cached_property
    def on_record(self) -> list[int]:
        """The rows for which measurements are to be looked up."""
        return [] if self.estimate else [row for row, compound in enumerate(self.compounds) if compound.tiers]

    @cached_property
    def ionisation_notes(self) -> list[str]:
        kinds = [{group.is_acid for group in ionisable_groups(compound.form)} for compound in self.compounds]
        names = [" and ".join(name for acid, name in ((1, "an acid"), (0, "a base")) if acid in kind) for kind in kinds]
        return [f"This is {name}; the value is for its neutral form." if name else "" for name in names]


class PreferredDescriptors:
    """The preferred descriptor sets of a snapshot."""

    def __init__(self, records: Records) -> None:
        sets = records.descriptors
        self._values = sets[list(DESCRIPTORS)].to_numpy()
        self._ids = sets.id.tolist()
        self._row_of_solute = {solute: row for row, solute in enumerate(sets.solute_id.tolist())}

    def describe(self, compounds: Sequence[Compound], method: Method, estimates: CompoundEstimates) -> DescribedSolutes:
        estimate = estimates.are_of_models_alone
        count, forms = len(compounds), [compound.form for compound in compounds]
        values, spread = np.full((count, len(DESCRIPTORS)), np.nan), np.zeros((count, len(DESCRIPTORS)))
        set_ids = {}
        for row, compound in enumerate(() if estimate else compounds):
            if found := self._rows_for(compound):
                set_ids[row] = tuple(self._ids[each] for each in found)
                if len(found) == 1:
                    values[row] = self._values[found[0]]
                else:
                    pooled = np.ma.masked_invalid(self._values[found])
                    values[row], spread[row] = pooled.mean(axis=0).filled(np.nan), pooled.var(axis=0).filled(0)

        lacking = np.flatnonzero(np.isnan(values[:, V]))
        values[lacking, V] = mcgowan_volume([forms[row] for row in lacking])
        measured = ~np.isnan(values)
        covariance = np.zeros((count, len(DESCRIPTORS), len(DESCRIPTORS)))
        levels = np.zeros(values.shape, np.int8)
        if len(rows := np.flatnonzero(~measured[:, _MODELLED].all(axis=1))):
            modelled, cells = estimates.descriptors_by(method, rows), np.ix_(rows, _MODELLED)
            gaps = ~measured[cells]
            values[cells] = np.where(gaps, modelled.values, values[cells])
            levels[cells] = modelled.levels * gaps
            covariance[np.ix_(rows, _MODELLED, _MODELLED)] = modelled.covariance * gaps[:, :, None] * gaps[:, None, :]
        np.einsum("nii->ni", covariance)[...] += (MEASURED_ERRORS**2 + spread) * measured
        return DescribedSolutes(
            compounds,
            DescriptorTable(forms, Estimates(values, covariance, levels), measured),
            set_ids,
            estimate,
            np.array([row for row in set_ids if not self._has_own_set(compounds[row])], dtype=int),
            estimates,
            Ions(estimates),
            np.arange(count),
        )

    def _has_own_set(self, compound: Compound) -> bool:
        return any(solute in self._row_of_solute for tier in compound.tiers for solute in tier)

    def _rows_for(self, compound: Compound) -> list[int]:
        for solutes in (*compound.tiers, compound.stand_ins):
            if rows := [self._row_of_solute[solute] for solute in solutes if solute in self._row_of_solute]:
                return rows
        return []

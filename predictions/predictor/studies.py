"""Answers a study: a measurement where there is one, and otherwise its model, inside its subset alone."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rdkit import Chem

from curation.chemistry.structures import Structure, StructureError, standardise_ion
from curation.domain.records import Records
from predictions.methods.studies.model import StudyModel
from predictions.methods.studies.plans import Listing, Plan, listings
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.measured import ASSUMED_LOG_K_ERROR, MeasuredValues
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.quantities import PropertyQuantity, Quantity
from predictions.predictor.solutes import Compound
from predictions.qspr.features import FeaturesUnavailable
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot


def study_quantities(records: Records) -> dict[str, Quantity]:
    return {
        key: (PropertyStudy if listing.plan.target.property else LiquidStudy)(listing, listing.plan, records)
        for key, listing in listings(records).items()
        if listing.plan and not listing.plan.target.why_withdrawn(records)
    }


def why_withdrawn(records: Records, key: str) -> str:
    """Say why a study that is switched on cannot be asked, or nothing if the key is not of such a study."""
    listing = listings(records).get(key)
    return listing.plan.target.why_withdrawn(records) if listing and listing.plan else ""


class _Study(Quantity):
    def __init__(self, listing: Listing, plan: Plan, records: Records) -> None:
        self.name, self.model_name = listing.title, listing.model_name
        self.unit = plan.target.endpoint(records).unit if plan.target.property else ""
        self._target, self._records = plan.target, records
        self.is_of_ionic_liquids = bool(plan.target.anion)

    @property
    def temperature(self) -> float:
        return self._target.kelvin(self._records)

    def has_model(self, snapshot: Snapshot) -> bool:
        return self.model_name in snapshot

    def load(self, snapshot: Snapshot) -> StudyModel:
        try:
            model = snapshot.model(self.model_name, StudyModel)
        except FeaturesUnavailable as error:
            raise SnapshotError(str(error)) from error
        if model.plan.target != self._target:
            raise SnapshotError(f"“{self.name}” now models another quantity, and has not yet been fitted to it.")
        return model

    def estimated(self, snapshot: Snapshot, solutes: DescribedSolutes) -> Predictions:
        answers = super().estimated(snapshot, solutes)
        for member in self.load(snapshot).members if len(answers.refusals) < len(solutes) else ():
            subset = member.plan.subset
            for row in np.flatnonzero(~subset.admits(solutes.described.forms)).tolist():
                answers.refuse(row, f"The study {member.key} covers only {subset.scope}.")
        return answers


class PropertyStudy(_Study, PropertyQuantity):
    def __init__(self, listing: Listing, plan: Plan, records: Records) -> None:
        super().__init__(listing, plan, records)
        self.endpoint = plan.target.endpoint(records)
        self.is_in_water = self.endpoint.spec.is_solubility_in_water

    def without_measurements(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions:
        return self.estimated(predictor.snapshot, solutes)


class LiquidStudy(_Study):
    """One solute's log K across liquids. What it is asked about is the liquid."""

    def find_all(self, predictor: Predictor, texts: Sequence[str]) -> list[Compound | StructureError]:
        if not self._target.anion:
            return super().find_all(predictor, texts)
        phases = predictor.phases.find_all(texts)
        return [self._ionic_liquid(predictor, *each) for each in zip(texts, phases, strict=True)]

    def answer(self, predictor: Predictor, solutes: DescribedSolutes) -> Predictions:
        anion, forms = self._target.anion, solutes.described.forms
        answers = self.estimated(predictor.snapshot, solutes)
        for row, compound in enumerate(solutes.compounds):
            if anion and not forms[row].endswith(f".{anion}"):
                answers.refuse(row, f"This study is of the ionic liquids of {anion}. Give one, or its cation.")
            elif compound.structure.is_salt:
                answers.refuse(row, "This study is of organic liquids, and this is a salt.")
            elif not solutes.estimate and (found := self._measured.of([[self._liquids.get(forms[row], -1)]])):
                answers.prefer(row, found)
        self.remark_temperature(answers)
        return answers

    def _ionic_liquid(
        self, predictor: Predictor, text: str, phase: Phase | PredictionError
    ) -> Compound | StructureError:
        """By its name on record, by its two ions, or by its cation alone."""
        anion, ions, name = self._target.anion, text.split("."), ""
        if isinstance(phase, Phase) and phase.kind == "ionic liquid":
            ions, name = list(predictor.records.phases.loc[phase.record_id, ["cation", "anion"]]), phase.name
        try:
            cation, *others = {standardise_ion(ion) for ion in ions} - {anion}
        except ValueError:
            cation, others = "", []
        if not cation or others or Chem.GetFormalCharge(Chem.MolFromSmiles(cation)) < 0:
            return StructureError(f"This study is of the ionic liquids of {anion}. Give one, or its cation's SMILES.")
        form = f"{cation}.{anion}"
        return Compound(Structure(form, "", form), name=name)

    @cached_property
    def _liquids(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self._target.rows(self._records).form.unique())}

    @cached_property
    def _measured(self) -> MeasuredValues:
        rows = self._target.rows(self._records)
        return MeasuredValues(rows.assign(solute_id=rows.form.map(self._liquids)), ASSUMED_LOG_K_ERROR)

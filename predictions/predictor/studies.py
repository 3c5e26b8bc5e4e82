"""Answers a study: a measurement where there is one, and otherwise its model, inside its subset alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rdkit import Chem

from curation.chemistry.structures import Structure, StructureError, standardise_ion
from curation.domain.records import Records
from predictions.methods.evidence.observables import ASSUMED_LOG_K_ERROR, Accuracies, Accuracy, Observable
from predictions.predictor.descriptors import DescribedSolutes
from predictions.predictor.measured import MeasuredValues
from predictions.predictor.phases import Phase
from predictions.predictor.predicted import DISAGREEMENT, PredictionError, Predictions
from predictions.predictor.predictor import Predictor
from predictions.predictor.quantities import PropertyQuantity, Quantity
from predictions.predictor.served import ServedModel
from predictions.predictor.solutes import Compound, Subject
from predictions.science.estimates import Z95
from predictions.science.features.sets import FeaturesUnavailable
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot
from predictions.studies.definition.specification import frozen_studies
from predictions.studies.definition.subsets import Target
from predictions.studies.fitted.estimator import StudyModel


def study_quantities(records: Records) -> dict[str, Quantity]:
    return {
        key: (PropertyStudy if model.target.property else LiquidStudy)(model, records)
        for key, study in frozen_studies(records).items()
        if study.plan and not study.plan.target.why_withdrawn(records)
        for model in [ServedStudy(study.model_name, study.title, study.plan.target)]
    }


def why_withdrawn(records: Records, key: str) -> str:
    """Say why a study that is switched on cannot be asked, or nothing if the key is not of such a study."""
    listing = frozen_studies(records).get(key)
    return listing.plan.target.why_withdrawn(records) if listing and listing.plan else ""


@dataclass(frozen=True)
class ServedStudy(ServedModel):
    target: Target

    def load(self, snapshot: Snapshot) -> StudyModel:
        try:
            model = snapshot.model(self.name, StudyModel)
        except FeaturesUnavailable as error:
            raise SnapshotError(str(error)) from error
        if model.plan.target != self.target:
            raise SnapshotError(f"“{self.title}” now models another quantity, and has not yet been fitted to it.")
        return model

    def estimated(self, snapshot: Snapshot, solutes: DescribedSolutes) -> Predictions:
        answers = super().estimated(snapshot, solutes)
        for member in self.load(snapshot).members if len(answers.refusals) < len(solutes) else ():
            subset = member.plan.subset
            for row in np.flatnonzero(~subset.admits(solutes.described.forms)).tolist():
                answers.refuse(row, f"The study {member.key} covers only {subset.scope}.")
        return answers


class PropertyStudy(PropertyQuantity):
    """A study of a property. Unlike the property itself, it never falls back on log K."""

    def __init__(self, model: ServedStudy, records: Records) -> None:
        super().__init__(model.target.endpoint(records), model)

    def has_model(self, snapshot: Snapshot) -> bool:
        return self.model.name in snapshot

    def values(self, predictor: Predictor, solutes: DescribedSolutes, kelvin: float) -> Predictions:
        answers = self.model.estimated(predictor.snapshot, solutes)
        for row in solutes.on_record:
            if found := self._measured.of(solutes.compounds[row].tiers):
                far = Z95 * math.hypot(found.error, answers.errors[row])
                answers.prefer(row, found, DISAGREEMENT if self.endpoint.is_logarithm else far)
        return answers

    @cached_property
    def _measured(self) -> MeasuredValues:
        return MeasuredValues(self.endpoint.rows, Accuracies(self.endpoint.records).of(Observable.of(self.endpoint)[0]))


class LiquidStudy(Quantity):
    """One solute's log K across liquids. What it is asked about is the liquid."""

    def __init__(self, model: ServedStudy, records: Records) -> None:
        super().__init__(model, unit="")
        self._target, self._records = model.target, records
        self.is_of_ionic_liquids = bool(model.target.anion)

    @property
    def temperature(self) -> float:
        return self._target.kelvin(self._records)

    def find_all(self, predictor: Predictor, texts: Sequence[Subject]) -> list[Compound | StructureError]:
        if not self._target.anion:
            return super().find_all(predictor, texts)
        liquids = [each if isinstance(each, str) else each.first for each in texts]
        phases = predictor.phases.find_all(liquids)
        return [self._ionic_liquid(predictor, *each) for each in zip(liquids, phases, strict=True)]

    def answer(self, predictor: Predictor, solutes: DescribedSolutes, kelvin: float | None = None) -> Predictions:
        anion, forms = self._target.anion, solutes.described.forms
        answers = self.model.estimated(predictor.snapshot, solutes)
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
        return MeasuredValues(rows.assign(solute_id=rows.form.map(self._liquids)), Accuracy(ASSUMED_LOG_K_ERROR))

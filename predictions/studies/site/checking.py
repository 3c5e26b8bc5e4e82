"""Checks a study as a curator saves it, so that a mistake is shown on the form and not by a failed fit."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from rdkit import Chem

from curation.chemistry.identifiers import identify
from curation.chemistry.structures import standardise_ion
from curation.domain.abraham import DESCRIPTORS
from curation.models import Property
from predictions.models import Study
from predictions.studies.definition.method import DefinitionError
from predictions.studies.definition.specification import FrozenStudy, StudySpec, read_frozen_study
from predictions.studies.definition.subsets import pattern
from predictions.studies.fitting.recipes import consensus_problem


def as_frozen(study: Study) -> FrozenStudy:
    """Return the study as a snapshot would hold it now."""
    return read_frozen_study(study.key, study.as_json())


def check_study(study: Study) -> None:
    """Standardise the study's solute and anion, and raise ValidationError if it could not be fitted as it is."""
    if study.key and Property.objects.filter(key=study.key).exists():
        raise ValidationError({"key": "A property has this key. Choose another."})
    study.solute = _read(study, "solute", _solute_form)
    study.anion = _read(study, "anion", _anion)
    for name in ("substructure", "local"):
        _read(study, name, pattern)
    if bool(study.property) == bool(study.solute):
        return  # The constraint says so.
    if (found := as_frozen(study)).plan is None:
        raise ValidationError(found.problem)
    if study.members:
        _check_members(study, found.plan)
    else:
        _check_method(study, found.plan)


def _read(study: Study, field: str, read: Callable[[str], Any]) -> Any:
    try:
        return getattr(study, field) and read(getattr(study, field))
    except ValueError as error:
        raise ValidationError({field: str(error)}) from None


def _check_members(study: Study, spec: StudySpec) -> None:
    others = Study.objects.exclude(key=study.key).select_related("property")
    known = {other.key: as_frozen(other) for other in others if other.enabled or not study.enabled}
    if problem := consensus_problem(spec, known):
        raise ValidationError({"members": problem})


def _check_method(study: Study, spec: StudySpec) -> None:
    known = {*DESCRIPTORS, *Property.objects.values_list("key", flat=True)}
    if unknown := [name for name in study.predicted if name not in known]:
        raise ValidationError({"predicted": f"There is no descriptor or property “{unknown[0]}”."})
    if study.property and study.property.key in study.predicted:
        raise ValidationError({"predicted": "The property's own model has seen the test set. Take it out."})
    if study.anion and study.predicted:
        raise ValidationError({"predicted": "The other models are for neutral compounds, not ionic liquids."})
    if "cation" in study.features and not study.anion:
        raise ValidationError({"features": "A cation's descriptors need a fixed solute and a fixed anion."})
    try:
        spec.method.validate()
    except DefinitionError as error:
        raise ValidationError({error.field or "__all__": str(error)}) from None


def _solute_form(text: str) -> str:
    structure = identify(text)
    if structure.is_salt:
        raise ValueError(f"A salt has no partition ratio of its own. Its neutral form is {structure.form}.")
    return structure.form


def _anion(text: str) -> str:
    ion = standardise_ion(text)
    if Chem.GetFormalCharge(Chem.MolFromSmiles(ion)) > 0:
        raise ValueError("This is a cation. Give the anion, which the liquids share.")
    return ion

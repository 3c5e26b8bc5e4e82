"""Recognises a row that was loaded before, although its record has been corrected since.

Without this, loading an unchanged file again would bring the wrong value back.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable
from functools import cached_property
from typing import Any

from curation.editing.change_sets import Kind
from curation.editing.queries import Version
from curation.importing.match.match_entities import citation_key
from curation.importing.match.plans import ImportPlan
from curation.models import DescriptorSet, Measurement, Reference, Solute, SystemParameters

Valued = DescriptorSet | Measurement | SystemParameters

_SUBJECTS: dict[type, tuple[str, ...]] = {
    DescriptorSet: (),
    Measurement: ("solvent_id", "against_id", "property_id"),
    SystemParameters: ("solvent_id", "against_id", "form", "is_enthalpy"),
}


def equal(first: Any, second: Any) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-9)
    return bool(first == second)


class FormerVersions:
    """The past versions of the records that cite a file's references, read for each reference when first needed.

    A version counts under every citation that its reference has had, and every identity that its solute has had.
    """

    def __init__(self, plan: ImportPlan) -> None:
        self._plan = plan
        self._read: dict[tuple[type, int], dict[Hashable, list[Version]]] = {}

    def once_said(self, new: Valued, columns: Collection[str]) -> int | None:
        """The id of a record that once had the subject, the reference and these columns of `new`."""
        solute = getattr(new, "solute", None)
        subject = (solute and solute.identities()[0], *(getattr(new, name) for name in _SUBJECTS[type(new)]))
        cited = self._references.get(citation_key(new.reference.doi or new.reference.citation), ())
        for reference in cited:
            for version in self._versions(type(new), reference).get(subject, ()):
                if all(equal(version[name], getattr(new, name)) for name in columns):
                    return version["id"]
        return None

    @cached_property
    def _references(self) -> dict[str, set[int]]:
        known = defaultdict(set)
        for key, *texts in Reference.history.values_list("id", "doi", "citation").order_by().distinct():
            for text in filter(None, texts):
                known[citation_key(text)].add(key)
        return known

    def _versions(self, model: type[Valued], reference: int) -> dict[Hashable, list[Version]]:
        if (model, reference) not in self._read:
            self._read[model, reference] = self._by_subject(model, reference)
        return self._read[model, reference]

    def _by_subject(self, model: type[Valued], reference: int) -> dict[Hashable, list[Version]]:
        citing = model.history.filter(reference=reference).values("id")
        entries = model.history.filter(id__in=self._plan.visible(model).filter(pk__in=citing).values("pk"))
        entries = entries.exclude(change_set__undone=True).exclude(change_set__kind=Kind.UNDO).order_by("history_id")
        columns = [column.attname for column in model._meta.concrete_fields]
        identities: dict[int, set[Hashable]] = defaultdict(set)
        if model is not SystemParameters:
            solutes = Solute.history.filter(id__in=entries.order_by().values("solute"))
            for key, *identity in solutes.values_list("id", "inchikey", "cas", "other_id"):
                identities[key].add(tuple(identity))
        found: dict[Hashable, list[Version]] = defaultdict(list)
        for version in entries.filter(reference=reference).values(*columns):
            for solute in identities.get(version.get("solute_id", 0), [None]):
                found[solute, *(version[name] for name in _SUBJECTS[model])].append(version)
        return found

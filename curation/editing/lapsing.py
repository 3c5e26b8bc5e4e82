"""A finding lapses once what it doubts has changed, so that nobody acts on a doubt about a former value."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from curation.domain.abraham import COEFFICIENTS
from curation.editing.change_sets import set_state
from curation.editing.queries import Version, among, version_at, versions_of
from curation.models import DescriptorSet, Finding, Measurement, Solute, Status, SystemParameters, Versioned

Kind = Finding.Kind

_RELATIONS: dict[type[Versioned], tuple[str, ...]] = {
    Solute: ("solute", "other_solute"),
    DescriptorSet: ("descriptor_sets",),
    Measurement: ("measurements",),
    SystemParameters: ("system",),
}
_DOUBTED: dict[type[Versioned], tuple[str, ...]] = {
    Solute: ("smiles", "inchikey", "form", "name", "cas", "other_id"),
    DescriptorSet: ("solute_id", *"ESABVL", "method", "pinned"),
    Measurement: (
        *("solute_id", "solvent_id", "against_id", "property_id"),
        *("value", "qualifier", "temperature", "ph", "site", "origin", "outlier", "confirmed"),
    ),
    SystemParameters: ("solvent_id", "against_id", *COEFFICIENTS, "rmse", "temperature", "pinned", "is_enthalpy"),
}
"""The columns that the checks read."""

_OF_VALUES = (
    *(Kind.VOLUME, Kind.ACIDITY, Kind.DESCRIPTORS),
    *(Kind.DISAGREEMENT, Kind.CYCLE, Kind.RESIDUAL, Kind.VALUE, Kind.DISPUTED),
)
_NARROWER: dict[tuple[type[Versioned], str], tuple[str, ...]] = {
    **{(Solute, kind): ("form",) for kind in _OF_VALUES},
    (Solute, Kind.CAS_DIGIT): ("cas",),
    (Solute, Kind.CAS_DATE): ("cas",),
    (Solute, Kind.DUPLICATE): ("inchikey", "form", "cas"),
    (DescriptorSet, Kind.VOLUME): ("solute_id", "V"),
    (DescriptorSet, Kind.ACIDITY): ("solute_id", "A"),
}
"""For the kinds of finding that rest on fewer."""


def lapse_outdated_findings(records: QuerySet) -> None:
    """Call this in the change set that has changed these records."""
    for chunk in among(Finding.objects.all(), "pk", outdated(_open_findings_of(records))):
        set_state(chunk, state=Finding.State.LAPSED)


def lapse_findings_of(records: QuerySet) -> None:
    """Call this in the change set that is about to delete these records."""
    set_state(_open_findings_of(records), state=Finding.State.LAPSED)


def outdated(findings: QuerySet[Finding]) -> set[int]:
    """The ids of the findings whose records are no longer as the checks read them.

    A remark on a whole source outlasts any one of its values.
    """
    findings = findings.exclude(kind=Kind.SOURCE).order_by()
    if not findings.exists():
        return set()
    return {
        key for model, relations in _RELATIONS.items() for name in relations for key in _changed(findings, model, name)
    }


def _open_findings_of(records: QuerySet) -> QuerySet[Finding]:
    linked = [
        Q(pk__in=Finding.objects.filter(**{f"{relation}__in": records}).values("pk"))
        for relation in _RELATIONS.get(records.model, ())
    ]
    findings = Finding.objects.filter(state=Finding.State.OPEN).exclude(kind=Kind.SOURCE)
    return findings.filter(Q(*linked, _connector=Q.OR)) if linked else findings.none()


def _changed(findings: QuerySet[Finding], model: type[Versioned], relation: str) -> Iterator[int]:
    links: list[tuple[int, str, datetime, Any]] = [
        link for link in findings.values_list("pk", "kind", "checked_at", relation) if link[-1]
    ]
    histories = versions_of(model, {record for *_, record in links}, ("status", *_DOUBTED[model]))
    for finding, kind, checked_at, record in links:
        if versions := histories[record]:
            columns = _NARROWER.get((model, kind), _DOUBTED[model])
            then = version_at(versions, checked_at) or versions[0]
            if _as_checked(then, columns) != _as_checked(versions[-1], columns):
                yield finding


def _as_checked(version: Version, columns: Collection[str]) -> list[Any]:
    return [version["status"] == Status.REJECTED, *(version[name] for name in columns)]

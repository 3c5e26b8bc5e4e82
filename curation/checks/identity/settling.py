"""Applies the rules of identity, each in a change set that can be undone; or reports what they would do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import Q

from curation.checks.identity.naming import better_names
from curation.checks.identity.settlement import Checks, Settlement
from curation.checks.identity.stereo import missing_stereo
from curation.checks.identity.twins import twins
from curation.checks.queue import FindingCandidate, Kind, SuggestedEdit
from curation.checks.verification.checking import checks_by_solute, verify_offline
from curation.chemistry.structures import standardise
from curation.editing.bulk import apply_edits, require_unchanged
from curation.editing.change_sets import change_set
from curation.editing.merging import merge_by_rule
from curation.models import ChangeSet, EditConflict, ImportBatch, Solute, StructureCheck, Verification

Rule = Callable[[Sequence[Solute], Sequence[Solute], Checks], Iterator[Settlement]]


def settle(batch: ImportBatch | None = None) -> None:
    """Verify and settle the approved solutes that the batch brought or numbered, or else all of them.

    The changes count as the batch's, so that undoing the import takes them back. A solute that someone edits meanwhile
    is left for the findings.
    """
    touched = Q(batch=batch) | Q(cas__in=batch.listings.values("cas")) if batch else Q()
    keys = set(Solute.objects.approved().filter(touched).values_list("pk", flat=True))
    verify_offline(keys)
    verify_offline(_edit(missing_stereo, "Took stereo from CAS numbers and names", keys, batch))
    kept = _merge(keys, batch)
    verify_offline(kept)
    verify_offline(_edit(better_names, "Named solutes", keys | kept, batch))


def unsettled(solutes: Sequence[Solute]) -> Iterator[FindingCandidate]:
    """Yield what `settle` would do to these solutes, which are all that are not rejected, as findings.

    A name is offered only where a published source gave the solute, or one that is called the same.
    """
    checks = checks_by_solute(StructureCheck.objects.current().order_by("pk"))
    for each in missing_stereo(solutes, solutes, checks):
        take = SuggestedEdit("Take the stereo", {"smiles": each.solute.smiles}, each.values, "Its identifiers")
        yield _candidate(each, Kind.FLAT, 15, take)
    for each in twins(solutes, solutes):
        assert each.into
        detail = f"{each.solute} duplicates {each.into}. {each.why}"
        values = (each.into.inchikey, each.solute.inchikey)
        yield FindingCandidate(Kind.DUPLICATE, 30, detail, values, each.solute.pk, each.into.pk, action="Merge them")
    published = set(ImportBatch.objects.exclude(source="").values_list("pk", flat=True))
    for each in better_names([solute for solute in solutes if solute.batch_id in published], solutes, checks):
        rename = SuggestedEdit(f"Call it {each.values['name']}", {"name": each.solute.name}, each.values)
        yield _candidate(each, Kind.NAME, 20 if "“" in each.why else 2, rename)


def _candidate(settlement: Settlement, kind: Kind, severity: float, edit: SuggestedEdit) -> FindingCandidate:
    values = (settlement.solute.smiles, settlement.solute.name, *settlement.values.values())
    return FindingCandidate(
        kind, severity, settlement.why, values, settlement.solute.pk, suggestions=(edit,), action=edit.label
    )


def _read(keys: set[int]) -> tuple[list[Solute], list[Solute]]:
    everyone = list(Solute.objects.approved().defer("entered").order_by("pk"))
    return [solute for solute in everyone if solute.pk in keys], everyone


def _edit(rule: Rule, title: str, keys: set[int], batch: ImportBatch | None) -> set[int]:
    """Apply a rule that edits solutes, and return their ids."""
    solutes, everyone = _read(keys)
    checks = checks_by_solute(StructureCheck.objects.current().order_by("pk"))
    taken, edits, reasons = {solute.identities()[0] for solute in everyone}, {}, {}
    for each in rule(solutes, everyone, checks):
        values = _columns(each)
        # A drawing that another record has under the same identifiers is left to the rule for twins.
        identity = (values.get("inchikey"), each.solute.cas, each.solute.other_id)
        if identity not in taken:
            taken |= {identity} if identity[0] else set()
            edits[each.solute], reasons[each.solute] = values, each.why
    try:
        with change_set(ChangeSet.Kind.EDIT, _titled(title, batch), user=None, batch=batch):
            require_unchanged(edits)
            apply_edits(edits, user=None, reason=title, reasons=reasons)
    except EditConflict:
        return set()
    return {solute.pk for solute in edits}


def _merge(keys: set[int], batch: ImportBatch | None) -> set[int]:
    """Merge each pair of twins in a change set of its own, and return the ids of those that stay."""
    kept = set()
    for each in list(twins(*_read(keys))):
        assert each.into
        with suppress(EditConflict, ValidationError):
            merge_by_rule(each.solute, into=each.into, values=_columns(each), reason=each.why, batch=batch)
            kept.add(each.into.pk)
    return kept


def _columns(settlement: Settlement) -> dict[str, str]:
    """Return the settlement's values, with the columns that follow from a new structure."""
    values = dict(settlement.values)
    if "entered" in values:
        structure = standardise(values["entered"])
        values |= {"smiles": structure.smiles, "inchikey": structure.inchikey, "verification": Verification.UNVERIFIED}
    return values


def _titled(title: str, batch: ImportBatch | None) -> str:
    return f"{title}, after import {batch.pk}: {batch}" if batch else title

"""Turns the sources' statements into stored checks, and the checks into each solute's status."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from rdkit import Chem

from curation.checks.verification.witnesses import PUBCHEM, By, Statement, offline_statements, pubchem_statements
from curation.chemistry import opsin
from curation.chemistry.comparison import compare
from curation.chemistry.names.spelling import has_locants
from curation.chemistry.structures import Structure, StructureError, standardise
from curation.editing.bulk import note_verification, update_records
from curation.editing.change_sets import Kind, change_set
from curation.editing.queries import among
from curation.models import Solute, StructureCheck, Verification

CHUNK = 2_000


def verify_offline(keys: Collection[int] | None = None) -> None:
    """Check the solutes with these ids, or else all, against the sources at hand, and set each one's status."""
    current, checks = Solute.objects.current().defer("entered", "synonyms"), StructureCheck.objects.current()

    def rows(every: QuerySet, column: str) -> list[Any]:
        return list(every) if keys is None else [row for chunk in among(every, column, keys) for row in chunk]

    if solutes := rows(current, "pk"):
        _replace(rows(checks.exclude(source=PUBCHEM), "solute"), _credible(_checks(offline_statements(solutes))))
        _set_statuses(solutes, rows(checks.all(), "solute"))


def verify_in_pubchem(solute: Solute) -> None:
    """Raises ServiceError, and then stores nothing: a busy service is not "not found"."""
    _replace(solute.checks.current().filter(source=PUBCHEM), _checks(pubchem_statements(solute)))
    _set_statuses([solute], solute.checks.current())


def status_of(checks: Sequence[StructureCheck]) -> Verification:
    """What the checks of one solute come to. A CAS match outranks a name, which only breaks a tie."""
    deciding = [check for check in checks if check.by == By.CAS] or checks
    if not deciding:
        return Verification.UNVERIFIED
    if not any(check.agrees for check in deciding):
        return Verification.MISMATCH
    if all(check.agrees for check in deciding):
        return Verification.CONFIRMED
    # A source that gives several structures is on both sides.
    in_favour, against = ({check.source for check in checks if check.agrees == side} for side in (True, False))
    return Verification.CONFIRMED if len(in_favour) > len(against) else Verification.AMBIGUOUS


def checks_by_solute(checks: Iterable[StructureCheck]) -> dict[int, list[StructureCheck]]:
    grouped = defaultdict(list)
    for check in checks:
        grouped[check.solute_id].append(check)
    return grouped


def mark_verified(solutes: Iterable[int], *, user: User, reason: str) -> int:
    """A curator vouches for these structures. That holds until the structure or an identifier is edited."""
    unmarked = Solute.objects.filter(pk__in=solutes).exclude(verification=Verification.MANUAL)
    with change_set(Kind.EDIT, "Marked structures as manually verified", user=user, reason=reason):
        return update_records(unmarked, user=user, reason=reason, verification=Verification.MANUAL)


def _checks(statements: Iterable[Statement]) -> list[StructureCheck]:
    @cache
    def read(smiles: str) -> Structure | None:
        try:
            return standardise(smiles)
        except StructureError:
            # The source's own drawing is at fault, as when it has Si–H as a radical.
            return None

    def found_by(statement: Statement) -> Structure | None:
        # Most statements agree, and spelling one canonically shows that in a fifth of the time.
        mol = None if statement.smiles == statement.solute.smiles else Chem.MolFromSmiles(statement.smiles)
        is_same = statement.smiles == statement.solute.smiles or (
            mol and Chem.MolToSmiles(mol) == statement.solute.smiles
        )
        return statement.solute.structure if is_same else read(statement.smiles)

    return [
        StructureCheck(
            solute_id=solute.pk,
            smiles=solute.smiles,
            source=statement.source,
            by=statement.by,
            query=statement.query,
            found=found.smiles,
            verdict=compare(solute.structure, found),
        )
        for statement in statements
        for solute in [statement.solute]
        if (found := found_by(statement))
    ]


def _credible(checks: list[StructureCheck]) -> list[StructureCheck]:
    """Drop OPSIN's lone dissent on a name without locants. It reads the alkaloid germine as germabenzene."""
    seconded = {(check.solute_id, check.found) for check in checks if check.source != opsin.NAME}
    return [
        check
        for check in checks
        if check.source != opsin.NAME
        or check.agrees
        or has_locants(check.query)
        or (check.solute_id, check.found) in seconded
    ]


def _identity(check: StructureCheck) -> tuple[object, ...]:
    return check.solute_id, check.smiles, check.source, check.by, check.query, check.found, str(check.verdict)


@transaction.atomic
def _replace(stored: Iterable[StructureCheck], checks: list[StructureCheck]) -> None:
    """A check that comes out as before keeps its date."""
    fresh = {_identity(check): check for check in checks}
    gone = [check.pk for check in stored if fresh.pop(_identity(check), None) is None]
    for start in range(0, len(gone), CHUNK):
        StructureCheck.objects.filter(pk__in=gone[start : start + CHUNK]).delete()
    present = set(Solute.objects.values_list("pk", flat=True)) if fresh else set()
    StructureCheck.objects.bulk_create((c for c in fresh.values() if c.solute_id in present), batch_size=CHUNK)


def _set_statuses(solutes: Sequence[Solute], checks: Iterable[StructureCheck]) -> None:
    grouped = checks_by_solute(checks)
    changing: dict[tuple[Verification, int], list[int]] = defaultdict(list)
    for solute in solutes:
        status = status_of(grouped.get(solute.pk, []))
        if solute.verification not in (status, Verification.MANUAL):
            changing[status, solute.version].append(solute.pk)
    reason = "Checked against independent sources"
    with change_set(Kind.CHECK, reason, user=None):
        for (status, version), keys in changing.items():
            # One that was edited meanwhile has another version, and waits for the next run.
            for unedited in among(Solute.objects.filter(version=version), "pk", keys):
                note_verification(unedited, status, reason)

"""Runs the checks that need no model, and asks a worker for a run of all."""

from collections.abc import Iterable, Iterator

from django.contrib.auth.models import User
from django.db import transaction

from curation.checks import descriptors, identifiers, measurements, ranges, sources, structures
from curation.checks.queue import FindingCandidate
from curation.checks.tables import Tables
from curation.jobs.waking import wake
from curation.models import CheckRun, Solute

_OF_SOLUTES = (
    structures.from_checks,
    structures.stale_keys,
    structures.foreign_keys,
    structures.respelled,
    identifiers.faulty_cas_numbers,
    identifiers.duplicates,
)
_OF_VALUES = (
    descriptors.wrong_volumes,
    descriptors.acidity_without_hydrogen,
    descriptors.disagreeing_sets,
    measurements.disagreeing_values,
    measurements.broken_cycles,
)


def candidates_without_models(tables: Tables) -> Iterator[FindingCandidate]:
    solutes = list(Solute.objects.current().defer("synonyms").order_by("pk"))
    for check in _OF_SOLUTES:
        yield from check(solutes)
    for value_check in _OF_VALUES:
        yield from value_check(tables)
    yield from ranges.impossible_values()
    yield from sources.source_notes()


@transaction.atomic
def request_checks(user: User, ask_pubchem: Iterable[Solute] = ()) -> CheckRun:
    """Queue a run. One that is still waiting will do, unless PubChem is to be asked."""
    solutes = list(ask_pubchem)
    run = None if solutes else CheckRun.objects.filter(state=CheckRun.State.QUEUED).first()
    run = run or CheckRun.objects.create(created_by=user)
    run.ask_pubchem.add(*solutes)
    wake(run)
    return run

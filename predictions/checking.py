"""A full check of the records, in the foreground or as a worker's job."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Count

from curation.chemistry.opsin import has_java
from curation.findings.doubts import update_queue
from curation.findings.runs import doubts_without_models
from curation.findings.tables import Tables
from curation.leases import JobError, Lease, run_next
from curation.models import CheckRun, Finding, Solute
from curation.services import ServiceError
from curation.verification.checking import verify_in_pubchem, verify_offline
from predictions.training.freezing import freeze


@dataclass(frozen=True)
class Summary:
    solutes: dict[str, int]
    """How many have each verification status."""
    open_findings: int
    new_findings: int

    def __str__(self) -> str:
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.solutes.items()) or "none on record"
        hint = "" if has_java() else " With Java installed, systematic names would be checked too."
        return (
            f"Structures: {statuses}. Findings: {self.open_findings:,} open, {self.new_findings:,} of them new.{hint}"
        )


def check_everything(report: Callable[[str, float], None] = lambda step, done: None) -> Summary:
    """Verify the structures offline, run every check, and bring the queue of findings up to date."""
    from predictions.findings import doubts_of_models  # Loads SciPy, which a worker that only looks for jobs can spare.

    report("Verifying structures", 0)
    verify_offline()
    report("Checking values", 0.4)
    tables = Tables.read()
    doubts = list(doubts_without_models(tables))
    report("Asking the models", 0.6)
    doubts += doubts_of_models(tables, freeze())
    new = update_queue(doubts)
    statuses = Solute.objects.current().values_list("verification").annotate(count=Count("pk")).order_by("-count")
    return Summary(dict(statuses), Finding.objects.filter(state=Finding.State.OPEN).count(), new)


def work_through() -> None:
    while run_next(CheckRun.objects.all(), _work):
        pass


def _work(lease: Lease[CheckRun]) -> None:
    solutes, problem = list(lease.job.ask_pubchem.order_by("pk")), ""
    for done, solute in enumerate(solutes):
        lease.report("Asking PubChem", done / len(solutes))
        try:
            verify_in_pubchem(solute)
        except ServiceError as error:
            problem = f"{error} It answered for {done:,} of {len(solutes):,} solutes."
            break
    CheckRun.objects.filter(pk=lease.job.pk).update(summary=str(check_everything(lease.report)))
    if problem:
        raise JobError(problem)

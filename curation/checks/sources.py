"""Remarks on a loaded source as a whole, each of them one finding however many rows it covers."""

from collections.abc import Iterator
from functools import partial

from django.db.models import Count

from curation.checks.queue import FindingCandidate, Kind
from curation.models import DescriptorSet, ImportBatch, Measurement

_LEFT_OUT = {
    "refused": "were refused",
    "skipped": "were skipped, as they are no records",
    "republished": "republish a value on record, which still counts once",
}


def source_notes() -> Iterator[FindingCandidate]:
    for batch in ImportBatch.objects.filter(imported_at__isnull=False, undone_at=None).order_by("pk"):
        note = partial(FindingCandidate, Kind.SOURCE, source=batch.source or batch.file_name)
        measurements = Measurement.objects.current().filter(batch=batch)
        as_loaded = Measurement.history.filter(batch=batch, history_type="+", outlier=True).values("id")
        if flagged := list(measurements.filter(outlier=True, pk__in=as_loaded).values_list("pk", flat=True)):
            detail = f"{batch} flags {len(flagged):,} of its values as outliers. Models and answers leave them out."
            yield note(3, detail, (batch.pk, "outliers"), measurements=tuple(flagged))

        alike = measurements.values("solute", "solvent", "against", "property", "temperature").annotate(n=Count("pk"))
        if repeats := sum(row["n"] - 1 for row in alike.filter(n__gt=1)):
            detail = f"{repeats:,} values of {batch} repeat the solute and quantity of another of its rows."
            yield note(2, detail, (batch.pk, "repeats"))

        # A paper has a year or a DOI. A row without a paper cites the database that it was compiled from.
        sets = DescriptorSet.objects.current().filter(batch=batch, reference__year=None, reference__doi="")
        if count := sets.count():
            detail = f"{count:,} descriptor sets of {batch} have no dated reference of their own."
            yield note(2, detail, (batch.pk, "references"))

        for outcome, meaning in _LEFT_OUT.items():
            if count := batch.counts.get(outcome):
                detail = f"{count:,} rows of {batch} {meaning}. Import {batch.pk} in admin gives the reasons."
                yield note(1, detail, (batch.pk, outcome))

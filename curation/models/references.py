from django.db import models

from curation.models.records import Record


class Reference(Record):
    """A publication that values are taken from."""

    citation = models.TextField()
    doi = models.CharField("DOI", max_length=200, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            models.UniqueConstraint(
                models.functions.Lower("doi"), name="reference_doi_unique", condition=~models.Q(doi="")
            ),
        ]

    def __str__(self) -> str:
        return self.citation

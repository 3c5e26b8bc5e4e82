import re
from collections.abc import Hashable
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower

from curation.models.records import APPROVED, Record


def normalise_doi(text: str) -> str | None:
    """The bare DOI of `10.1/x`, `doi:10.1/x` or its URL; None for any other text."""
    match = re.fullmatch(r"(?:doi:\s*|(https?://(?:dx\.)?doi\.org/))?(10\.\d{4,9}(?:/|%2F)\S+)", text.strip(), re.I)
    return match and (unquote(match[2]) if match[1] else match[2])


class Reference(Record):
    """A publication that values are taken from."""

    citation = models.TextField()
    doi = models.CharField("DOI", max_length=200, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            models.UniqueConstraint(
                Lower("doi"),
                name="reference_doi_unique",
                condition=APPROVED & ~models.Q(doi=""),
                violation_error_message="A reference with this DOI is already on record.",
            ),
        ]

    def __str__(self) -> str:
        return self.citation

    def identities(self) -> list[Hashable]:
        return [self.doi.lower()] if self.doi else []

    def clean(self) -> None:
        if self.doi:
            if not (doi := normalise_doi(self.doi)):
                raise ValidationError({"doi": "A DOI is written like 10.1007/s10953-022-01162-2."})
            self.doi = doi

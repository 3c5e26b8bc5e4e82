from django.db import models

from curation.models.jobs import Job


class ImportBatch(Job):
    """One load of a file or a published source, with the credit and terms that its rows carry."""

    source = models.CharField(max_length=50, blank=True, help_text="The key of a published source.")
    file_name = models.CharField(max_length=500, blank=True)
    checksum = models.CharField("SHA-256", max_length=64, blank=True)
    credit = models.TextField(blank=True)
    terms = models.TextField("terms of use", blank=True)

    class Meta:
        verbose_name_plural = "import batches"

    def __str__(self) -> str:
        return self.source or self.file_name

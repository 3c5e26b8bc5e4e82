from django.db import models

from curation.models.records import Record, Status


class Verification(models.TextChoices):
    UNVERIFIED = "unverified"
    CONFIRMED = "confirmed"
    MISMATCH = "mismatch"
    AMBIGUOUS = "ambiguous"
    MANUAL = "manually verified"


class Solute(Record):
    """A compound.

    Identity is the standard InChIKey. Entries that share one but differ in their registry identifiers, such
    as cis and trans isomers drawn flat, stay two solutes.
    """

    name = models.CharField(max_length=1000, blank=True, db_index=True)
    synonyms = models.TextField(blank=True, help_text="One on each line.")
    cas = models.CharField("CAS number", max_length=20, blank=True, db_index=True)
    other_id = models.CharField("other registry identifier", max_length=100, blank=True)
    entered = models.TextField("structure as entered", help_text="SMILES, InChI or a molfile.")
    smiles = models.TextField("standard SMILES", editable=False)
    inchikey = models.CharField("InChIKey", max_length=27, editable=False, db_index=True)
    form = models.TextField("modelling form", editable=False)
    is_salt = models.BooleanField(default=False, editable=False)
    verification = models.CharField(max_length=20, choices=Verification, default=Verification.UNVERIFIED)

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            models.UniqueConstraint(
                name="solute_identity_unique",
                fields=["inchikey", "cas", "other_id"],
                condition=~models.Q(status=Status.REJECTED),
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.smiles

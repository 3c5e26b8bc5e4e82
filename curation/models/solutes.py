from collections.abc import Collection, Hashable, Iterable
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import models

from curation.chemistry.cas import cas_problem, normalise_cas
from curation.models.records import APPROVED, Record

if TYPE_CHECKING:
    from curation.chemistry.structures import Structure

IDENTIFIERS = ("smiles", "name", "cas", "other_id")
"""A verification holds until one of these changes."""


class Verification(models.TextChoices):
    UNVERIFIED = "unverified"
    CONFIRMED = "confirmed"
    MISMATCH = "mismatch"
    AMBIGUOUS = "ambiguous"
    MANUAL = "manually verified", "Manually verified"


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
    looked_up_in = models.CharField(
        max_length=500, blank=True, editable=False, help_text="Where the structure came from, if not with the record."
    )
    verification = models.CharField(
        max_length=20, choices=Verification, default=Verification.UNVERIFIED, editable=False, db_index=True
    )
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="+", help_text="Which took over its values."
    )

    class Meta(Record.Meta):
        constraints = [
            *Record.Meta.constraints,
            models.UniqueConstraint(
                name="solute_identity_unique",
                fields=["inchikey", "cas", "other_id"],
                condition=APPROVED,
                violation_error_message="A solute with this structure and these identifiers is already on record.",
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.smiles

    def save(self, *args: Any, **kwargs: Any) -> None:
        stored = self._stored()
        self._follow_entered(stored)
        if stored and any(stored[name] != getattr(self, name) for name in IDENTIFIERS):
            self.verification = Verification.UNVERIFIED
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {
                *kwargs["update_fields"],
                "smiles",
                "inchikey",
                "form",
                "is_salt",
                "looked_up_in",
                "verification",
            }
        super().save(*args, **kwargs)

    def identities(self) -> list[Hashable]:
        return [(self.inchikey, self.cas, self.other_id)]

    @classmethod
    def possible_twins(cls, records: Collection[Any]) -> Iterable[Record]:
        return cls._default_manager.filter(APPROVED, inchikey__in={solute.inchikey for solute in records})

    @property
    def structure(self) -> "Structure":
        from curation.chemistry.structures import Structure

        return Structure(self.smiles, self.inchikey, self.form, self.is_salt)

    def set_structure(self, structure: "Structure | None" = None) -> None:
        """Fill the columns that follow from `entered`; pass its structure if that is at hand.

        `save` does this when `entered` has changed, and only then, so a new RDKit never changes a stored InChIKey.
        """
        from curation.chemistry.structures import standardise

        structure = structure or standardise(self.entered)
        self.smiles, self.inchikey = structure.smiles, structure.inchikey
        self.form, self.is_salt, self.looked_up_in = structure.form, structure.is_salt, structure.looked_up_in

    def clean(self) -> None:
        from curation.chemistry.structures import StructureError

        stored = self._stored()
        problems = {}
        # A faulty number that a source gave is for its finding to settle. It blocks no other edit, and no restore.
        if self.cas and not (self.pk and cas_problem(self.cas) and self.history.filter(cas=self.cas).exists()):
            problems["cas"] = cas_problem(self.cas)
            self.cas = normalise_cas(self.cas) or self.cas
        try:
            self._follow_entered(stored)
        except StructureError as error:
            problems["entered"] = str(error)
        if problems := {field: problem for field, problem in problems.items() if problem}:
            raise ValidationError(problems)

    def _stored(self) -> dict[str, Any]:
        rows = Solute.objects.filter(pk=self.pk).values("entered", *IDENTIFIERS) if self.pk else ()
        return dict(*rows)

    def _follow_entered(self, stored: dict[str, Any]) -> None:
        # A browser changes a molfile's line ends and outer spaces, which is no edit.
        edited = stored and stored["entered"].split() != self.entered.split()
        if self.entered and (edited or not self.inchikey):
            self.set_structure()

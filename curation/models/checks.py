from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.chemistry.inchikeys import Difference
from curation.models.descriptors import DescriptorSet
from curation.models.jobs import Job
from curation.models.measurements import Measurement
from curation.models.solutes import Solute
from curation.models.systems import SystemParameters


class ListingQuerySet(models.QuerySet):
    def loaded(self) -> Self:
        """The listings of the imports that have not been undone."""
        return self.filter(batch__undone_at=None)


class Listing(models.Model):
    """A CAS number and the structure that a loaded source itself gave for it, to check other sources against."""

    batch = models.ForeignKey("curation.ImportBatch", models.CASCADE, related_name="listings")
    cas = models.CharField("CAS number", max_length=20)
    smiles = models.TextField("standard SMILES")
    entered = models.TextField("structure as entered", blank=True)

    objects = ListingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.cas} in {self.batch}"


class StructureCheckQuerySet(models.QuerySet):
    def current(self) -> Self:
        """The checks of the structure and identifiers that the solute has now."""
        asked = models.Q(by="cas", query=models.F("solute__cas")) | models.Q(by="name", query=models.F("solute__name"))
        return self.filter(asked, smiles=models.F("solute__smiles"))


class StructureCheck(models.Model):
    """One comparison of a solute's structure with an independent source. It is kept when the solute changes."""

    class By(models.TextChoices):
        CAS = "cas", "CAS number"
        NAME = "name", "name"

    class Verdict(models.TextChoices):
        SAME = Difference.NONE.value
        FLAT = Difference.FLAT.value, "Same, but one is drawn flat"
        TAUTOMER = Difference.TAUTOMER.value, "Differs only as a tautomer"
        STEREO = Difference.STEREO.value, "Differs only in stereo or isotopes"
        SALT = Difference.SALT.value, "Differs only in counter-ions"
        CONNECTIVITY = Difference.CONNECTIVITY.value, "Differs in connectivity"

    solute = models.ForeignKey(Solute, models.CASCADE, related_name="checks")
    smiles = models.TextField("structure checked")
    source = models.CharField(max_length=500)
    by = models.CharField("looked up by", max_length=4, choices=By)
    query = models.CharField(max_length=1000)
    found = models.TextField("structure found")
    verdict = models.CharField(max_length=12, choices=Verdict)
    checked_at = models.DateTimeField(default=timezone.now)

    objects = StructureCheckQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.query} in {self.source}"

    @property
    def agrees(self) -> bool:
        return self.verdict in (self.Verdict.SAME, self.Verdict.FLAT, self.Verdict.TAUTOMER)


class Finding(models.Model):
    """A doubt about a record, its evidence, and what a curator decided."""

    class Kind(models.TextChoices):
        STRUCTURE = "structure mismatch", "Structure mismatch"
        AMBIGUOUS = "ambiguous structure", "Ambiguous structure"
        TAUTOMER = "tautomer"
        STEREO = "stereo mismatch", "Stereo mismatch"
        FLAT = "drawn flat", "Drawn flat"
        NAME = "name mismatch", "Name mismatch"
        INCHIKEY = "stale inchikey", "Stale InChIKey"
        RESPELLED = "respelled structure", "Respelled structure"
        CAS_DIGIT = "cas check digit", "CAS check digit"
        CAS_DATE = "cas date", "CAS number made a date"
        DUPLICATE = "duplicate solute", "Duplicate solute"
        VOLUME = "mcgowan volume", "McGowan volume"
        ACIDITY = "acidity without hydrogen", "Acidity without hydrogen"
        DISAGREEMENT = "sources disagree", "Sources disagree"
        CYCLE = "broken cycle", "Broken cycle"
        SOURCE = "source note", "Source note"
        RESIDUAL = "residual"
        DESCRIPTORS = "implausible descriptors", "Implausible descriptors"
        VALUE = "implausible value", "Implausible value"
        DISPUTED = "disputed value", "Disputed value"
        EQUATION = "departed equation", "Departure from a published equation"

    class State(models.TextChoices):
        OPEN = "open"
        KEPT = "kept", "Kept as it is"
        FIXED = "fixed"
        LAPSED = "lapsed", "Lapsed: the records changed"

    key = models.CharField(
        max_length=64, unique=True, help_text="A hash of the doubted values, so a decision holds until they change."
    )
    kind = models.CharField(max_length=30, choices=Kind)
    severity = models.FloatField(help_text="From 0 to 100.")
    detail = models.TextField()
    solute = models.ForeignKey(Solute, models.CASCADE, null=True, related_name="findings")
    other_solute = models.ForeignKey(Solute, models.CASCADE, null=True, related_name="+")
    system = models.ForeignKey(SystemParameters, models.CASCADE, null=True, related_name="findings")
    descriptor_sets = models.ManyToManyField(DescriptorSet, related_name="findings")
    measurements = models.ManyToManyField(Measurement, related_name="findings")
    suggestions = models.JSONField(default=list, help_text="Corrections that a curator can take with one click.")
    action = models.TextField("suggested action", blank=True, help_text="Empty where the evidence does not decide.")
    source = models.TextField(blank=True, help_text="The sources or files of the records in doubt.")
    found_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(default=timezone.now, help_text="When the checks last read its records.")
    state = models.CharField(max_length=7, choices=State, default=State.OPEN)
    decision = models.TextField(blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-severity", "id"]
        indexes = [models.Index(name="finding_queue", fields=["state", "-severity", "id"])]

    def __str__(self) -> str:
        subject = self.solute or self.system
        return f"{self.get_kind_display()}: {subject}" if subject else self.get_kind_display()


class CheckRun(Job):
    """A request to verify the structures and bring the findings up to date."""

    change_set = models.ForeignKey(
        "curation.ChangeSet",
        models.CASCADE,
        null=True,
        editable=False,
        related_name="+",
        help_text="The action whose solutes alone are to be verified. A curator's request has none, and checks all.",
    )
    ask_pubchem = models.ManyToManyField(Solute, related_name="+", editable=False)
    summary = models.TextField(blank=True, editable=False)

    def __str__(self) -> str:
        return f"Check run {self.pk}"

from django.conf import settings
from django.db import models
from django.utils import timezone


class ChangeSet(models.Model):
    """Everything that one action changed, so that it can be shown and undone as a whole.

    The versions that it wrote point to it from the records' histories.
    """

    class Kind(models.TextChoices):
        EDIT = "edit"
        APPROVAL = "approval"
        REJECTION = "rejection"
        DELETION = "deletion"
        MERGE = "merge"
        IMPORT = "import"
        DECISION = "decision", "Decision on a proposal or finding"
        CHECK = "check", "Automatic check"
        UNDO = "undo"

    kind = models.CharField(max_length=9, choices=Kind)
    title = models.TextField("what was done")
    reason = models.TextField(blank=True)
    summary = models.TextField("records", blank=True, help_text="How many were added, changed and deleted.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField("when", default=timezone.now)
    batch = models.ForeignKey(
        "curation.ImportBatch",
        models.PROTECT,
        null=True,
        related_name="change_sets",
        help_text="The import that this stored, approved, undid or accepted a correction of.",
    )
    undone = models.BooleanField(default=False)

    class Meta:
        verbose_name = "change"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Change {self.pk}: {self.title}"


class StateChange(models.Model):
    """What a change set did to a row that has no history: a proposal, a finding, an import or another change set."""

    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="state_changes")
    model = models.CharField(max_length=100, help_text="Its label, such as curation.Finding.")
    row_id = models.PositiveBigIntegerField()
    before = models.JSONField()
    after = models.JSONField()

    def __str__(self) -> str:
        return f"{self.model} {self.row_id}"

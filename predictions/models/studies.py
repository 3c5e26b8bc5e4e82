import json
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from curation.models import Property, Reference, Versioned
from predictions.studies.definition import options

METHOD_FIELDS = (
    *("features", "predicted", "optimal_descriptor", "collinear", "selection", "nominations", "pins", "bans"),
    *("learner", "settings", "split", "test_share", "folds", "scrambles", "seed"),
)
"""The columns that make up a StudyDefinition, under its names."""


class Study(Versioned):
    """A model that a curator defines: a quantity, a subset of its measurements, a split, features and a learner.

    While it is switched on, it is retrained, versioned and asked like any other model.
    """

    key = models.SlugField(unique=True, help_text="Asked for like a property: partdb predict --property KEY.")
    title = models.CharField(max_length=200)
    notes = models.TextField(blank=True, help_text="For curators. A change here refits nothing.")
    enabled = models.BooleanField("switched on", default=True, help_text="Only then is it trained and served.")

    property = models.ForeignKey(Property, models.PROTECT, null=True, blank=True, related_name="studies")
    solute = models.CharField(
        "fixed solute",
        max_length=500,
        blank=True,
        help_text="In place of a property: model this solute's log K(liquid/air) across liquids. A SMILES or a name.",
    )
    anion = models.CharField(
        "fixed anion",
        max_length=500,
        blank=True,
        help_text="SMILES. With a fixed solute: use this anion's ionic liquids, and not the organic liquids.",
    )
    temperature = models.FloatField(
        "temperature (K)",
        null=True,
        blank=True,
        validators=[MinValueValidator(100), MaxValueValidator(1000)],
        help_text="Leave it empty for the property's usual one.",
    )

    source = models.CharField(max_length=255, blank=True, help_text="Only what this source or file published.")
    reference = models.ForeignKey(
        Reference, models.PROTECT, null=True, blank=True, related_name="+", help_text="Only what this published."
    )
    substructure = models.CharField(max_length=500, blank=True, help_text="SMARTS. Only the structures that match.")
    congeners = models.BooleanField(
        default=False, help_text="Only the 1,436 chloro and bromo congeners of Puzyn et al. 2011."
    )

    features = models.JSONField(default=list, blank=True)
    predicted = models.JSONField(
        "other models' predictions", default=list, blank=True, help_text="Used as descriptors, named predicted:KEY."
    )
    optimal_descriptor = models.BooleanField(
        default=False, help_text="Add CORAL's optimal descriptor, fitted inside each fold, as optimal:DCW."
    )
    collinear = models.FloatField(
        default=options.DEFAULT_COLLINEAR, help_text="Of two descriptors with this |r| or more, one is removed."
    )
    selection = models.CharField(max_length=10, default=options.DEFAULT_SELECTION.value)
    nominations = models.PositiveIntegerField(
        default=options.DEFAULT_NOMINATIONS, help_text="The most descriptors that one fold votes for."
    )
    pins = models.JSONField(default=list, blank=True, help_text="Descriptors to keep, one on each line.")
    bans = models.JSONField(default=list, blank=True, help_text="Descriptors never to use, one on each line.")

    learner = models.CharField(max_length=50, default=options.DEFAULT_LEARNER)
    settings = models.JSONField(default=dict, blank=True, help_text="One on each line, as name = value.")

    split = models.CharField("test set", max_length=10, default=options.DEFAULT_SPLIT.value)
    test_share = models.FloatField(default=options.DEFAULT_TEST_SHARE)
    folds = models.PositiveIntegerField(
        default=options.DEFAULT_FOLDS, help_text="Of the cross-validation. 0 leaves out one at a time."
    )
    scrambles = models.PositiveIntegerField(
        default=0, help_text="Times to repeat the whole fit, selection included, on shuffled values."
    )
    seed = models.PositiveIntegerField(default=0)
    local = models.CharField(
        "local model",
        max_length=500,
        blank=True,
        help_text="SMARTS. The compounds that match also get a model of their own, to compare with the global one.",
    )

    members = models.JSONField(
        "consensus of",
        default=list,
        blank=True,
        help_text="Makes this study the mean of these, which have their own subsets, features and learners.",
    )

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["key"]
        constraints = [
            models.CheckConstraint(
                name="study_property_or_solute",
                condition=models.Q(property__isnull=False, solute="", anion="")
                | (models.Q(property=None) & ~models.Q(solute="")),
                violation_error_message="Give either a property or a fixed solute. An anion goes with a solute.",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def as_json(self) -> str:
        """Its `FrozenStudy`, for the studies table. This checks nothing, so that no study can stop a freeze."""

        def values(*names: str) -> dict[str, Any]:
            return {name: getattr(self, name) for name in names}

        key = self.property.key if self.property else ""
        plan = {"target": {"property": key, **values("solute", "anion", "temperature")}, **values("members")}
        if not self.members:
            subset = values("source", "reference_id", "substructure", "congeners")
            plan |= {"subset": subset, "method": values(*METHOD_FIELDS), **values("local")}
        return json.dumps({**values("key", "title"), "plan": plan})

    def clean(self) -> None:
        from predictions.studies.site.checking import check_study  # It loads RDKit and every learner.

        check_study(self)

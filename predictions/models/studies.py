import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from curation.models import Property, Reference, Versioned

if TYPE_CHECKING:
    from predictions.methods.studies.plans import Listing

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
    collinear = models.FloatField(default=0.99, help_text="Of two descriptors with this |r| or more, one is removed.")
    selection = models.CharField(max_length=10, default="all")
    nominations = models.PositiveIntegerField(default=12, help_text="The most descriptors that one fold votes for.")
    pins = models.JSONField(default=list, blank=True, help_text="Descriptors to keep, one on each line.")
    bans = models.JSONField(default=list, blank=True, help_text="Descriptors never to use, one on each line.")

    learner = models.CharField(max_length=50, default="replacement")
    settings = models.JSONField(default=dict, blank=True, help_text="One on each line, as name = value.")

    split = models.CharField("test set", max_length=10, default="rank")
    test_share = models.FloatField(default=0.25)
    folds = models.PositiveIntegerField(default=10, help_text="Of the cross-validation. 0 leaves out one at a time.")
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
        """Its `Listing`, for the studies table. This checks nothing, so that no study can stop a freeze."""

        def values(*names: str) -> dict[str, Any]:
            return {name: getattr(self, name) for name in names}

        key = self.property.key if self.property else ""
        plan = {"target": {"property": key, **values("solute", "anion", "temperature")}, **values("members")}
        if not self.members:
            subset = values("source", "reference_id", "substructure", "congeners")
            plan |= {"subset": subset, "method": values(*METHOD_FIELDS), **values("local")}
        return json.dumps({**values("key", "title"), "plan": plan})

    def listing(self) -> "Listing":
        from predictions.methods.studies.plans import read_listing

        return read_listing(self.key, self.as_json())

    def clean(self) -> None:
        from curation.chemistry.structures import standardise_ion
        from predictions.methods.studies.subsets import pattern

        if self.key and Property.objects.filter(key=self.key).exists():
            raise ValidationError({"key": "A property has this key. Choose another."})
        self.solute = self._read("solute", _solute_form)
        self.anion = self._read("anion", lambda text: _negative(standardise_ion(text)))
        for name in ("substructure", "local"):
            self._read(name, pattern)
        if bool(self.property) == bool(self.solute):
            return  # The constraint says so.
        listing = self.listing()
        if listing.plan is None:
            raise ValidationError(listing.problem)
        if self.members:
            self._check_members(listing)
        else:
            self._check_method(listing)

    def _read(self, field: str, read: Callable[[str], Any]) -> Any:
        try:
            return getattr(self, field) and read(getattr(self, field))
        except ValueError as error:
            raise ValidationError({field: str(error)}) from None

    def _check_members(self, listing: "Listing") -> None:
        from predictions.methods.studies.recipes import consensus_problem

        others = Study.objects.exclude(key=self.key).select_related("property")
        known = {other.key: other.listing() for other in others if other.enabled or not self.enabled}
        if listing.plan and (problem := consensus_problem(listing.plan, known)):
            raise ValidationError({"members": problem})

    def _check_method(self, listing: "Listing") -> None:
        from curation.domain.abraham import DESCRIPTORS
        from predictions.qspr.study.definition import DefinitionError

        known = {*DESCRIPTORS, *Property.objects.values_list("key", flat=True)}
        if unknown := [name for name in self.predicted if name not in known]:
            raise ValidationError({"predicted": f"There is no descriptor or property “{unknown[0]}”."})
        if self.property and self.property.key in self.predicted:
            raise ValidationError({"predicted": "The property's own model has seen the test set. Take it out."})
        if self.anion and self.predicted:
            raise ValidationError({"predicted": "The other models are for neutral compounds, not ionic liquids."})
        if "cation" in self.features and not self.anion:
            raise ValidationError({"features": "A cation's descriptors need a fixed solute and a fixed anion."})
        try:
            listing.plan.method.validate()  # type: ignore[union-attr]
        except DefinitionError as error:
            raise ValidationError({error.field or "__all__": str(error)}) from None


def _solute_form(text: str) -> str:
    from curation.chemistry.identifiers import identify

    structure = identify(text)
    if structure.is_salt:
        raise ValueError(f"A salt has no partition ratio of its own. Its neutral form is {structure.form}.")
    return structure.form


def _negative(ion: str) -> str:
    from rdkit import Chem

    if Chem.GetFormalCharge(Chem.MolFromSmiles(ion)) > 0:
        raise ValueError("This is a cation. Give the anion, which the liquids share.")
    return ion

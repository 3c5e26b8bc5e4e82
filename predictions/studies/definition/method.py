"""What a curator decides about a study, once its compounds are chosen."""

from dataclasses import dataclass, field
from difflib import get_close_matches

from predictions.science.features.sets import FeaturesUnavailable, feature_set
from predictions.science.learners import learner
from predictions.studies.definition import options
from predictions.studies.definition.options import Selection, SplitMethod

PREDICTED = "predicted:"
"""The prefix of another model's prediction, among a study's descriptors."""

OPTIMAL = "optimal:DCW"


class DefinitionError(ValueError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


RANGES = {
    "test_share": (0.01, 0.95),
    "folds": (0, 20),
    "nominations": (1, 100),
    "collinear": (0.5, 1),
    "scrambles": (0, 100),
    "seed": (0, 2**31 - 1),
}


@dataclass(frozen=True)
class StudyDefinition:
    features: tuple[str, ...] = ("rdkit",)
    predicted: tuple[str, ...] = ()
    """Other models' predictions to use as descriptors. The caller passes columns of these names."""
    optimal_descriptor: bool = False
    """Whether to add CORAL's DCW, fitted inside each fold, as a descriptor."""
    learner: str = options.DEFAULT_LEARNER
    settings: dict[str, int | float] = field(default_factory=dict)
    split: SplitMethod = options.DEFAULT_SPLIT
    test_share: float = options.DEFAULT_TEST_SHARE
    folds: int = options.DEFAULT_FOLDS
    """0 leaves out one compound at a time."""
    selection: Selection = options.DEFAULT_SELECTION
    nominations: int = options.DEFAULT_NOMINATIONS
    """The most descriptors that one fold votes for."""
    pins: tuple[str, ...] = ()
    bans: tuple[str, ...] = ()
    """Descriptors, as `set:name` or, where that is unambiguous, just `name`."""
    collinear: float = options.DEFAULT_COLLINEAR
    """Of two descriptors with this |r| or more, one is removed."""
    scrambles: int = 0
    """Times to repeat the whole fit, selection included, on shuffled values."""
    seed: int = 0

    def validate(self) -> None:
        """Raises DefinitionError. It is apart from construction, so that a stored study opens without its learner."""
        self._validate_features()
        self._validate_learner()
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise DefinitionError(name, f"{name} must be from {low} to {high}, not {getattr(self, name)}.")
        if self.folds == 1:
            raise DefinitionError(
                "folds", "One fold leaves nothing to train on. Give 2 or more, or 0 for leave-one-out."
            )
        pins, bans = self.pinned(), self.banned()
        if both := sorted(set(pins) & set(bans)):
            raise DefinitionError("bans", f"{both[0]} is both pinned and banned. Remove it from one list.")
        if self.selection == Selection.PINNED and not pins:
            raise DefinitionError("pins", "Only pinned descriptors are to be used, but none is pinned.")

    def pinned(self) -> list[str]:
        return self._in_full("pins")

    def banned(self) -> list[str]:
        return self._in_full("bans")

    def _validate_features(self) -> None:
        if not (self.features or self.predicted or self.optimal_descriptor):
            raise DefinitionError("features", "Choose at least one feature set, or another model's prediction.")
        for name in ("features", "predicted"):
            if len(set(getattr(self, name))) < len(getattr(self, name)):
                raise DefinitionError(name, f"{name} names something twice.")
        for name in self.features:
            try:
                feature_set(name).version()
            except (KeyError, FeaturesUnavailable) as error:
                raise DefinitionError("features", error.args[0]) from error

    def _validate_learner(self) -> None:
        try:
            kind = learner(self.learner)
        except KeyError as error:
            raise DefinitionError("learner", error.args[0]) from error
        try:
            kind.check(self.settings)
        except ValueError as error:
            raise DefinitionError("settings", str(error)) from error
        others = self.predicted or self.optimal_descriptor or any(feature_set(name).names for name in self.features)
        if kind.reads_counts and others:
            raise DefinitionError("features", f"{kind.title} weighs counts of fragments. Give it coral's alone.")

    def _in_full(self, part: str) -> list[str]:
        if not getattr(self, part):
            return []
        sets = {name: feature_set(name).names for name in self.features}
        known = [f"{name}:{column}" for name, names in sets.items() if names for column in names()]
        known += [PREDICTED + name for name in self.predicted] + [OPTIMAL] * self.optimal_descriptor
        fragment_sets = tuple(f"{name}:" for name, names in sets.items() if not names)
        found = []
        for name in getattr(self, part):
            matches = [full for full in known if name in (full, full.partition(":")[2])]
            if len(matches) > 1:
                raise DefinitionError(part, f"{name!r} could be {' or '.join(matches)}. Write one in full.")
            if not matches and not name.startswith(fragment_sets):
                short = {full.partition(":")[2].casefold(): full for full in known}
                close = get_close_matches(name.rpartition(":")[2].casefold(), short, n=1)
                hint = f"Did you mean {short[close[0]]}?" if close else "Write it as set:name."
                raise DefinitionError(part, f"The study's features have no descriptor {name!r}. {hint}")
            found += matches or [name]
        return list(dict.fromkeys(found))

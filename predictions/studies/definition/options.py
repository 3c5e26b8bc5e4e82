"""The choices and defaults of a study, which its record and its definition share."""

from enum import StrEnum


class SplitMethod(StrEnum):
    """How the test set is made."""

    GIVEN = "given"
    RANK = "rank"
    RANDOM = "random"
    SKELETON = "skeleton"
    NONE = "none"


class Selection(StrEnum):
    """Which descriptors reach the learner, which may then choose among them."""

    ALL = "all"
    VOTE = "vote"
    PINNED = "pinned"


DEFAULT_LEARNER = "replacement"
DEFAULT_SPLIT = SplitMethod.RANK
DEFAULT_TEST_SHARE = 0.25
DEFAULT_FOLDS = 10
DEFAULT_SELECTION = Selection.ALL
DEFAULT_NOMINATIONS = 12
DEFAULT_COLLINEAR = 0.99

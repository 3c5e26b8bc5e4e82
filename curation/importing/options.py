"""What a user can say about a file, beyond what its columns say."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    reference: str = ""
    """For the rows that cite none."""
    property: str = ""
    """The key of the property that the values are of."""
    unit: str = ""
    solvent: str = ""
    against: str = ""
    """These three are for the rows that give none."""
    sheet: str = ""
    encoding: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """By header, the standard name of what a column holds; or "" to leave it unread."""
    credit: str = ""
    terms: str = ""
    replace: bool = False
    """Whether a row corrects the value that its reference has on record, and is no further value."""
    confirm_unlikely: bool = False
    """Whether values that their quantities seldom take are meant."""

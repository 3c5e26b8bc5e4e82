"""What a rule of identity would do. Loading a published source does it, and on any other record it is a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curation.models import Solute, StructureCheck

Checks = Mapping[int, Sequence[StructureCheck]]
"""The current checks of each solute, by its id."""


@dataclass(frozen=True)
class Settlement:
    solute: Solute
    why: str
    """A sentence, for the history or the finding."""
    values: Mapping[str, str] = field(default_factory=dict)
    """The solute's new `entered`, `name` or `synonyms`."""
    into: Solute | None = None
    """The twin that takes the solute over."""

"""What became of each row."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    REPUBLISHED = "republished"
    """On record from another publication: it gains a citation, and still counts once."""
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    REFUSED = "refused"


@dataclass(frozen=True)
class Verdict:
    row: str
    outcome: Outcome
    reason: str = ""
    is_disputed: bool = False
    """Whether a preview expects that the row's value would be stored, and then set aside as very unlikely."""


@dataclass(frozen=True)
class Report:
    verdicts: Sequence[Verdict]
    created: Mapping[str, int]
    """How many records of each kind are new, by the kind's plural name."""
    properties: Sequence[str] = ()
    """The keys of the new properties."""

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(verdict.outcome for verdict in self.verdicts)
        return {outcome.value: counts[outcome] for outcome in Outcome if counts[outcome]}

    @property
    def disputed(self) -> int:
        return sum(verdict.is_disputed for verdict in self.verdicts)

    def rows(self, outcome: Outcome) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome is outcome]

    def __str__(self) -> str:
        rows = ", ".join(f"{count:,} {outcome}" for outcome, count in self.counts.items())
        records = ", ".join(f"{count:,} {kind}" for kind, count in self.created.items())
        properties = "".join(f" New property: {key}." for key in self.properties)
        disputed = f" Would be disputed: {self.disputed:,}." if self.disputed else ""
        return f"Rows: {rows or 'none'}. New records: {records or 'none'}.{properties}{disputed}"

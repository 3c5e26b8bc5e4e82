"""A study as a snapshot holds it."""

from dataclasses import dataclass, field

import msgspec
import pandas as pd

from curation.domain.records import Records
from predictions.methods.endpoints import STUDY_PREFIX
from predictions.methods.studies.subsets import Subset, Target
from predictions.qspr.study.definition import StudyDefinition


@dataclass(frozen=True)
class Plan:
    """All that decides a study's model. With `members`, it is their consensus, and only `target` counts beside them."""

    target: Target
    subset: Subset = field(default_factory=Subset)
    method: StudyDefinition = field(default_factory=StudyDefinition)
    local: str = ""
    """A SMARTS pattern. The compounds that match get a local model too, which is compared with the global one."""
    members: tuple[str, ...] = ()

    def rows(self, records: Records) -> pd.DataFrame:
        return self.subset.of(self.target.rows(records), records)


@dataclass(frozen=True)
class Listing:
    """A row of the `studies` table."""

    key: str
    title: str = ""
    plan: Plan | None = None
    """None where the definition cannot be read, for the reason in `problem`."""
    problem: str = ""

    @property
    def model_name(self) -> str:
        return STUDY_PREFIX + self.key


def read_listing(key: str, definition: str) -> Listing:
    try:
        return msgspec.json.decode(definition, type=Listing)
    except msgspec.DecodeError as error:
        return Listing(key, key, problem=f"The study's definition cannot be read: {error}.")


def listings(records: Records) -> dict[str, Listing]:
    return {row.key: read_listing(row.key, row.definition) for row in records["studies"].itertuples()}

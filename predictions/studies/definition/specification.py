"""A study as a snapshot holds it."""

from dataclasses import dataclass, field

import msgspec
import pandas as pd

from curation.domain.records import Records
from predictions.methods.endpoints import STUDY_PREFIX
from predictions.studies.definition.method import StudyDefinition
from predictions.studies.definition.subsets import Subset, Target


@dataclass(frozen=True)
class StudySpec:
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
class FrozenStudy:
    """A row of the `studies` table."""

    key: str
    title: str = ""
    plan: StudySpec | None = None
    """None where the definition cannot be read, for the reason in `problem`."""
    problem: str = ""

    @property
    def model_name(self) -> str:
        return STUDY_PREFIX + self.key


def read_frozen_study(key: str, definition: str) -> FrozenStudy:
    try:
        return msgspec.json.decode(definition, type=FrozenStudy)
    except msgspec.DecodeError as error:
        return FrozenStudy(key, key, problem=f"The study's definition cannot be read: {error}.")


def frozen_studies(records: Records) -> dict[str, FrozenStudy]:
    return {row.key: read_frozen_study(row.key, row.definition) for row in records["studies"].itertuples()}

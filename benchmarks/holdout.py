"""The validation part of Brown 2022, and the default records without it."""

from functools import cache

from benchmarks.site import default_records
from curation.domain.records import Records

SOURCE = "brown2022"


def validation_solutes(records: Records) -> set[str]:
    """Their modelling forms."""
    sets = records["descriptor_sets"]
    held = sets.solute_id[(sets.source == SOURCE) & (sets.split == "validate")]
    return set(records["solutes"].set_index("id").form[held])


def validation_solvents(records: Records) -> set[str]:
    systems = records["systems"]
    held = systems.solvent_id[(systems.source == SOURCE) & (systems.split == "validate")]
    return set(records.phases.form[held])


@cache
def training_records() -> Records:
    """No value of a validation solute, and none measured in a validation solvent, from any source."""
    records = default_records()
    return records.without(validation_solutes(records), validation_solvents(records))

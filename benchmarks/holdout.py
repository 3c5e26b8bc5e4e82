"""The test sets that several benchmarks share: the validation part of Brown 2022, and a fifth of all skeletons."""

import zlib
from functools import cache

import pandas as pd
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from benchmarks.site import default_records
from curation.domain.records import Records
from predictions.methods.log_d import measured_log_d
from predictions.science.validation.splits import by_skeleton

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


@cache
def skeleton_fifth() -> frozenset[str]:
    """The modelling forms of a seeded fifth of all skeletons."""
    forms = default_records()["solutes"].form.drop_duplicates()
    return frozenset(forms[by_skeleton(forms.tolist(), 0.2)])


@cache
def new_scaffolds() -> frozenset[str]:
    """The forms of a third of the Murcko scaffolds, by hash. Chains and plain benzenes are not among them."""
    forms = default_records()["solutes"].form.drop_duplicates()
    cores = map(MurckoScaffoldSmiles, forms)
    return frozenset(forms[[core not in ("", "c1ccccc1") and zlib.crc32(core.encode()) % 3 == 0 for core in cores]])


@cache
def log_d_values() -> pd.Series:
    """The median log D at pH 7.4 of each form in `lipophilicity`."""
    rows = measured_log_d(default_records())
    return rows[rows.source == "lipophilicity"].groupby("form").value.median()


@cache
def log_d_fifth() -> frozenset[str]:
    """The forms of a fifth of its Murcko scaffolds, by hash."""
    return frozenset(form for form in log_d_values().index if zlib.crc32(MurckoScaffoldSmiles(form).encode()) % 5 == 0)

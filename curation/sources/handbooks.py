"""The tables that ship in the `chemicals` package."""

from functools import cache

import pandas as pd

from curation.chemistry.catalogue import package_folder


@cache
def handbook_table(path: str) -> pd.DataFrame:
    """The table at that path in the package, indexed by CAS number."""
    return pd.read_csv(package_folder("chemicals") / path, sep="\t", index_col=0).rename(columns=str.strip)

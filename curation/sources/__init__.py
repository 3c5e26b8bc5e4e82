"""The published data sets. Each has a module, named by its key, that defines SOURCE."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curation.sources.source import Source

DEFAULT_SOURCES = ("brown2022", "opera", "chemicals", "solvatum", "freesolv", "dgsolvdb", "aqsoldb", "bradley")
"""In the order of loading. Those with CAS numbers come first, so that the others' rows find those solutes."""
SOURCES = (*DEFAULT_SOURCES, "ilthermo", "blood_liver")


def get_source(key: str) -> "Source":
    if key not in SOURCES:
        raise KeyError(key)
    return import_module(f"{__name__}.{key}").SOURCE

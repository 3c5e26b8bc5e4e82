"""A value between two phases can be reported either way round. Here it is turned the way that is wanted."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

BY_KEY, BY_ID = ("solvent", "against"), ("solvent_id", "against_id")
"""The two columns that name a row's phases."""


def turned(rows: pd.DataFrame, which: pd.Series, ends: tuple[str, str] = BY_KEY) -> pd.DataFrame:
    """The rows, with the phases of some swapped and their `value` negated."""
    first, second = ends
    swapped = {first: rows[first].mask(which, rows[second]), second: rows[second].mask(which, rows[first])}
    return rows.assign(**swapped, value=rows.value.mask(which, -rows.value))


def between(rows: pd.DataFrame, solvent: Any, against: Any, ends: tuple[str, str] = BY_KEY) -> pd.DataFrame:
    """The rows between these two phases, each as log K(solvent/against)."""
    first, second = (rows[column] for column in ends)
    backward = (first == against) & (second == solvent)
    wanted = ((first == solvent) & (second == against)) | backward
    return turned(rows[wanted], backward[wanted], ends)


def towards(rows: pd.DataFrame, references: Sequence[Any], ends: tuple[str, str] = BY_KEY) -> pd.DataFrame:
    """The rows, each turned so that its second phase is the earliest of `references` that it has, if it has one."""
    ranks = {phase: rank for rank, phase in enumerate(references)}
    first, second = (rows[column].map(ranks).astype(float).fillna(len(ranks)) for column in ends)
    return turned(rows, first < second, ends)


def one_way(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair of phases in one direction: the one entered later against the earlier."""
    return turned(rows, rows.solvent_id < rows.against_id, BY_ID)

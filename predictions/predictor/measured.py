"""Finds a solute's measured values in a snapshot, and makes one value of several."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from curation.domain.directions import between
from curation.domain.phases import WATER
from curation.domain.records import Records, at_temperature

ASSUMED_LOG_K_ERROR = 0.1
"""One standard deviation of a measured log K, unless its source or its replicates say more."""
ERROR_SHARE, ERROR_SHARE_IN_WATER = 0.02, 0.07
"""Nor is it below this share of the value. On the default sources, replicates differ more as a ratio gets extreme."""


@dataclass(frozen=True)
class Measured:
    value: float
    error: float
    ids: tuple[int, ...]
    note: str = ""


class MeasuredValues:
    """The measurements of one quantity, by solute."""

    def __init__(self, rows: pd.DataFrame, assumed_error: float, error_share: float = 0) -> None:
        """Takes the columns id, solute_id, value and uncertainty."""
        self._assumed_error, self._error_share = assumed_error, error_share
        self._by_solute: dict[int, list[tuple[int, float, float]]] = {}
        columns = (rows[name].tolist() for name in ("solute_id", "id", "value", "uncertainty"))
        for solute, key, value, uncertainty in zip(*columns, strict=True):
            self._by_solute.setdefault(solute, []).append((key, value, uncertainty))

    def of(self, tiers: Iterable[Sequence[int]]) -> Measured | None:
        """The median of the first tier of solute records that has values. Its error is never below their scatter."""
        for solutes in tiers:
            if found := [row for solute in solutes for row in self._by_solute.get(solute, ())]:
                ids, values, stated = zip(*found, strict=True)
                value = statistics.median(values)
                scatter = math.sqrt(sum((other - value) ** 2 for other in values) / max(len(values) - 1, 1))
                assumed = max(self._assumed_error, self._error_share * abs(value))
                error = max(assumed, scatter, min((s for s in stated if s > 0), default=0))
                note = f"The {len(values)} measurements range from {min(values):.4g} to {max(values):.4g}."
                return Measured(value, error, ids, note if scatter > 2 * assumed else "")
        return None


def error_share(*phase_keys: str) -> float:
    return ERROR_SHARE_IN_WATER if WATER in phase_keys else ERROR_SHARE


class MeasuredRatios:
    """The measured log K of a snapshot, by pair of phases."""

    def __init__(self, records: Records) -> None:
        self._rows = records.partition_ratios[
            ["id", "solute_id", "solvent", "against", "value", "uncertainty", "temperature"]
        ]
        self._pairs = self._rows.groupby(["solvent", "against"]).indices
        keys, named = records.phases.key, records["properties"]
        self._assumed_errors = {
            frozenset((keys[row.solvent_id], keys[row.against_id])): row.assumed_error
            for row in named.itertuples()
            if row.solvent_id and row.assumed_error > 0
        }
        self._found: dict[tuple[str, str, float], MeasuredValues] = {}

    def between(self, solvent: str, against: str, temperature: float) -> MeasuredValues | None:
        """log K(solvent/against), whichever way round it was reported."""
        if (found := self._found.get((solvent, against, temperature))) is not None:
            return found
        positions = [row for pair in ((solvent, against), (against, solvent)) for row in self._pairs.get(pair, ())]
        if not positions:
            return None
        rows = between(self._rows.iloc[positions], solvent, against)
        if not len(rows := rows[at_temperature(rows, temperature)]):
            return None
        assumed = self._assumed_errors.get(frozenset((solvent, against)), ASSUMED_LOG_K_ERROR)
        found = MeasuredValues(rows, assumed, error_share(solvent, against))
        return self._found.setdefault((solvent, against, temperature), found)

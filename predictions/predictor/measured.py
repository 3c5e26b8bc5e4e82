"""The plain median of a solute's measured values, for the published method and for studies, which weigh nothing."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from curation.domain.directions import between
from curation.domain.records import Records, at_temperature
from predictions.methods.evidence.observables import Accuracies, Accuracy, Observable
from predictions.methods.evidence.reconciling import Support


@dataclass(frozen=True)
class Measured:
    value: float
    error: float
    supports: tuple[Support, ...]
    note: str = ""


class MeasuredValues:
    """The measurements of one quantity, by solute."""

    def __init__(self, rows: pd.DataFrame, accuracy: Accuracy) -> None:
        """Takes the columns id, solute_id, value and uncertainty."""
        self._accuracy = accuracy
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
                assumed = max(self._accuracy.error, self._accuracy.share * abs(value - self._accuracy.easiest))
                error = max(assumed, scatter, min((s for s in stated if s > 0), default=0))
                note = f"The {len(values)} measurements range from {min(values):.4g} to {max(values):.4g}."
                supports = tuple(Support(key, "", 1 / len(ids), each) for key, each in zip(ids, values, strict=True))
                return Measured(value, error, supports, note if scatter > 2 * assumed else "")
        return None


class MeasuredRatios:
    """The measured log K of a snapshot, by pair of phases."""

    def __init__(self, records: Records) -> None:
        self._rows = records.partition_ratios[
            ["id", "solute_id", "solvent", "against", "value", "uncertainty", "temperature"]
        ]
        self._pairs = self._rows.groupby(["solvent", "against"]).indices
        self._accuracies = Accuracies(records)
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
        found = MeasuredValues(rows, self._accuracies.of(Observable.ratio(solvent, against, temperature)[0]))
        return self._found.setdefault((solvent, against, temperature), found)

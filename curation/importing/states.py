"""Fills in what measured melting and boiling points tell: the state of a solvent, and of a measured solute."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from django.db.models import QuerySet

from curation.changes import among, update_records
from curation.models import ImportBatch, Measurement, Solvent
from curation.readers.units import ZERO_CELSIUS

ROOM_TEMPERATURE = 25.0


def fill_states(batch: ImportBatch) -> None:
    solvents = Solvent.objects.approved().filter(kind=Solvent.Kind.LIQUID, state="")
    melting, boiling = (_points(key, solvents.values("compound")) for key in ("mp", "bp"))
    states = {
        key: _state(melting.get(solute), boiling.get(solute), ROOM_TEMPERATURE)
        for key, solute in solvents.values_list("pk", "compound")
    }
    _set(batch, Solvent.objects.all(), states)
    if not batch.source:
        return
    # The published sources give the compound as it is. A user's value may be of the subcooled liquid.
    values = Measurement.objects.filter(property__key__in=["log_s", "log_vp"], state="", batch__source__gt="")
    melting, boiling = (_points(key, values.values("solute")) for key in ("mp", "bp"))
    states = {
        key: _state(melting.get(solute), boiling.get(solute), kelvin - ZERO_CELSIUS)
        for key, solute, kelvin in values.values_list("pk", "solute", "temperature")
    }
    _set(batch, Measurement.objects.all(), {key: state for key, state in states.items() if state != Solvent.State.GAS})


def _points(key: str, solutes: QuerySet) -> dict[int, float]:
    measured = Measurement.objects.approved().filter(solute__in=solutes, property__key=key, qualifier="", outlier=False)
    points = defaultdict(list)
    for solute, value in measured.values_list("solute", "value"):
        points[solute].append(value)
    return {solute: median(values) for solute, values in points.items()}


def _state(melting: float | None, boiling: float | None, celsius: float) -> str:
    if melting is not None and melting > celsius:
        return Solvent.State.SOLID
    if boiling is not None and boiling < celsius:
        return Solvent.State.GAS
    return "" if melting is None or boiling is None else Solvent.State.LIQUID


def _set(batch: ImportBatch, records: QuerySet, states: Mapping[int, str]) -> None:
    for state in Solvent.State:
        for chosen in among(records, "pk", [key for key, found in states.items() if found == state]):
            update_records(chosen, user=batch.action_by, reason=batch.reason, state=state.value)

"""Fills in the state at 25 °C of pure solvents, from the melting and boiling points on record."""

from collections import defaultdict
from statistics import median

from curation.changes import update_records
from curation.models import ImportBatch, Measurement, Solvent

ROOM_TEMPERATURE = 25.0


def fill_states(batch: ImportBatch) -> None:
    unknown = Solvent.objects.approved().filter(kind=Solvent.Kind.LIQUID, state="")
    measured = Measurement.objects.approved().filter(
        solute__phases__in=unknown, property__key__in=["mp", "bp"], qualifier="", outlier=False
    )
    points: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for solvent, key, value in measured.values_list("solute__phases", "property__key", "value"):
        points[solvent][key].append(value)
    by_state = defaultdict(list)
    for solvent, values in points.items():
        if state := _state(values["mp"], values["bp"]):
            by_state[state].append(solvent)
    for state, solvents in by_state.items():
        update_records(Solvent.objects.filter(pk__in=solvents), user=batch.created_by, reason=batch.reason, state=state)


def _state(melting: list[float], boiling: list[float]) -> str:
    if melting and median(melting) > ROOM_TEMPERATURE:
        return Solvent.State.SOLID
    if boiling and median(boiling) < ROOM_TEMPERATURE:
        return Solvent.State.GAS
    return Solvent.State.LIQUID if melting and boiling else ""

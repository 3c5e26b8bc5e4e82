"""Opens a model to read about it."""

from typing import TypeVar

from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot, load_unchecked

M = TypeVar("M")


def stored_model(snapshot: Snapshot, name: str, kind: type[M]) -> M:
    """With no self-check: a report estimates nothing, so it can be had of a model that no longer runs."""
    if name not in snapshot:
        raise SnapshotError(f"Snapshot {snapshot.number} has no model “{name}”. {snapshot.manifest.why_absent(name)}")
    return load_unchecked(name, snapshot.manifest.models[name], kind, snapshot.store)

from predictions.models.runs import Fit, Heartbeat, Run
from predictions.models.snapshots import LivePointer, SnapshotEntry

__all__ = [
    "Fit",
    "Heartbeat",
    "LivePointer",
    "Run",
    "SnapshotEntry",
]

"""Numbers new snapshots, and decides which one is live."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Subquery

from predictions.models import LivePointer, SnapshotEntry
from predictions.serving.live import SiteStore
from predictions.snapshots.manifest import FORMAT, Manifest
from predictions.snapshots.recipes import Stage
from predictions.snapshots.snapshot import Snapshot
from predictions.training.holding import reasons_to_hold


@dataclass(frozen=True)
class Standstill:
    """A rollback or a hold, which keeps edits from going live."""

    number: int
    """This is the snapshot that was rolled back to, or else the one that is held."""
    is_rollback: bool = False
    moved_by: str | None = None
    """This names the curator who rolled back."""


@transaction.atomic
def publish(built: Manifest, stage: Stage, names: set[str], frozen_at: datetime) -> SnapshotEntry | None:
    """Publish the newest snapshot with the models of these names as `built` has them, and for the core its records.

    Other stages may have published since `built` was begun, and what they brought is kept. Returns None if
    nothing would change. A snapshot goes live unless a curator has rolled back, or it is clearly worse.
    """
    pointer = _locked_pointer()
    newest = SnapshotEntry.objects.first()
    manifest = _merged(newest.manifest, built, names) if newest else built
    if stage is Stage.CORE:
        manifest = replace(manifest, tables=built.tables, format=FORMAT)
    elif newest:
        frozen_at = newest.frozen_at
    if newest and manifest == newest.manifest:
        return None
    new, live = Snapshot(newest.number + 1 if newest else 1, manifest, SiteStore()), pointer.snapshot
    entry = SnapshotEntry.objects.create(
        number=new.number,
        frozen_at=frozen_at,
        stage=stage,
        manifest_json=manifest.as_json(),
        held=" ".join(reasons_to_hold(Snapshot(live.number, live.manifest, new.store), new)) if live else "",
    )
    if not entry.held and not pointer.rolled_back:
        LivePointer.objects.update(snapshot=entry, moved_by=None)
    return entry


@transaction.atomic
def make_live(entry: SnapshotEntry, user: User | None) -> None:
    """Serve this snapshot, held or not. Unless it is the newest, that is a rollback, and holds until `resume`."""
    _locked_pointer()
    is_behind = SnapshotEntry.objects.filter(number__gt=entry.number).exists()
    LivePointer.objects.update(snapshot=entry, rolled_back=is_behind, moved_by=user)


@transaction.atomic
def resume(user: User | None) -> None:
    """End a rollback: serve the newest snapshot that is not held, and let new ones go live again."""
    pointer = _locked_pointer()
    later = SnapshotEntry.objects.filter(number__gt=pointer.snapshot_id or 0, held="").first()
    LivePointer.objects.update(snapshot=later or pointer.snapshot, rolled_back=False, moved_by=user)


def standstill() -> Standstill | None:
    """Return what keeps edits from going live, if anything does. This takes one query, and reads no manifest."""
    pointers = LivePointer.objects.annotate(newest=Subquery(SnapshotEntry.objects.values("number")[:1]))
    pointer = pointers.values("snapshot", "newest", "rolled_back", "moved_by__username").first()
    if pointer is None:
        return None
    if pointer["rolled_back"]:
        return Standstill(pointer["snapshot"], is_rollback=True, moved_by=pointer["moved_by__username"])
    # Short of a rollback, only a hold keeps the newest snapshot from being the live one.
    return Standstill(pointer["newest"]) if pointer["newest"] != pointer["snapshot"] else None


def _locked_pointer() -> LivePointer:
    LivePointer.objects.get_or_create(id=1)
    return LivePointer.objects.select_for_update().get()


def _merged(newest: Manifest, built: Manifest, names: set[str]) -> Manifest:
    def merge(old: dict, new: dict) -> dict:
        return {name: value for name, value in old.items() if name not in names} | {
            name: value for name, value in new.items() if name in names
        }

    return replace(
        newest,
        models=merge(newest.models, built.models),
        failures=merge(newest.failures, built.failures),
        absences=merge(newest.absences, built.absences),
    )

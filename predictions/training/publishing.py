"""Numbers new snapshots, and decides which one is live."""

from dataclasses import replace
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from predictions.models import LivePointer, SnapshotEntry
from predictions.snapshots.manifest import Manifest
from predictions.snapshots.recipes import Stage

WORSE_BY_FACTOR, WORSE_BY_AMOUNT = 1.25, 0.02
"""A core model's RMSE is clearly worse when it exceeds the live one's by both."""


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
        manifest = replace(manifest, tables=built.tables)
    elif newest:
        frozen_at = newest.frozen_at
    if newest and manifest == newest.manifest:
        return None
    entry = SnapshotEntry.objects.create(
        number=newest.number + 1 if newest else 1,
        frozen_at=frozen_at,
        stage=stage,
        manifest_json=manifest.as_json(),
        held=" ".join(_regressions(pointer.snapshot.manifest, manifest)) if pointer.snapshot else "",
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


def _locked_pointer() -> LivePointer:
    LivePointer.objects.get_or_create(id=1)
    return LivePointer.objects.select_for_update().get()


def _merged(newest: Manifest, built: Manifest, names: set[str]) -> Manifest:
    def merge(old: dict, new: dict) -> dict:
        return {name: value for name, value in old.items() if name not in names} | {
            name: value for name, value in new.items() if name in names
        }

    return replace(newest, models=merge(newest.models, built.models), failures=merge(newest.failures, built.failures))


def _regressions(live: Manifest, new: Manifest) -> list[str]:
    found = []
    for name, entry in new.models.items():
        if entry.stage is Stage.CORE and name in live.models:
            for figure, before in live.models[name].figures.items():
                after = entry.figures.get(figure, before)
                if figure.startswith("rmse") and after > max(before * WORSE_BY_FACTOR, before + WORSE_BY_AMOUNT):
                    found.append(f"{name}: {figure} rose from {before:.3f} to {after:.3f}.")
    return found

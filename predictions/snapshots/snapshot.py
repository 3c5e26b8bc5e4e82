"""A snapshot: frozen records and the models fitted on them, read part by part as they are needed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar, runtime_checkable
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import msgspec
import numpy as np

from predictions.snapshots import artefacts
from predictions.snapshots.manifest import Manifest, ModelEntry, library_versions
from predictions.snapshots.parts import PartStore, SnapshotError, ZipStore
from predictions.snapshots.records import Records

M = TypeVar("M")

STARTER_FILE = Path(__file__).with_name("starter.zip")
STARTER_NUMBER = 0
BORROWED = "starter/"
"""A site's snapshot holds the starter's models under this prefix, to stand in for those it cannot fit yet."""

PROBES = ("CCCCO", "Oc1ccc(Cl)cc1", "CC(=O)Nc1ccccc1", "Cn1c(=O)c2c(ncn2C)n(C)c1=O", "CCOC(=O)C(F)(F)F")
"""Modelling forms for a model's `probe()` to estimate."""
PROBE_TOLERANCE = 1e-3


@runtime_checkable
class SelfChecking(Protocol):
    def probe(self) -> np.ndarray:
        """A few predictions. They are stored with the model, and must come out the same when it is loaded."""


class Snapshot:
    def __init__(self, number: int, manifest: Manifest, store: PartStore) -> None:
        self.number = number
        self.manifest = manifest
        self.store = store
        self.records = Records(lambda name: artefacts.read_table(store.get(manifest.tables[name])))
        self._models: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.models

    def model(self, name: str, kind: type[M]) -> M:
        """The fitted model of that name, once it has passed its self-check."""
        if name not in self._models:
            if name not in self:
                reason = self.manifest.failures.get(name, "It has too few records, or is still being trained.")
                raise SnapshotError(f"Snapshot {self.number} has no model “{name}”. {reason}")
            self._models[name] = load_checked(name, self.manifest.models[name], kind, self.store)
        return self._models[name]

    @property
    def borrowed(self) -> "Snapshot":
        """The starter's models that this snapshot holds, under their own names."""
        models = {
            name.removeprefix(BORROWED): entry
            for name, entry in self.manifest.models.items()
            if name.startswith(BORROWED)
        }
        return Snapshot(self.number, Manifest(self.manifest.tables, models), self.store)

    def write(self, file: Path | IO[bytes], extras: Mapping[str, bytes] | None = None) -> None:
        """Write a snapshot file, which `Snapshot.open` reads with no database. Equal contents give equal bytes."""
        members = {
            "manifest.json": self.manifest.as_json().encode(),
            "snapshot.json": json.dumps({"number": self.number}).encode(),
            **(extras or {}),
        }
        with ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
            for part in sorted(self.manifest.parts()):
                archive.writestr(ZipInfo(f"parts/{part}"), self.store.get(part), ZIP_DEFLATED)

    @classmethod
    def open(cls, path: Path) -> "Snapshot":
        try:
            with ZipFile(path) as archive:
                number = json.loads(archive.read("snapshot.json"))["number"]
                return cls(number, Manifest.from_json(archive.read("manifest.json")), ZipStore(path))
        except (BadZipFile, KeyError):
            raise SnapshotError(f"{path.name} is not a partdb snapshot file.") from None


@cache
def starter() -> Snapshot:
    """The snapshot that ships in the package: fitted models and calibrated equations, with no measured values."""
    return Snapshot.open(STARTER_FILE)


def load_checked(name: str, entry: ModelEntry, kind: type[M], store: PartStore) -> M:
    with suppress(msgspec.ValidationError):
        model = artefacts.load(kind, entry.parts[0], store)
        if not entry.probe or not isinstance(model, SelfChecking) or _agree(np.ravel(model.probe()), entry.probe):
            return model
    installed = library_versions()
    changed = {library: used for library, used in entry.libraries.items() if installed.get(library) != used}
    needed = ", ".join(f"{library} {used}" for library, used in (changed or entry.libraries).items())
    raise SnapshotError(
        f"The model “{name}” no longer gives the predictions stored with it, so it makes no new estimates. "
        f"It needs {needed}."
    )


def _agree(found: np.ndarray, stored: tuple[float, ...]) -> bool:
    return found.size == len(stored) and np.allclose(found, stored, atol=PROBE_TOLERANCE, equal_nan=True)

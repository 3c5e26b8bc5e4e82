"""The manifest: everything that a snapshot consists of, by hash."""

import json
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import msgspec

from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.recipes import Stage

FORMAT = 1
LIBRARIES = ("partdb", "rdkit", "numpy", "scipy", "scikit-learn", "pandas", "pyarrow")


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@dataclass(frozen=True)
class ModelEntry:
    """One fitted model: what it was fitted from, where it is stored, and how well it does."""

    key: str
    """The hash of its training rows, its recipe and the keys in `upstream`."""
    parts: tuple[str, ...]
    stage: Stage
    settings: dict[str, Any]
    upstream: dict[str, str]
    figures: dict[str, float]
    libraries: dict[str, str]
    probe: tuple[float, ...] = ()
    """What the model's `probe()` gave when it was fitted."""


@dataclass(frozen=True)
class Manifest:
    tables: dict[str, str]
    models: dict[str, ModelEntry] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """Why a model could not be fitted, by name. `models` then keeps its last good fit, if it had one."""
    format: int = FORMAT

    def parts(self, up_to: Stage = Stage.STUDIES) -> set[str]:
        fitted = (part for entry in self.models.values() if entry.stage <= up_to for part in entry.parts)
        return {*self.tables.values(), *fitted}

    def as_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=1, sort_keys=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Manifest":
        tree = json.loads(text)
        if tree["format"] > FORMAT:
            raise SnapshotError(f"This snapshot has format {tree['format']}. Upgrade partdb to open it.")
        return msgspec.convert(tree, cls)

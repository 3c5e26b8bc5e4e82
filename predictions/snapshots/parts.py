"""Parts: bytes stored once under their SHA-256, and shared between snapshots."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile, ZipFile


class SnapshotError(Exception):
    """A snapshot cannot give what was asked of it. The message is for the user."""


class DamagedPart(SnapshotError):
    def __init__(self, part: str) -> None:
        super().__init__(f"A stored part of the snapshot is missing or damaged ({part[:12]}).")


class PartStore(ABC):
    @abstractmethod
    def _read(self, part: str) -> bytes:
        """Raises FileNotFoundError or KeyError for a part that is not there."""

    @abstractmethod
    def _write(self, part: str, content: bytes) -> None: ...

    def get(self, part: str) -> bytes:
        try:
            content = self._read(part)
        except (FileNotFoundError, KeyError, BadZipFile):
            raise DamagedPart(part) from None
        if hashlib.sha256(content).hexdigest() != part:
            raise DamagedPart(part)
        return content

    def put(self, content: bytes) -> str:
        """Store the content, which also mends a damaged copy of it."""
        part = hashlib.sha256(content).hexdigest()
        if not self.intact([part]):
            self._write(part, content)
        return part

    def intact(self, parts: Iterable[str]) -> bool:
        try:
            for part in parts:
                self.get(part)
        except DamagedPart:
            return False
        return True


class MemoryStore(PartStore):
    def __init__(self) -> None:
        self._parts: dict[str, bytes] = {}

    def _read(self, part: str) -> bytes:
        return self._parts[part]

    def _write(self, part: str, content: bytes) -> None:
        self._parts[part] = content


class ZipStore(PartStore):
    """The `parts/` folder of a snapshot file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def _read(self, part: str) -> bytes:
        with ZipFile(self._path) as archive:
            return archive.read(f"parts/{part}")

    def _write(self, part: str, content: bytes) -> None:
        raise SnapshotError(f"{self._path.name} is read-only.")

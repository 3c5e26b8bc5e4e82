"""Slow features on disk, by structure and library version. The folder may be deleted at any time."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd


class FeatureCache:
    """One SQLite file for each version of a feature set, so that several workers can share it."""

    def __init__(self, folder: Path, name: str, version: str, names: Sequence[str]) -> None:
        self.names = pd.Index(names)
        digest = hashlib.sha256("\n".join([version, *names]).encode()).hexdigest()[:16]
        self.file = folder / f"{name}-{digest}.sqlite3"

    def read(self, forms: Sequence[str], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The rows that are known, indexed by form."""
        names = self.names if columns is None else pd.Index(columns)
        wanted = self.names.get_indexer(names)
        if (wanted < 0).any():
            raise KeyError(f"This version of the feature set has no {names[wanted < 0][0]}. Retrain the study.")
        rows = {}
        with closing(self._connect()) as database:
            for form in forms:
                if found := database.execute("SELECT row FROM features WHERE form = ?", [form]).fetchone():
                    rows[form] = np.frombuffer(found[0], "<f8")[wanted]
        return pd.DataFrame(np.reshape(list(rows.values()), (len(rows), len(names))), list(rows), names)

    def write(self, table: pd.DataFrame) -> None:
        rows = [row.tobytes() for row in table[self.names].to_numpy("<f8")]
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", zip(table.index, rows, strict=True))

    def _connect(self) -> sqlite3.Connection:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.file, timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS features (form TEXT PRIMARY KEY, row BLOB)")
        return database

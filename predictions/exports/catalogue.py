"""Every data set, as a table or as a file. One snapshot always gives the same rows."""

import hashlib
import io
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from curation.tables.writing import FORMATS, TableWriter, WriteError
from predictions.exports import records
from predictions.exports.bibtex import bibtex
from predictions.exports.columns import without_gaps_in_text
from predictions.exports.systems import enthalpy_equations, systems
from predictions.snapshots.snapshot import Snapshot

DATASETS: Mapping[str, Callable[[Snapshot], pd.DataFrame]] = {
    "solutes": records.solutes,
    "descriptor_sets": records.descriptor_sets,
    "solvents": records.solvents,
    "systems": systems,
    "enthalpy_equations": enthalpy_equations,
    "measurements": records.measurements,
    "references": records.references,
}
BIBTEX = ".bib"
PIECE = 100_000
"""Rows written at a time, so that their text is never all in memory."""


def dataset(snapshot: Snapshot, name: str) -> pd.DataFrame:
    """Absent text is empty, and an absent number is a gap. Raises WriteError for an unknown name."""
    if name not in DATASETS:
        raise WriteError(f"There is no data set “{name}”. Choose from: {', '.join(DATASETS)}.")
    return without_gaps_in_text(DATASETS[name](snapshot)).assign(snapshot=snapshot.number)


def suffixes(name: str) -> list[str]:
    return [*FORMATS, BIBTEX] if name == "references" else list(FORMATS)


def write_dataset(snapshot: Snapshot, name: str, file: Path | BinaryIO, suffix: str = "") -> int:
    """Write in the format of `suffix`, or of the path's. Returns the number of rows. Raises WriteError."""
    suffix = (suffix or (file.suffix if isinstance(file, Path) else "")).lower()
    if suffix not in suffixes(name):
        raise WriteError(f"Cannot write {name} as “{suffix}”. End the name with {', '.join(suffixes(name))}.")
    table = dataset(snapshot, name)
    if suffix == BIBTEX:
        (file.write_bytes if isinstance(file, Path) else file.write)(bibtex(table).encode())
    else:
        with TableWriter(file, suffix) as writer:
            for start in range(0, max(len(table), 1), PIECE):
                writer.write(table.iloc[start : start + PIECE])
    return len(table)


def release_files(snapshot: Snapshot) -> dict[str, bytes]:
    """Every data set as CSV, the references as BibTeX, and the sources' terms, by file name."""
    sources = snapshot.records["sources"].itertuples()
    files = {"TERMS.txt": "\n".join(f"{s.source}\nCredit: {s.credit}\nTerms: {s.terms}\n" for s in sources).encode()}
    for name, suffix in [*((name, ".csv") for name in DATASETS), ("references", BIBTEX)]:
        write_dataset(snapshot, name, content := io.BytesIO(), suffix)
        files[name + suffix] = content.getvalue()
    return files


def fingerprint(snapshot: Snapshot, name: str, suffix: str) -> str:
    """Equal for two files that have the same rows."""
    identity = f"{version('partdb')} {snapshot.number} {name}{suffix} {sorted(snapshot.manifest.parts())}"
    return hashlib.sha256(identity.encode()).hexdigest()[:32]

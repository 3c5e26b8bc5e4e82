"""A release: a snapshot that a curator has named, and the bundle by which others can check and cite it."""

import hashlib
from tempfile import TemporaryFile
from typing import IO

from django.core.exceptions import ValidationError

from predictions.exports.catalogue import release_files
from predictions.models import SnapshotEntry
from predictions.serving.live import open_snapshot


def name_release(entry: SnapshotEntry, name: str) -> None:
    """A name is for good, since papers cite it. Raises ValidationError."""
    name = SnapshotEntry._meta.get_field("release").clean(" ".join(name.split()), entry)
    if not name or not name.isprintable():
        raise ValidationError("Give the release a name, such as 2027.1.")
    if SnapshotEntry.objects.filter(release=name).exists():
        raise ValidationError(f"There is a release “{name}” already.")
    if not SnapshotEntry.objects.filter(pk=entry.pk, release="").update(release=name):
        raise ValidationError(f"Snapshot {entry.number} has a name already, and others may have cited it.")
    entry.release = name


def bundle(entry: SnapshotEntry) -> IO[bytes]:
    """A snapshot file that also holds the data sets, references, terms and checksums."""
    snapshot = open_snapshot(entry.number)
    manifest = snapshot.manifest.as_json().encode()
    files = release_files(snapshot) | {"CITATION.txt": _citation(entry, manifest).encode()}
    sums = {
        name: hashlib.sha256(content).hexdigest() for name, content in (files | {"manifest.json": manifest}).items()
    }
    sums |= {f"parts/{part}": part for part in snapshot.manifest.parts()}
    files["SHA256SUMS"] = "".join(f"{digest}  {name}\n" for name, digest in sorted(sums.items())).encode()
    file = TemporaryFile()  # noqa: SIM115 - the caller closes it.
    snapshot.write(file, files)
    file.seek(0)
    return file


def _citation(entry: SnapshotEntry, manifest: bytes) -> str:
    return (
        f"partdb release {entry.release} (snapshot {entry.number}), records as of {entry.frozen_at:%Y-%m-%d}.\n"
        f"SHA-256 of its manifest: {hashlib.sha256(manifest).hexdigest()}\n\n"
        "Cite the sources of the values that you use as well: see references.bib and TERMS.txt.\n"
        "To check these files: sha256sum --check SHA256SUMS\n"
    )

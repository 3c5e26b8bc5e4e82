"""What partdb knows about a published data set, and how it gets the files."""

import csv
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from curation.domain.entries import Contents, Row
from curation.models import ImportBatch

GITHUB = "https://raw.githubusercontent.com"
DOWNLOAD_TIMEOUT = 30


class DownloadError(Exception):
    """A source's file could not be had. The message says how to supply it."""


@dataclass(frozen=True)
class PinnedFile:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Source:
    key: str
    content: str
    credit: str
    terms: str
    read: Callable[..., Iterable[Row]]
    """Takes the path of each file."""
    files: Sequence[PinnedFile] = ()
    edition: Callable[[], str] = str
    """What the rows depend on beside the files, such as the version of a package."""
    distinct: bool = True
    revision: int = 0
    """Raised when `read` gives the same rows other origins, derivations or references. A site that has loaded an
    earlier revision gains these by loading the source again."""

    @property
    def checksum(self) -> str:
        return self.checksum_of(self.revision)

    def checksum_of(self, revision: int) -> str:
        parts = "".join(file.sha256 for file in self.files) + self.edition() + f"revision {revision}" * bool(revision)
        return self.files[0].sha256 if len(parts) == 64 and self.files else hashlib.sha256(parts.encode()).hexdigest()

    def batch(self, *, approve: bool, user: User | None = None) -> ImportBatch:
        """An unsaved batch for loading this source."""
        return ImportBatch(
            source=self.key,
            file_name=", ".join(file.name for file in self.files),
            checksum=self.checksum,
            credit=self.credit,
            terms=self.terms,
            approve=approve,
            created_by=user,
        )

    def contents(self) -> Contents:
        return Contents(list(self.read(*map(self._fetch, self.files))), self.distinct)

    def _fetch(self, file: PinnedFile) -> Path:
        import pooch
        import requests

        folder = Path(settings.PARTDB_SOURCES or settings.PARTDB_HOME / "sources") / self.key
        path = folder / file.name
        remedy = f"Save {file.url} as {path}, then run `partdb load {self.key} --approve`."
        if settings.PARTDB_SOURCES:
            if not path.is_file():
                raise DownloadError(f"PARTDB_SOURCES is set, but {path} is missing. {remedy}")
            if pooch.file_hash(path) != file.sha256:
                raise DownloadError(f"{path} is not the published file: its SHA-256 differs. {remedy}")
            return path
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(
                file.url, file.sha256, file.name, folder, downloader=pooch.HTTPDownloader(timeout=DOWNLOAD_TIMEOUT)
            )
        except requests.HTTPError as error:
            raise DownloadError(f"Could not download {file.name}: {error}. {remedy}") from error
        except requests.RequestException as error:
            raise DownloadError(f"Could not download {file.name}: no answer from its server. {remedy}") from error
        except ValueError as error:
            raise DownloadError(f"The download of {file.name} has the wrong SHA-256. {remedy}") from error
        return path


def csv_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row of a pinned file, whose layout is known, with its label."""
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file), start=2):
            yield f"Row {number}", row

"""Data sets and snapshot files. A snapshot never changes, so each file is written once and has an ETag."""

from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.views import APIView

from curation.tables.writing import FORMATS
from partdb.access import HEAVY
from partdb.api.errors import Conflict
from partdb.api.parameters import SnapshotQuery, validated
from predictions.exports.catalogue import BIBTEX, DATASETS, fingerprint, suffixes, write_dataset
from predictions.serving.live import open_snapshot
from predictions.snapshots.snapshot import STARTER_NUMBER

FOLDER, KEPT_FILES = "downloads", 20
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".tsv": "text/tab-separated-values; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".parquet": "application/vnd.apache.parquet",
    ".json": "application/json",
    ".sdf": "chemical/x-mdl-sdfile",
    ".bib": "application/x-bibtex; charset=utf-8",
    ".zip": "application/zip",
}


def file_responses(*endings: str) -> dict[Any, Any]:
    """For the schema."""
    kinds = {ending: OpenApiTypes.ANY if ending == ".json" else OpenApiTypes.BINARY for ending in endings}
    return {
        (200, MEDIA_TYPES[ending].split(";")[0]): OpenApiResponse(kind, "The file.") for ending, kind in kinds.items()
    }


def extension_parameter(*endings: str) -> OpenApiParameter:
    return OpenApiParameter("extension", str, "path", enum=[ending[1:] for ending in endings])


def attachment(file: IO[bytes], stem: str, suffix: str) -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=stem + suffix, content_type=MEDIA_TYPES[suffix])


_UNCHANGED = {304: OpenApiResponse(description="The ETag in If-None-Match still holds.")}


class Dataset(APIView):
    cost = HEAVY

    @extend_schema(
        parameters=[
            SnapshotQuery,
            OpenApiParameter("name", str, "path", enum=list(DATASETS)),
            extension_parameter(*FORMATS, BIBTEX),
        ],
        responses=file_responses(*FORMATS, BIBTEX) | _UNCHANGED,
    )
    def get(self, request: Request, name: str, extension: str) -> HttpResponseBase:
        """A whole data set from one snapshot, each row with its reference, credit and terms."""
        suffix, number = f".{extension}", validated(SnapshotQuery, request.query_params).get("snapshot")
        if name not in DATASETS:
            raise NotFound(f"There is no such data set. Choose from: {', '.join(DATASETS)}.")
        if suffix not in suffixes(name):
            raise NotFound(f"There is no such format of {name}. Choose from: {', '.join(suffixes(name))}.")
        snapshot = open_snapshot(number)
        if number is None and snapshot.number == STARTER_NUMBER:
            raise Conflict("This site has no snapshot of its own yet. Try again when it has trained.")
        tag, stem = fingerprint(snapshot, name, suffix), f"partdb-{name}-{snapshot.number}"
        return _download(request, tag, stem, suffix, lambda file: write_dataset(snapshot, name, file, suffix))


class SnapshotFile(APIView):
    cost = HEAVY

    @extend_schema(responses=file_responses(".zip") | _UNCHANGED)
    def get(self, request: Request, number: int) -> HttpResponseBase:
        """The snapshot's records and models in one file, from which `partdb.predict` answers with no server."""
        snapshot = open_snapshot(number)
        return _download(
            request, fingerprint(snapshot, "", ".zip"), f"partdb-snapshot-{number}", ".zip", snapshot.write
        )


def _download(request: Request, tag: str, stem: str, suffix: str, write: Callable[[Any], object]) -> HttpResponseBase:
    # Weak, since a workbook's bytes hold the time when it was written.
    etag = f'W/"{tag}"'
    response = get_conditional_response(request, etag) or attachment(_kept(f"{FOLDER}/{tag}", write), stem, suffix)
    response["ETag"], response["Cache-Control"] = etag, "private, no-cache"
    return response


def _kept(name: str, write: Callable[[Any], object]) -> IO[bytes]:
    with suppress(FileNotFoundError):
        return default_storage.open(name)
    file = TemporaryFile()  # noqa: SIM115 - the response closes it.
    write(file)
    with suppress(OSError):
        default_storage.save(name, File(file))
        names = [f"{FOLDER}/{each}" for each in default_storage.listdir(FOLDER)[1]]
        for old in sorted(names, key=default_storage.get_modified_time)[:-KEPT_FILES]:
            default_storage.delete(old)
    file.seek(0)
    return file

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.utils import timezone

from curation.importing.loading import load_source
from curation.models import ImportBatch, Measurement
from curation.sources import bradley
from curation.sources.source import DownloadError, PinnedFile
from curation.tasks import run_imports

CONTENT = b"name,smiles,mpC,min,max\nmade up,CCCCCCCCCCCCO,24,23,25\n"


@pytest.fixture
def published(db, tmp_path, settings, monkeypatch):
    """Where a local server looks for the file of `bradley`. It is not there yet."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    pinned = PinnedFile(f"http://127.0.0.1:{server.server_port}/points.csv", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(bradley, "SOURCE", replace(bradley.SOURCE, files=[pinned]))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings.PARTDB_SOURCES, settings.PARTDB_HOME = None, tmp_path / "home"
    yield tmp_path / "points.csv"
    server.shutdown()
    server.server_close()


def melting_points():
    return Measurement.objects.approved().filter(property__key="mp").count()


def test_a_failed_download_says_how_to_supply_the_file_and_is_tried_again(published):
    for _ in range(2):
        with pytest.raises(DownloadError, match=r"404.* Save http.* as .*bradley.points\.csv"):
            load_source("bradley", approve=True, retry=True)
    waiting = ImportBatch.objects.filter(source="bradley")
    waiting.update(retry_at=timezone.now())
    run_imports()
    assert waiting.get().retry_at > timezone.now()

    published.write_bytes(CONTENT)
    run_imports()
    assert melting_points() == 0, "not before its time"
    waiting.update(retry_at=timezone.now())
    run_imports()
    assert melting_points() == 1
    assert (waiting.get().state, waiting.get().error, waiting.get().terms) == ("done", "", bradley.SOURCE.terms)


def test_a_file_with_another_checksum_is_never_read(published, settings):
    published.write_bytes(CONTENT.replace(b"24", b"42"))
    with pytest.raises(DownloadError, match="wrong SHA-256"):
        load_source("bradley")
    settings.PARTDB_SOURCES = str(published.parent)
    (published.parent / "bradley").mkdir()
    published.rename(published.parent / "bradley" / published.name)
    with pytest.raises(DownloadError, match="SHA-256 differs"):
        load_source("bradley")


def test_a_file_supplied_by_hand_is_used_and_ends_the_retries(published, settings):
    with pytest.raises(DownloadError):
        load_source("bradley", approve=True, retry=True)
    (settings.PARTDB_HOME / "sources" / "bradley" / "points.csv").write_bytes(CONTENT)
    load_source("bradley", approve=True)
    assert melting_points() == 1
    assert ImportBatch.objects.get(source="bradley").retry_at is None

"""A local server that replies as told, in place of PubChem and Crossref."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        status, body = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def service(settings, monkeypatch):
    """Put (status, body) on `replies`. `asked` collects each request's (path, body)."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.asked = [], []
        settings.PARTDB_PUBCHEM_URL = settings.PARTDB_CROSSREF_URL = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

"""The web server."""

import logging
import socket
import threading
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver

logger = logging.getLogger(__name__)

THREADS = 4
MAX_REQUEST_BYTES = 256 * 2**20


def serve_web(listener: socket.socket) -> None:
    """Serves until SystemExit or Ctrl-C. Several processes can share one listening socket."""
    application = get_wsgi_application()
    proxy: dict[str, Any] = {}
    if settings.PARTDB_PROXY:
        headers = {"x-forwarded-proto", "x-forwarded-for"}
        proxy = {"trusted_proxy": settings.PARTDB_PROXY, "trusted_proxy_headers": headers}
    server = waitress.create_server(
        application, sockets=[listener], threads=THREADS, ident="", max_request_body_size=MAX_REQUEST_BYTES, **proxy
    )
    _warm_up()
    server.run()


def _warm_up() -> None:
    """Import the views and read the live snapshot now, so that the first visitor does not wait for them."""

    def read() -> None:
        from predictions.serving.live import open_predictor

        try:
            predictor = open_predictor()
            (route,) = predictor.routes([predictor.phase("CCCCO")], predictor.phases.water)
            predictor.log_k(predictor.describe([predictor.compound("CCCCCOCCC#N")]), route)
        except Exception:
            logger.exception("The live snapshot does not answer.")
        finally:
            connection.close()

    get_resolver().url_patterns  # noqa: B018
    threading.Thread(target=read, daemon=True).start()

"""The web server."""

import logging
import threading
from typing import Any

import waitress
from django.conf import settings
from django.db import connection
from django.urls import get_resolver

logger = logging.getLogger(__name__)

THREADS = 4
MAX_REQUEST_BYTES = 256 * 2**20


def web_server(host: str, port: int) -> Any:
    """A server that is already listening. Its `run()` serves until SystemExit or Ctrl-C."""
    from partdb.wsgi import application

    proxy: dict[str, Any] = {}
    if settings.SECURE_SSL_REDIRECT:
        # HTTPS ends at a reverse proxy, which is then the only one that can reach this port.
        proxy = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-proto", "x-forwarded-for"}}
    return waitress.create_server(
        application, host=host, port=port, threads=THREADS, ident="", max_request_body_size=MAX_REQUEST_BYTES, **proxy
    )


def warm_up() -> None:
    """Import the views and read the live snapshot now, so that the first visitor does not wait for them."""

    def read() -> None:
        from predictions.live import open_predictor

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

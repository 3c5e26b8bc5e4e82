"""Requests to outside services. They are made only when a curator asks, since a structure can be confidential."""

from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

TIMEOUT_SECONDS = 15
_RETRY = Retry(
    total=2,
    status_forcelist=[429, *range(500, 600)],
    allowed_methods=None,  # PubChem is asked by POST, which changes nothing there.
    connect=0,  # A service that is silent has had its time already.
    read=0,
    backoff_factor=0.5,
    retry_after_max=10,
    raise_on_status=False,
)


class ServiceError(Exception):
    """The service gave no usable answer, which says nothing about what was asked. The message is for the user."""


def ask(service: str, method: str, url: str, **arguments: Any) -> Any | None:
    """Return the JSON of the reply, or None if the service has no such entry. A busy or failing one is asked again."""
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            reply = session.request(method, url, timeout=TIMEOUT_SECONDS, headers={"User-Agent": "partdb"}, **arguments)
        if reply.status_code == 404:
            return None
        if reply.status_code in (429, 503):
            raise ServiceError(f"{service} is busy. Try again later.")
        reply.raise_for_status()
        return reply.json()
    except requests.RequestException as error:
        raise ServiceError(f"{service} gave no usable answer ({type(error).__name__}). Try again later.") from error

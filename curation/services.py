"""Requests to outside services. They are made only when a curator asks, since a structure can be confidential."""

import time
from typing import Any

import requests

ATTEMPTS = 3
LONGEST_WAIT = 10.0
"""Seconds."""


class ServiceError(Exception):
    """The service gave no usable answer, which says nothing about what was asked. The message is for the user."""


def ask(service: str, method: str, url: str, **arguments: Any) -> Any | None:
    """The JSON of the reply, or None if the service has no such entry. A busy service is asked again."""
    try:
        for attempt in range(1, ATTEMPTS + 1):
            reply = requests.request(method, url, timeout=15, headers={"User-Agent": "partdb"}, **arguments)
            if reply.status_code == 404:
                return None
            if reply.status_code not in (429, 503):
                reply.raise_for_status()
                return reply.json()
            if attempt < ATTEMPTS:
                wait = reply.headers.get("Retry-After", "")
                time.sleep(min(float(wait) if wait.isdecimal() else attempt, LONGEST_WAIT))
    except requests.RequestException as error:
        raise ServiceError(f"{service} gave no usable answer ({type(error).__name__}). Try again later.") from error
    raise ServiceError(f"{service} is busy. Try again later.")

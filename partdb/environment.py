"""Reads settings from environment variables. A value that makes no sense stops the start."""

import os
import secrets
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

MIN_SECRET_LENGTH = 50


def flag(name: str, default: bool) -> bool:
    answers = {"": default, "yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
    try:
        return answers[os.environ.get(name, "").strip().lower()]
    except KeyError:
        raise ImproperlyConfigured(f"Set {name} to yes or no.") from None


def number(name: str, default: float) -> float:
    try:
        return float(os.environ.get(name) or default)
    except ValueError:
        raise ImproperlyConfigured(f"Set {name} to a number.") from None


def listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def address(name: str, default: str) -> str:
    """Read one IP address, or * for any."""
    value = os.environ.get(name, "").strip() or default
    try:
        return value if value in ("", "*") else str(ip_address(value))
    except ValueError:
        raise ImproperlyConfigured(f"Set {name} to one IP address, or to * for any.") from None


def secret_key(file: Path | None) -> str:
    """PARTDB_SECRET_KEY, or else the key in `file`, which is made on first use. A team's site has no such file."""
    key = os.environ.get("PARTDB_SECRET_KEY", "")
    if len(key) >= MIN_SECRET_LENGTH:
        return key
    if key or file is None:
        raise ImproperlyConfigured(
            f"Set PARTDB_SECRET_KEY to at least {MIN_SECRET_LENGTH} random characters. To make one: "
            'python -c "import secrets; print(secrets.token_urlsafe(50))"'
        )
    with suppress(FileNotFoundError):
        if key := file.read_text():
            return key
    file.touch(mode=0o600)
    file.write_text(key := secrets.token_urlsafe(MIN_SECRET_LENGTH))
    return key

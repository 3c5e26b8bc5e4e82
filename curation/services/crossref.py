"""A reference's citation and year, from its DOI."""

import html
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.utils.html import strip_tags

from curation.services.client import ServiceError, ask


@dataclass(frozen=True)
class Work:
    citation: str
    year: int | None


def look_up(doi: str) -> Work | None:
    """None if Crossref does not hold the DOI, as for those of Zenodo and figshare. Raises ServiceError."""
    contact = {"mailto": settings.PARTDB_CONTACT_EMAIL} if settings.PARTDB_CONTACT_EMAIL else {}
    reply = ask("Crossref", "GET", f"{settings.PARTDB_CROSSREF_URL}/works/{quote(doi, safe='')}", params=contact)
    try:
        return reply and _work(reply["message"])
    except (AttributeError, LookupError, TypeError) as error:
        raise ServiceError("Crossref's answer could not be read.") from error


def _work(message: dict[str, Any]) -> Work:
    year = next(iter(message.get("issued", {}).get("date-parts", [[]])[0]), None)
    authors = "; ".join(
        ", ".join(filter(None, (author.get("family") or author.get("name"), author.get("given"))))
        for author in message.get("author", [])
    )
    title, journal = (next(iter(message.get(field, [])), "") for field in ("title", "container-title"))
    place = (journal, message.get("volume"), message.get("page") or message.get("article-number"))
    parts = (authors, title, ", ".join(filter(None, place)) + (f" ({year})" if year else ""))
    sentences = (" ".join(html.unescape(strip_tags(part)).split()).rstrip(".") for part in parts)
    return Work(". ".join(filter(None, sentences)) + ".", year)

"""BibTeX entries as one-line citations."""

import re
import unicodedata

_ENTRY = re.compile(r"^\s*@\w+\s*\{\s*([^,\s]+)\s*,", re.MULTILINE)
_FIELD = re.compile(r"""\b(\w+)\s*=\s*(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}|"([^"]*+)"|(\w+))""")
_PLACE = ("journal", "booktitle", "school", "howpublished", "volume", "pages")
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}


def read_citations(text: str) -> dict[str, str]:
    """By entry key: authors, year, title, journal, volume, pages and DOI, as far as they are given."""
    _, *parts = _ENTRY.split(text)
    return {key: _citation(body[:20_000]) or key for key, body in zip(parts[::2], parts[1::2], strict=True)}


def _citation(body: str) -> str:
    fields = {name.lower(): _plain("".join(values)) for name, *values in _FIELD.findall(body)}
    if "howpublished" in fields and not {"author", "title"} & set(fields):
        fields.pop("year", None)
    authors = fields.get("author", fields.get("editor", "")).replace(" and ", "; ")
    year = f"({fields['year']})" if "year" in fields else ""
    place = ", ".join(fields[name] for name in _PLACE if name in fields)
    doi = f"doi:{fields['doi']}" if fields.get("doi", "") not in place else ""
    return ". ".join(filter(None, [f"{authors} {year}".strip(), fields.get("title", "").rstrip("."), place, doi]))


def _plain(text: str) -> str:
    text = re.sub(r"""\\(['`"^~])\{?(\w)""", lambda accent: accent[2] + _ACCENTS[accent[1]], text)
    return unicodedata.normalize("NFC", " ".join(re.sub(r"[{}\\]", "", text).replace("--", "–").split()))

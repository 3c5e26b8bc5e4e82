"""CAS registry numbers, and what spreadsheets do to them."""

import re

_SHAPE = re.compile(r"0*([1-9]\d{1,6})-(\d\d)-(\d)", re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{2,4})[-/](\d\d?)[-/]0?(\d)(?:[ T]00:00(?::00)?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)[/.](\d\d?)[/.](\d{4})", re.ASCII)
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))


def _tidy(text: str) -> str:
    return text.strip().translate(_DASHES)


def normalise_cas(text: str) -> str | None:
    """The CAS number without padding, or None unless the text is one and its check digit holds."""
    match = _SHAPE.fullmatch(_tidy(text))
    if not match:
        return None
    total = sum(place * int(digit) for place, digit in enumerate(reversed(match[1] + match[2]), start=1))
    return "-".join(match.groups()) if total % 10 == int(match[3]) else None


def looks_like_cas(text: str) -> bool:
    """Whether the text was meant as a CAS number, even if it is mistyped or has become a date."""
    return bool(re.fullmatch(r"\d+([-/.])\d\d?\1\d+([ T]00:00(:00)?)?", _tidy(text), re.ASCII))


def cas_before_date(text: str) -> list[str]:
    """The valid CAS numbers that a spreadsheet could have turned into this date: 75-05-8 for 1975-05-08."""
    if match := _YEAR_FIRST.fullmatch(_tidy(text)):
        dates = [] if _SHAPE.fullmatch(_tidy(text)) else [match.groups()]
    elif match := _YEAR_LAST.fullmatch(_tidy(text)):
        dates = [(match[3], match[1], match[2]), (match[3], match[2], match[1])]
    else:
        return []
    spellings = [
        f"{start}-{int(month):02}-{int(day)}"
        for year, month, day in dates
        for start in ([year[2:], year] if len(year) == 4 and year[:2] in ("19", "20") else [year])
    ]
    return list(dict.fromkeys(filter(None, map(normalise_cas, spellings))))


def cas_problem(text: str) -> str:
    """Why the text is not a CAS number; empty if it is one."""
    if normalise_cas(text):
        return ""
    if originals := cas_before_date(text):
        return f"{text} looks like a CAS number that a spreadsheet made a date of. Try {' or '.join(originals)}."
    if _SHAPE.fullmatch(_tidy(text)):
        return f"The check digit of the CAS number {text} fails. Look for a mistyped digit."
    return f"{text} is not a CAS number, which is written like 71-43-2."

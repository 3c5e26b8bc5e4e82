"""References as BibTeX. A citation is free text, so each is a @misc entry that prints it whole."""

import re
import unicodedata

import pandas as pd

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_"},
        # BibTeX counts braces even after a backslash.
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)


def bibtex(references: pd.DataFrame) -> str:
    """Takes the columns id, reference, doi and year."""
    return "\n".join(entry(row.id, row.reference, row.doi, row.year) for row in references.itertuples())


def entry(key: int, citation: str, doi: str, year: float | None) -> str:
    author = re.search(r"[A-Za-z]{2,}", unicodedata.normalize("NFKD", citation).encode("ascii", "ignore").decode())
    stem, dated = author[0] if author else "partdb", "" if year is None or pd.isna(year) else str(int(year))
    fields = {
        "key": stem,
        "howpublished": " ".join(citation.split()).translate(_ESCAPES),
        "year": dated,
        "doi": re.sub(r"[{}\\]", "", doi),
    }
    body = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
    return f"@misc{{{stem.lower()}{dated}-{key},\n{body}}}\n"

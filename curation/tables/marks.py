"""Finds the cells in which a row says that its value is a prediction: a method, a type, a remark and the like."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from curation.tables.columns import QUANTITIES, Column, column_of
from curation.tables.numbers import NO, YES, is_gap
from curation.tables.provenance import (
    LONGEST,
    Claim,
    citation_claim,
    derivation_claim,
    is_bare_claim,
    mentions_prediction,
    method_claim,
    remark_claim,
    without_claim,
)
from curation.tables.rows import NUMBER
from curation.tables.tables import Table, tidy

_METHOD = re.compile(
    r"(?i)(?<![a-z])(?:data|value|result)?"
    r"(?:method(?:ology)?|technique|approach|origin|provenance|type|basis|determination|software|program|tool)s?\b"
)
_REMARK = re.compile(r"(?i)(?<![a-z])(?:remark|(?:foot)?note|comment|flag|status|quality|detail)s?\b")
_SOURCE = re.compile(r"(?i)(?<![a-z])(?:source|reference|ref)s?\b")
_GENERAL = re.compile(r"(?i)\b(?:data|values?|results?|of|for|is)\b|[?()\[\]:]")
_AFTER_NUMBER = re.compile(r"[^A-Za-z]*\d(?:[eE][-+]?\d+)?([^\d]*[A-Za-z]{3}.*)")


@dataclass(frozen=True)
class Mark:
    """A cell which says that a value is, or may be, a prediction."""

    header: str
    text: str
    claim: Claim
    about: str = ""
    """The header of the one value that it speaks of. It is empty if it speaks of the whole row."""
    is_method: bool = False


def predicted_columns(table: Table) -> list[str]:
    """Return the headers of the columns of values that are left unread because they are predicted."""
    return [
        header
        for header in table.frame.columns
        if header not in table.headings
        and header not in table.meanings
        and mentions_prediction(header)
        and not any(kind.search(_spaced(header)) for kind in (_METHOD, _REMARK, _SOURCE))
        and any(cell[-1:].isdigit() and cell not in ("0", "1") for cell in table.frame[header].tolist())
    ]


def find_marks(table: Table) -> dict[int, list[Mark]]:
    """Return the marks of each row that has any, by the row's position. A column left unread on purpose has none."""
    marks: dict[int, list[Mark]] = {}
    predicted = predicted_columns(table)
    for header in table.frame.columns:
        if header not in predicted and table.meanings.get(header, Column.METHOD) is not None:
            cells = table.frame[header].tolist()
            found = dict(_column_marks(table, header, set(cells), predicted))
            for row, cell in enumerate(cells if found else ()):
                if cell in found:
                    marks.setdefault(row, []).append(found[cell])
    return marks


def _column_marks(table: Table, header: str, cells: set[str], predicted: list[str]) -> Iterator[tuple[str, Mark]]:
    """Yield each of a column's distinct cells that is a mark."""
    column = table.headings[header].column if header in table.headings else None
    if column in QUANTITIES:
        for cell in cells:
            words = None if cell[-1:].isdigit() else _AFTER_NUMBER.fullmatch(cell[:LONGEST])
            if words and method_claim(words[1]) is Claim.PREDICTED:
                yield cell, Mark(header, tidy(cell), Claim.PREDICTED, header)
        return
    about = _subject_of_column(table, header)
    if not (read := _reader(header, column)) or about is None:
        return
    is_method = read is method_claim
    # Beside a column of predictions, the name of a program may only say where those came from.
    beside_predictions = is_method and not about and _value_before(table, header, predicted) in predicted
    if is_method and predicted and mentions_prediction(header):
        return
    for cell in cells:
        text = tidy(cell)
        if is_gap(text) or (text not in (*YES, *NO) and NUMBER.match(text) and text[-1].isdigit()):
            continue
        claim = read(text)
        if claim not in (Claim.PREDICTED, Claim.UNCLEAR):
            continue
        subject = _header_of(table, without_claim(text))
        if subject is None:
            continue
        if subject and not about:
            claim = method_claim(text)
        yield cell, Mark(header, text, Claim.UNCLEAR if beside_predictions else claim, about or subject, is_method)


def _reader(header: str, column: Column | None) -> Callable[[str], Claim] | None:
    """Return how to read a column's cells for a claim, or None for a column that makes none, such as the names."""
    if column is Column.DERIVATION:
        return derivation_claim
    if column in (Column.METHOD, Column.ORIGIN, Column.QUALIFIER, Column.UNIT):
        return method_claim
    if column in (Column.REFERENCE, Column.KIND) or (column is None and _SOURCE.search(_spaced(header))):
        return citation_claim
    if column is not None:
        return None
    if _METHOD.search(_spaced(header)):
        return method_claim
    if _REMARK.search(_spaced(header)):
        return remark_claim
    return _lone_claim if method_claim(header) is Claim.NONE else partial(_answer, header)


def _lone_claim(text: str) -> Claim:
    """Return the claim of a cell under an unknown header, which counts only if the cell says nothing else."""
    return method_claim(text) if len(text) < 40 and mentions_prediction(text) and is_bare_claim(text) else Claim.NONE


def _answer(header: str, text: str) -> Claim:
    """Return the claim of a cell under a header that asks, such as `is_predicted` or `exp/calc`."""
    asked, word = method_claim(header), text.casefold().rstrip(".")
    if asked is not Claim.UNCLEAR and word in (*YES, *NO):
        return Claim.PREDICTED if (word in YES) == (asked is Claim.PREDICTED) else Claim.MEASURED
    meant = {method_claim(each) for each in re.findall(r"[a-z]+", header.casefold()) if each.startswith(word)}
    meant.discard(Claim.NONE)
    return (meant.pop() if len(meant) == 1 else Claim.UNCLEAR) if meant else method_claim(text)


def _subject_of_column(table: Table, header: str) -> str | None:
    """Return the header that `log Kow method`, or one of several columns headed `type`, speaks of."""
    if sum(other.strip() == header.strip() for other in table.frame.columns) > 1:
        return _value_before(table, header, predicted_columns(table))
    rest = without_claim(_spaced(header))
    for words in (_METHOD, _REMARK, _SOURCE, _GENERAL):
        rest = words.sub(" ", rest)
    return "" if _key(rest) == _key(header) else _header_of(table, rest.strip())


def _header_of(table: Table, text: str) -> str | None:
    """Return the header that a text names. It is empty if it names nothing, and None for a column the table lacks."""
    if not _key(text):
        return ""
    column = column_of(text)
    for header in table.frame.columns:
        heading = table.headings.get(header)
        if (heading and heading.column is column) or _key(header.split("(")[0]) == _key(text):
            return str(header)
    return None if column in (*QUANTITIES, Column.UNCERTAINTY, Column.TEMPERATURE) else ""


def _value_before(table: Table, header: str, predicted: list[str]) -> str:
    """Return the header of the nearest column of values to the left, or an empty text."""
    before = table.frame.columns[: table.frame.columns.get_loc(header)]
    values = {name for name, heading in table.headings.items() if heading.column in QUANTITIES}.union(predicted)
    return next((name for name in reversed(before) if name in values), "")


def _spaced(header: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z]{3})", " ", header[:LONGEST])


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()

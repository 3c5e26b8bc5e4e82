"""Cells to numbers, with their qualifiers and units; to temperatures; and to yes or no."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from curation.domain.conditions import ZERO_CELSIUS
from curation.domain.errors import ReadError, quoted
from curation.domain.ranges import TEMPERATURE
from curation.domain.units import Dimension, parse_unit

GAPS = frozenset({"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "nd", "n.d."})
SENTINELS = frozenset({-123.0, -999.0, -999.9, -999.99, -9999.0, -99999.0, 9999.0, 99999.0})
"""Numbers that databases write for a gap."""
LARGEST = 1e100
YES = ("yes", "y", "true", "1", "1.0", "x")
NO = ("no", "n", "false", "0", "0.0")

_QUALIFIERS = {"<=": "<", "<": "<", "≤": "<", ">=": ">", ">": ">", "≥": ">", "~": "~", "≈": "~", "ca.": "~", "ca": "~"}
_SUPERSCRIPT = re.compile("(?<=[0-9])[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?!\d)|\d[\d.,]*|[.,]\d+)"
_POWER = r"(?:[eE]([-+]?\d+)| ?[x×*·] ?10\^([-+]?\d+))?"
_VALUE = re.compile(
    rf"({'|'.join(map(re.escape, _QUALIFIERS))})? ?([-+]?) ?({_DIGITS}){_POWER}"
    rf"(?: ?(?:±|\+/-) ?({_DIGITS}){_POWER})? ?([^\W\d_].*|[°%].*)?"
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_DECIMAL = re.compile(r"[-+−<>~]?(\d+([.,])\d+)")


class DecimalMark(Enum):
    """What a table's numbers show about the way it writes 1.5."""

    POINT = auto()
    COMMA = auto()

    @classmethod
    def of(cls, cells: Iterable[str]) -> "DecimalMark":
        """COMMA if some number can only have a decimal comma, and none can only have a decimal point."""
        found = cls.POINT
        for cell in cells:
            if (number := _DECIMAL.fullmatch(cell.strip())) and not _GROUPED[number[2]].fullmatch(number[1]):
                if number[2] == ".":
                    return cls.POINT
                found = cls.COMMA
        return found


@dataclass(frozen=True)
class Reported:
    """A value as its cell gives it, such as `<0.1 mg/L` or `2.5 ± 0.1`."""

    value: float
    qualifier: str = ""
    uncertainty: float | None = None
    unit: str = ""

    @property
    def is_sentinel(self) -> bool:
        return self.value in SENTINELS and not self.unit


def is_gap(text: str) -> bool:
    return text.strip().casefold() in GAPS


def parse_reported(text: str, mark: DecimalMark = DecimalMark.POINT) -> Reported | None:
    """None for a gap. Raises ReadError for anything that is not one number."""
    if is_gap(text):
        return None
    plain = text
    if not text.isascii():
        plain = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(r"^\g<0>", text).replace("º", "°"))
        plain = re.sub("[−–‐]", "-", plain)
    plain = " ".join(plain.split())
    found = _VALUE.fullmatch(plain) if len(plain) <= 100 else None
    if not found:
        is_range = re.fullmatch(r"-?[\d.,]+ ?(-|to) ?-?[\d.,]+\D*", plain[:100])
        hint = "is a range. Give one value, such as 121 ± 1" if is_range else "is not a number. Write it like -1.25"
        raise ReadError(f"{quoted(text)} {hint}.")
    qualifier, sign, digits, power, times, error, error_power, error_times, unit = found.groups()
    if error and (error_power or error_times) and not (power or times):
        raise ReadError(f"In {quoted(text)} the power of ten may belong to both numbers. Write it on each.")
    return Reported(
        _float(digits, power or times, mark, text) * (-1 if sign == "-" else 1),
        _QUALIFIERS.get(qualifier, ""),
        _float(error, error_power or error_times, mark, text) if error else None,
        unit or "",
    )


def _float(digits: str, power: str | None, mark: DecimalMark, text: str) -> float:
    digits = re.sub("[ '’]", "", digits)
    marks = [character for character in digits if character in ".,"]
    usual = "," if mark is DecimalMark.COMMA else "."
    if len(marks) == 1 and marks[0] != usual and not power and _GROUPED[marks[0]].fullmatch(digits):
        whole, decimal = re.sub("[.,]", "", digits), re.sub("[.,]", usual, digits)
        raise ReadError(f"{quoted(text)} is ambiguous in this table. Write it as {whole} or as {decimal}.")
    if len(marks) > 1:
        whole, _, fraction = digits.rpartition(marks[-1]) if marks[0] != marks[-1] else (digits, "", "")
        if not _GROUPED[marks[0]].fullmatch(whole):
            raise ReadError(f"{quoted(text)} is not a number. Write it like -1.25.")
        digits = f"{whole.replace(marks[0], '')}.{fraction}"
    value = float(f"{digits.replace(',', '.')}e{power or 0}")
    if value > LARGEST:
        raise ReadError(f"{quoted(text)} is too large to be a measured value.")
    return value


def parse_number(text: str, mark: DecimalMark = DecimalMark.POINT) -> float | None:
    """A plain number, or None for a gap or a sentinel. A qualifier or a unit is an error."""
    reported = parse_reported(text, mark)
    if reported is None or reported.is_sentinel:
        return None
    if reported.qualifier or reported.unit:
        raise ReadError(f"{quoted(text)} is not a plain number. Give the number alone, or leave the cell empty.")
    return reported.value


def parse_temperature(text: str, unit: str = "", mark: DecimalMark = DecimalMark.POINT) -> float | None:
    """Kelvin, or None for a gap. Without a unit, 25 can only be °C and 298 can only be K."""
    if text.strip().casefold() in ("rt", "r.t.", "room temperature"):
        return ZERO_CELSIUS + 25
    reported = parse_reported(text, mark)
    if reported is None:
        return None
    if reported.qualifier in ("<", ">") or reported.is_sentinel:
        raise ReadError(f"{quoted(text)} is not one temperature. Give one, or leave the cell empty for 25 °C.")
    unit = (
        reported.unit
        or unit
        or ("°C" if -40 <= reported.value <= 110 else "" if TEMPERATURE.why_unlikely(reported.value) else "K")
    )
    if not unit:
        raise ReadError(f"The temperature {quoted(text)} could be in K or in °C. Write its unit.")
    kelvin = round(parse_unit(unit, (Dimension.TEMPERATURE,)).to_standard(reported.value) + ZERO_CELSIUS, 9)
    if TEMPERATURE.why_impossible(kelvin):
        raise ReadError(f"The temperature {quoted(text)} comes to {kelvin:g} K. Check its unit.")
    return kelvin


def parse_yes_no(text: str) -> bool | None:
    """None for a gap."""
    word = unicodedata.normalize("NFKC", text).strip().casefold()
    if word in GAPS:
        return None
    if word.rstrip(".") in (*YES, "wet", "outlier"):
        return True
    if word.rstrip(".") in (*NO, "dry"):
        return False
    raise ReadError(f"{quoted(text)} is neither yes nor no.")

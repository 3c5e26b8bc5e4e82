from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.tables import Column, ReadError, parse_number, parse_temperature, parse_yes_no
from curation.tables.columns import read_heading, read_headings
from curation.tables.numbers import DecimalMark, Reported, parse_reported


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("−0.77", -0.77), ("–0,77", -0.77), ("２．８１", 2.81), (".5", 0.5), ("+3.", 3), ("0,125", 0.125)],
        *[("1.2E-3", 0.0012), ("1.2 × 10⁻³", 0.0012), ("1,2x10^3", 1200), ("1,234.5", 1234.5), ("1.234,5", 1234.5)],
        *[("1\u202f234,5", 1234.5), ("1'234", 1234), ("1,234,567", 1234567)],
        *[("", None), ("N/A", None), ("-123", None), ("−999.0", None)],
    ],
)
def test_numbers_as_people_write_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    "text",
    ["10²", "1,234", "1.2.3", "1 2", "(0.77)", "0.77-", "<0.1", "2 mg", "1e999", "inf", "1_000", "1/2", "5%", "1-2"],
)
def test_what_is_not_one_plain_number_is_refused(text):
    with pytest.raises(ReadError):
        parse_number(text)


def test_the_tables_other_numbers_settle_three_digits_after_a_mark():
    commas = DecimalMark.of(["1,234", "0,5", "2.000"])
    assert parse_number("1,234", commas) == 1.234
    with pytest.raises(ReadError, match="2000 or as 2,000"):
        parse_number("2.000", commas)
    assert DecimalMark.of(["1,234", "0,5", "0.5"]) is DecimalMark.POINT


def test_a_cell_may_hold_a_qualifier_an_uncertainty_and_a_unit():
    assert parse_reported("≤ 2,5 ± 0,1 mg/L") == Reported(2.5, "<", 0.1, "mg/L")
    assert parse_reported("2.5 ± 0.1 × 10^3 Pa".replace("2.5", "2.5e3")) == Reported(2500, "", 100, "Pa")


@pytest.mark.parametrize(
    ("text", "unit", "kelvin"),
    [
        ("25", "", 298.15),
        ("298", "", 298),
        ("37 °C", "K", 310.15),
        ("250", "°C", 523.15),
        ("77", "°F", 298.15),
        ("", "", None),
    ],
)
def test_temperatures(text, unit, kelvin):
    assert parse_temperature(text, unit) == kelvin


@pytest.mark.parametrize(("text", "unit"), [("150", ""), ("25", "K"), ("<25", ""), ("25 Pa", ""), ("-999", "")])
def test_a_doubtful_temperature_is_refused(text, unit):
    with pytest.raises(ReadError):
        parse_temperature(text, unit)


def test_yes_and_no():
    assert [parse_yes_no(text) for text in ("Yes.", "TRUE", "dry", "0", " ")] == [True, True, False, False, None]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(-1e99, 1e99), st.sampled_from(["{!r}", "{:.17e}"]), st.booleans())
def test_any_number_reads_back_with_either_mark(value, spelling, comma):
    text = spelling.format(value).replace("-", "−").replace(".", "," if comma else ".")
    assert parse_reported(text, DecimalMark.COMMA if comma else DecimalMark.POINT).value == value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789.,eE+-−±<~ ×^²⁻'٣/(K°", max_size=12))
def test_any_text_gives_a_number_or_a_message(text):
    read_heading(text)
    for parse in (parse_number, parse_temperature):
        with suppress(ReadError):
            assert abs(parse(text) or 0) <= 1e100


@pytest.mark.parametrize(
    ("header", "column", "unit"),
    [
        (" Canonical SMILES", Column.SMILES, ""),
        ("CAS No.", Column.CAS, ""),
        ("temperature_k", Column.TEMPERATURE, "K"),
        ("T / °C", Column.TEMPERATURE, "°C"),
        ("LOG_K", Column.LOG_K, ""),
        ("log10 Kow", Column.LOG_KOW, ""),
        ("Solubility, mg/L", Column.LOG_S, "mg/L"),
    ],
)
def test_headers_under_their_usual_spellings(header, column, unit):
    assert (read_heading(header).column, read_heading(header).unit) == (column, unit)


@pytest.mark.parametrize(
    "header",
    [
        "MolLogP",
        "predicted log Kow",
        "log Kow (predicted)",
        "E_low",
        "E (calc)",
        "S (mg/L)",
        "name (solvent A)",
        "solvent/water",
        "pKa",
        "#",
    ],
)
def test_other_headers_are_not_guessed_at(header):
    assert read_heading(header) is None


def test_letter_case_tells_descriptors_from_system_parameters():
    assert [heading.column for heading in read_headings(["smiles", "S", "s", "c"])] == ["smiles", "S", "s", "c"]

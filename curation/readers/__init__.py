"""Files to tables of text, and text to numbers. No Django."""

from curation.domain.errors import ReadError
from curation.readers.columns import Column
from curation.readers.files import SUFFIXES, read_chunks, read_table
from curation.readers.numbers import parse_number, parse_temperature, parse_yes_no
from curation.readers.tables import Table

__all__ = [
    "SUFFIXES",
    "Column",
    "ReadError",
    "Table",
    "parse_number",
    "parse_temperature",
    "parse_yes_no",
    "read_chunks",
    "read_table",
]

"""The most that partdb reads. Beyond these, a file is refused before the work begins."""

import zipfile
from typing import BinaryIO

from curation.domain.errors import ReadError

MEGABYTE = 2**20

MAX_BYTES = 100 * MEGABYTE
"""Of a file that is held in memory. CSV, TSV, .smi, SDF and Parquet read in chunks may be of any length."""
MAX_UNPACKED_BYTES = 300 * MEGABYTE
MAX_ROWS = 250_000
"""Of a table that is held in memory."""
MAX_COLUMNS = 5_000
MAX_CELLS = 10_000_000
MAX_LINE = 1_000_000
"""Characters of a line, or of an SDF record."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ReadError(f"The file has {size / MEGABYTE:,.0f} MB, and the limit is {MAX_BYTES // MEGABYTE}. Split it.")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ReadError(f"The table has more than {limit:,} {what}, which is the limit. Split it.")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ReadError(
            f"The file unpacks to {size / MEGABYTE:,.0f} MB, and the limit is {MAX_UNPACKED_BYTES // MEGABYTE}. "
            "Split it."
        )


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    """`zipfile` reads no more of a member than its stated size, so the stated sizes can be trusted."""
    archive = zipfile.ZipFile(file)
    check_unpacked(sum(member.file_size for member in archive.infolist()))
    return archive

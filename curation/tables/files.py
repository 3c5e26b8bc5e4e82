"""Opens a file of any format by its extension, whole or in chunks."""

import codecs
import io
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import BinaryIO

import pandas as pd

from curation.domain.errors import ReadError, quoted
from curation.tables import limits
from curation.tables.delimited import read_delimited, read_smi
from curation.tables.limits import check_shape, check_size
from curation.tables.sdf import read_sdf
from curation.tables.tables import Line, Sheet, Table

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_SMI = (".smi", ".smiles")
_SDF = (".sdf", ".sd", ".mol")
_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_QSARDB = (".zip", ".qdb")
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, *_SDF, *_SMI, *_QSARDB, ".parquet", ".json")


def read_table(file: Path | BinaryIO, name: str = "", *, sheet: str = "", encoding: str = "") -> Table:
    """The whole table. `name` gives the format by its extension, where `file` is not a path."""
    with _opened(file, name, sheet, encoding, whole=True) as found:
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(len(found.headers), 1))
        lines = list(islice(found.lines, most + 1))
        check_shape(len(lines), len(found.headers))
        return _table(found, lines)


def read_chunks(
    file: Path | BinaryIO, name: str = "", *, rows: int = 5_000, sheet: str = "", encoding: str = ""
) -> Iterator[Table]:
    """The table in pieces with the same headers: always one, even if empty. Text and Parquet files are streamed."""
    with _opened(file, name, sheet, encoding, whole=False) as found:
        yield _table(found, list(islice(found.lines, rows)))
        while lines := list(islice(found.lines, rows)):
            yield _table(found, lines)


def suffix_of(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise ReadError(f"Cannot tell the format of {quoted(PurePath(name).name)}. Save it as {', '.join(SUFFIXES)}.")
    return suffix


def _table(sheet: Sheet, lines: Sequence[Line]) -> Table:
    labels = pd.Index([line.label for line in lines], dtype=object)
    return Table(
        pd.DataFrame([line.cells for line in lines], index=labels, columns=list(sheet.headers), dtype=object),
        {line.label: line.problem for line in lines if line.problem},
        {line.label: line.molfile for line in lines if line.molfile},
        sheet.units,
        sheet.meanings,
        sheet.notes,
        sheet.doubts,
    )


@contextmanager
def _opened(file: Path | BinaryIO, name: str, sheet: str, encoding: str, *, whole: bool) -> Iterator[Sheet]:
    name = name or str(file if isinstance(file, PurePath) else getattr(file, "name", ""))
    suffix = suffix_of(name)
    with ExitStack() as stack:
        stream = stack.enter_context(file.open("rb")) if isinstance(file, Path) else file
        if whole or suffix in (*_WORKBOOKS, *_QSARDB, ".json"):
            check_size(stream.seek(0, io.SEEK_END))
            stream.seek(0)

        def lines() -> Iterator[str]:
            return stack.enter_context(closing(_text_lines(stream, encoding or "utf-8")))

        with _blaming_the_file(suffix):
            yield _read(suffix, stream, lines, sheet)


def _read(suffix: str, stream: BinaryIO, lines: Callable[[], Iterator[str]], sheet: str) -> Sheet:
    if suffix in _DELIMITED:
        return read_delimited(lines())
    if suffix in _SMI:
        return read_smi(lines())
    if suffix in _SDF:
        return read_sdf(lines)
    from curation.tables import qsardb, spreadsheets, typed

    if suffix in _WORKBOOKS:
        return spreadsheets.read_workbook(stream, sheet)
    if suffix in _QSARDB:
        return qsardb.read_qsardb(stream)
    return typed.read_json(lines()) if suffix == ".json" else typed.read_parquet(stream)


def _text_lines(stream: BinaryIO, encoding: str) -> Generator[str]:
    if stream.seekable():
        stream.seek(0)
    try:
        text = io.TextIOWrapper(
            stream, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, newline=""
        )
    except LookupError:
        raise ReadError(f"There is no encoding {quoted(encoding)}. Try utf-8, cp1252 or utf-16.") from None
    try:
        for index, line in enumerate(iter(partial(text.readline, limits.MAX_LINE), "")):
            if len(line) == limits.MAX_LINE:
                raise ReadError(f"A line has more than {limits.MAX_LINE:,} characters, which is the limit.")
            # UTF-16 without a byte-order mark is also valid UTF-8.
            if index == 0 and "\0" in line[:2]:
                raise UnicodeError
            yield line
    except UnicodeError:
        raise ReadError(
            f"The file's text is not in the encoding {encoding.upper()}. Save it as “CSV UTF-8” or as XLSX, or name "
            "its encoding, such as cp1252 or utf-16."
        ) from None
    finally:
        # The stream is the caller's to close.
        if not stream.closed:
            text.detach()


@contextmanager
def _blaming_the_file(suffix: str) -> Iterator[None]:
    """A damaged zip, workbook or Parquet file fails in its library in many ways, a Rust panic among them."""
    try:
        yield
    except (ReadError, MemoryError):
        raise
    except BaseException as error:
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_failure or suffix in (*_DELIMITED, *_SMI, *_SDF):
            raise
        raise ReadError(
            f"The file is damaged, has a password, or is not a {suffix} file. Save it again, or check its extension."
        ) from error

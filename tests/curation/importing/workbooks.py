"""Writes one small table as CSV, XLSX or ODS."""

import csv
import zipfile
from itertools import takewhile

import openpyxl

SUFFIXES = [".csv", ".xlsx", ".ods"]
MERGED = "<"
"""A cell that is merged into the one on its left. A spreadsheet saves it to CSV as an empty one."""


def save(text, path):
    rows = list(csv.reader(text.splitlines()))
    {".csv": _csv, ".xlsx": _xlsx, ".ods": _ods}[path.suffix](rows, path)
    return path


def _span(row, index):
    return 1 + len(list(takewhile(MERGED.__eq__, row[index + 1 :])))


def _csv(rows, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([cell * (cell != MERGED) for cell in row] for row in rows)


def _xlsx(rows, path):
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, start=1):
        for index, cell in enumerate(row):
            if cell and cell != MERGED:
                book.active.cell(number, index + 1, cell)
                if (span := _span(row, index)) > 1:
                    book.active.merge_cells(None, number, index + 1, number, index + span)
    book.save(path)


def _ods(rows, path):
    def cell(row, index):
        if row[index] in ("", MERGED):
            return "<table:covered-table-cell/>" if row[index] else "<table:table-cell/>"
        span = f' table:number-columns-spanned="{_span(row, index)}"' * (_span(row, index) > 1)
        return f'<table:table-cell office:value-type="string"{span}><text:p>{row[index]}</text:p></table:table-cell>'

    lines = ("".join(cell(row or [""], index) for index in range(len(row) or 1)) for row in rows)
    body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    spaces = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="a">{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )

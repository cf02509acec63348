"""A workbook's sheets as rows of text, as its owner sees them."""

import io
import math
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from market_core.errors import UserError
from market_files.amounts import Number

MOST_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 20_000_000
"""In all sheets, each counted from A1 to its last row and column that hold anything."""
FREE_CELLS = 2_000_000
"""Empty cells take memory too, so a workbook may span only so many, and one more for each of its bytes."""

_XLSX_CELL = re.compile(rb'<(?:\w+:)?c\s(?:[^<>]*\s)?r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>\s*<[^/]')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)((?:\s[^<>]*)?)/?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')

Span = tuple[int, int]
"""The last row and column of a sheet that hold anything, counted from 1."""


def sheets_of(name: str, content: bytes) -> dict[str, list[list[str]]]:
    """Hidden sheets come last."""
    sheets, spans = {}, []
    try:
        size = _checked_size(name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for each in sorted(book.sheets_metadata, key=lambda each: each.visible != SheetVisibleEnum.Visible):
            # 0.12 warns that it is not told to load merged cells, and 0.11 can't be told.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                sheet = book.get_sheet_by_name(each.name)
            bottom, right = sheet.end or (0, 0)
            spans.append((bottom + 1, right + 1))
            _check_spans(name, spans, size)
            sheets[each.name] = _rows(sheet)
    except (CalamineError, BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{name} can't be opened as a workbook: {error}. Save it again, or as CSV.") from None
    return sheets


def _checked_size(name: str, content: bytes) -> int:
    """Its unpacked bytes. Calamine lays out a sheet's whole span, so XML is measured before it gets there."""
    if not is_zipfile(io.BytesIO(content)):
        return len(content)
    book = ZipFile(io.BytesIO(content))
    if (size := sum(part.file_size for part in book.infolist())) > MOST_UNPACKED_BYTES:
        raise UserError(
            f"{name} unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB, the most that can be read. "
            "Save the table as CSV."
        )
    spans = [_xlsx_span(book.read(part)) for part in book.namelist() if re.search("sheets/[^/]+xml$", part)]
    if "content.xml" in book.namelist():
        spans += _ods_spans(book.read("content.xml"))
    _check_spans(name, spans, size)
    return size


def _check_spans(name: str, spans: list[Span], size: int) -> None:
    most = min(MOST_CELLS, FREE_CELLS + size)
    if sum(map(math.prod, spans)) > most:
        height, width = max(spans, key=math.prod)
        raise UserError(
            f"{name} spans over {most:,} cells, the most that can be read from a file of its size. A sheet "
            f"reaches row {height:,} and column {width:,}. Clear any stray cell, or save the table as CSV."
        )


def _xlsx_span(xml: bytes) -> Span:
    last_rows = {cell[1]: cell[2] for cell in _XLSX_CELL.finditer(xml)}
    columns = [sum((each - 64) * 26**n for n, each in enumerate(letters[::-1])) for letters in last_rows]
    return max(map(int, last_rows.values()), default=0), max(columns, default=0)


def _ods_spans(xml: bytes) -> Iterator[Span]:
    row = column = height = width = 0
    for tag, attributes in map(re.Match.groups, _ODS_TAG.finditer(xml)):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            yield height, width
            row = height = width = 0
        elif tag == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in attributes:
                height, width = row, max(width, column)
    yield height, width


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged down over several rows, as a day's date often is, holds for each of them."""
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    with suppress(CalamineError):  # it knows no merged cells in .ods
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_text(cell: Any) -> str:
    return Number(f"{cell:.15g}") if type(cell) in (int, float) and math.isfinite(cell) else str(cell)

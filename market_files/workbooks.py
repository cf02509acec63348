"""A workbook's sheets as rows of text, as its owner sees them."""

import io
import math
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from market_core.errors import UserError
from market_files.amounts import Number

MOST_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 20_000_000
"""In all sheets, each counted from A1 to its last row and column that hold anything."""


def sheets_of(name: str, content: bytes) -> dict[str, list[list[str]]]:
    """Hidden sheets come last."""
    sheets, cells = {}, 0
    try:
        _check_unpacked_size(name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for each in sorted(book.sheets_metadata, key=lambda each: each.visible != SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(each.name)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            if (cells := cells + height * width) > MOST_CELLS:
                raise UserError(
                    f"{name} spans over {MOST_CELLS:,} cells, the most that can be read. Its sheet "
                    f"{each.name!r} reaches row {height:,} and column {width:,}. Save the table as CSV."
                )
            sheets[each.name] = _rows(sheet)
    except (CalamineError, BadZipFile) as error:
        raise UserError(f"{name} can't be opened as a workbook: {error}. Save it again, or as CSV.") from None
    return sheets


def _check_unpacked_size(name: str, content: bytes) -> None:
    parts = ZipFile(io.BytesIO(content)).infolist() if is_zipfile(io.BytesIO(content)) else ()
    if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
        raise UserError(
            f"{name} unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB, the most that can be read. "
            "Save the table as CSV."
        )


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged down over several rows, as a day's date often is, holds for each of them."""
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_text(cell: Any) -> str:
    return Number(f"{cell:.15g}") if type(cell) in (int, float) and math.isfinite(cell) else str(cell)

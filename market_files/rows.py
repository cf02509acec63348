"""A CSV file or a workbook as rows of text."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from market_core.errors import UserError, brief
from market_files.workbooks import sheets_of

MOST_BYTES = 200_000_000
MOST_BROKEN_LINES = 1_000
SEPARATORS = ",;\t|"
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Row(NamedTuple):
    line: int
    """The one on which it starts."""
    cells: list[str] | None
    """None if its quotes are broken."""


class Table(NamedTuple):
    """One way to read a file: a workbook's sheet, or text split at one separator."""

    sheet: str | None
    separator: str | None
    top: list[Row]
    """The first rows that hold anything."""
    below: Callable[[Row], Iterator[Row]]
    """The rows that hold anything, after this one."""


def tables_of(path: Path, encoding: str, top_rows: int) -> list[Table]:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise UserError(f"{path.name} is over {MOST_BYTES // 10**6} MB, the most that can be read.")
    if path.suffix.lower() in WORKBOOKS:
        return [
            Table(name, None, rows[:top_rows], partial(_rows_below, rows))
            for name, rows in _sheets(path.name, content).items()
        ]
    text = _text(path.name, content, encoding)
    return [
        Table(None, mark, _top(text, mark, top_rows), partial(_records_below, path.name, text, mark))
        for mark in SEPARATORS
    ]


def _sheets(name: str, content: bytes) -> dict[str, list[Row]]:
    return {
        title: [Row(line, cells) for line, cells in enumerate(rows, 1) if "".join(cells).strip()]
        for title, rows in sheets_of(name, content).items()
    }


def _rows_below(rows: list[Row], header: Row) -> Iterator[Row]:
    return (row for row in rows if row.line > header.line)


def _text(name: str, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UserError(f"Unknown encoding {brief(encoding)}. Try utf-8, cp1252 or utf-16.") from None
    except UnicodeError:
        raise UserError(
            f"{name} is not {encoding} text. Save it as CSV UTF-8 or as .xlsx, or name its encoding, "
            "such as cp1252, gb18030 or utf-16."
        ) from None


def _top(text: str, separator: str, count: int) -> list[Row]:
    lines = io.StringIO(text[: csv.field_size_limit()], newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    with suppress(csv.Error):
        while len(rows) < count and (cells := next(reader, None)) is not None:
            if "".join(cells).strip():
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    return rows


def _records_below(name: str, text: str, separator: str, header: Row) -> Iterator[Row]:
    """A line with broken quotes would swallow those after it, so reading starts afresh on the next."""
    lines = io.StringIO(text, newline="").readlines()
    done = header.line + "".join(header.cells or ()).count("\n")
    for _ in range(MOST_BROKEN_LINES):
        start = done
        reader = csv.reader(
            islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield Row(done + 1, cells)
                done = start + reader.line_num
        except csv.Error:
            done += 1
            yield Row(done, None)
        else:
            return
    raise UserError(f"{name}, line {done} is not valid CSV, like many before it. Check its quotes.")

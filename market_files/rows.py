"""A CSV file or a workbook as rows of text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from market_core.errors import UserError, brief
from market_files.notices import undecodable
from market_files.workbooks import sheets_of

MOST_BYTES = 200_000_000
MOST_BROKEN_LINES = 1_000
SEPARATORS = ",;\t|"
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Row(NamedTuple):
    line: int
    """The one on which it starts."""
    cells: list[str]
    """Empty if its quotes are broken."""


class Table(NamedTuple):
    """One way to read a file: a workbook's sheet, or text split at one separator."""

    sheet: str | None
    separator: str | None
    rows: Iterator[Row]
    """Those that hold anything."""


def tables_of(path: Path, encoding: str) -> list[Table]:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise UserError(f"{path.name} is over {MOST_BYTES // 10**6} MB, the most that can be read.")
    if path.suffix.lower() in WORKBOOKS:
        return [Table(title, None, _filled(rows)) for title, rows in sheets_of(path.name, content).items()]
    try:
        lines = io.StringIO(content.decode(encoding).removeprefix("\ufeff"), newline="").readlines()
    except UnicodeDecodeError as error:
        raise UserError(f"{undecodable(path.name, error)}, or name its encoding.") from None
    except (LookupError, UnicodeError):
        raise UserError(f"Unknown encoding {brief(encoding)}. Try utf-8, cp1252 or utf-16.") from None
    return [Table(None, mark, _records(path.name, lines, mark)) for mark in SEPARATORS]


def _filled(rows: list[list[str]]) -> Iterator[Row]:
    return (Row(line, cells) for line, cells in enumerate(rows, 1) if "".join(cells).strip())


def _records(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    """A line with broken quotes would swallow those after it, so reading starts afresh on the next."""
    done = 0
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
            yield Row(done, [])
        else:
            return
    raise UserError(f"{name}, line {done} is not valid CSV, like many before it. Check its quotes.")

"""The one place that reads a user's table. What could be read in two ways is reported, never guessed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path

from market_core.errors import MOST_CHOICES_LISTED, UserError, brief, unknown
from market_files.amounts import DECIMAL_MARKS, Number, currency_sign, readings, usual_sign
from market_files.notices import Skipped, is_few, warn
from market_files.rows import Row, Table, tables_of

MOST_ROWS = 2_000_000
MOST_TITLE_ROWS = 50
BROKEN_QUOTES = "the quotes don't pair up"
TOO_MANY_CELLS = "there are more cells than headings"
_PLAIN_UNITS = ("units", "pcs", "each", "utc", "local")
_UNSEEN = re.compile(r"[\x00\u200b]|\x1b\[[0-9;]*m")
"""Padding, spaces of no width, and a terminal's colour codes."""

Columns = Mapping[str, str | Sequence[str]]
"""For each key of the caller's choosing, the column's heading, or its possible headings, best first."""


class MissingColumn(UserError):
    """A required column is not there. The caller may add how to name it."""

    key = ""


@dataclass(frozen=True)
class Sheet:
    """The wanted columns of a file, without its title, empty rows and repeated headers."""

    name: str
    headings: Mapping[str, str]
    """The heading of each column that was found, by its key."""
    other_headings: Sequence[str]
    lines: Sequence[int]
    """The line of the file on which each row starts."""
    cells: Mapping[str, Sequence[str]]
    """Each column's text, by its key, with runs of white space made one space and the ends trimmed."""
    broken: Skipped
    """The lines that could not be split into the header's columns."""

    def place(self, row: int, key: str) -> str:
        """The start of a message about one cell."""
        return f"{self.name}, line {self.lines[row]}: {self.headings[key]} {brief(self.cells[key][row])}"

    def has_heading(self, key: str, choices: Sequence[str]) -> bool:
        return bool(_places([self.headings[key]], {key: choices}))

    def numbers(self, key: str, decimal: str | None = None, remedy: str = "") -> list[Decimal | None]:
        """A column of numbers or money, with None where a cell holds neither.

        1,234 is read as the column's other cells show, unless `decimal` names the decimal mark.
        `remedy` tells the user how to name it.
        """
        if decimal not in (None, *DECIMAL_MARKS):
            raise UserError(f"The decimal mark is '.' or ',', not {brief(decimal)}.")
        cells, marks = self.cells[key], (decimal,) if decimal else DECIMAL_MARKS
        typed = dict.fromkeys(text for text in cells if not isinstance(text, Number))
        by_text = {text: readings(text, marks) for text in typed}
        marks_seen = {mark for found in by_text.values() if len(found) == 1 for mark in found}
        values: dict[str, Decimal | None] = {}
        for text, found in by_text.items():
            if len(set(found.values())) < 2:
                values[text] = next(iter(found.values()), None)
            elif len(marks_seen) == 1:
                values[text] = found[next(iter(marks_seen))]
            else:
                place = self.place(cells.index(text), key)
                raise UserError(f"{place} could be {found['.']} or {found[',']}. {remedy}".strip())
        return [Decimal(text) if isinstance(text, Number) else values[text] for text in cells]

    def currency(self, key: str) -> tuple[str | None, set[int]]:
        """The sign or code that most of a column of money is in, and the rows in any other.

        It is named in the column under the key "currency", or else in each amount, or else in the heading.
        """
        cells, sign_in = self.cells[key], cache(currency_sign)
        codes, unit = self.cells.get("currency", [""] * len(cells)), _split_unit(self.headings[key])[1]
        signs = [
            sign_in(f"0 {code}") or sign_in(text) or sign_in(f"0 {unit}")
            for code, text in zip(codes, cells, strict=True)
        ]
        spellings = Counter(filter(None, signs))
        if not spellings:
            return None, set()
        usual = {sign: usual_sign(sign) for sign in spellings}
        main = Counter(usual[sign] for sign in spellings.elements()).most_common(1)[0][0]
        odd = [row for row, sign in enumerate(signs) if sign and usual[sign] != main]
        commonest = next(sign for sign, _ in spellings.most_common() if usual[sign] == main)
        if 2 * len(odd) >= len(cells):
            raise UserError(
                f"{self.place(odd[0], key)} is in {signs[odd[0]]}, but other rows are in {commonest}. "
                "Write every amount in one currency."
            )
        return commonest, set(odd)


def read_sheet(
    path: str | Path,
    required: Columns,
    optional: Columns | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Sheet:
    """Read the named columns. Letter case, spaces and punctuation in a heading make no difference.

    In a workbook, they are read from `sheet`, or else from the first sheet that has them.
    """
    name = Path(path).name
    tables = _named(tables_of(Path(path), encoding, MOST_TITLE_ROWS), sheet)
    table, top = _find_header(name, tables, required)
    header = _headings(top)
    places = _places(header, {**required, **(optional or {})})
    folded = list(map(_folded, header))
    for place in places.values():
        if folded.count(folded[place]) > 1:
            raise UserError(f"{name} has two columns named {brief(header[place])}. Rename one of them.")

    lines: list[int] = []
    cells: dict[str, list[str]] = {key: [] for key in places}
    broken: Skipped = {}
    for count, (line, row) in enumerate(table.below(top)):
        if count == MOST_ROWS:
            raise UserError(f"{name} has more than {MOST_ROWS:,} rows, the most that can be read.")
        if row is None or any(cell.strip() for cell in row[len(header) :]):
            broken.setdefault(BROKEN_QUOTES if row is None else TOO_MANY_CELLS, []).append(line)
            continue
        wanted = {key: _tidy(row[place]) if place < len(row) else "" for key, place in places.items()}
        if not all(wanted[key].casefold() == header[place].casefold() for key, place in places.items()):
            lines.append(line)
            for key, cell in wanted.items():
                cells[key].append(cell)
    _check_rows(name, table, len(lines), broken)
    others = [heading for place, heading in enumerate(header) if heading and place not in places.values()]
    return Sheet(name, {key: header[place] for key, place in places.items()}, others, lines, cells, broken)


def _named(tables: list[Table], sheet: str | None) -> list[Table]:
    if sheet is None:
        return tables
    if found := [table for table in tables if table.sheet and _folded(table.sheet) == _folded(sheet)]:
        return found
    raise UserError(unknown("sheet", sheet, [table.sheet for table in tables if table.sheet]))


def _check_rows(name: str, table: Table, sound: int, broken: Skipped) -> None:
    """If many rows are split wrongly, so may those be that happen to fit."""
    faults = sum(map(len, broken.values()))
    if faults and (faults >= sound or not is_few(faults - 1, sound + faults)):
        reason, lines = max(broken.items(), key=lambda fault: len(fault[1]))
        raise UserError(
            f"{name}, line {lines[0]} is not valid CSV: {reason}. So are {faults} of {sound + faults} rows. "
            f"Put double quotes around a cell that holds {table.separator!r}, and double any within it."
        )
    if not sound:
        raise UserError(f"{name} has no rows below its header.")


def _find_header(name: str, tables: Sequence[Table], required: Columns) -> tuple[Table, Row]:
    """The first row that has all that is required."""
    found = [(table, row, len(_places(_headings(row), required))) for table in tables for row in table.top]
    if not found:
        raise UserError(f"{name} is empty.")
    table, row, _ = max(
        found, key=lambda each: (each[2], len(_headings(each[1])) > 1, 0 if each[0].sheet else -each[1].line)
    )
    for key, headings in required.items():
        if key not in _places(_headings(row), required):
            listed = ", ".join(map(brief, filter(None, _headings(row)[:MOST_CHOICES_LISTED])))
            missing = MissingColumn(
                f"{name} has no column {brief(_choices(headings)[0])}. Line {row.line} has: {listed}."
            )
            missing.key = key
            raise missing
    alike = dict.fromkeys(each.sheet for each, _, has in found if has == len(required))
    if others := [brief(sheet) for sheet in alike if sheet != table.sheet]:
        warn(f"{name}: only the sheet {brief(table.sheet)} is read, and not {', '.join(others)}.")
    return table, row


def _headings(row: Row) -> list[str]:
    return list(map(_tidy, row.cells or ()))


def _places(header: Sequence[str], columns: Columns) -> dict[str, int]:
    spellings = list(map(_folded, header)), [_folded(_split_unit(heading)[0]) for heading in header]
    found = {
        key: [
            row.index(each) for row in spellings for each in map(_folded, _choices(headings)) if each in row
        ]
        for key, headings in columns.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def _split_unit(heading: str) -> tuple[str, str]:
    """Price (EUR) is a price. Price (cents) is not, so only a currency or a plain unit is split off."""
    found = re.fullmatch(r"([^(\[]+)[(\[](.+)[)\]]", heading)
    if found and (found[2].casefold() in _PLAIN_UNITS or currency_sign(f"0 {found[2]}")):
        return found[1], found[2]
    return heading, ""


def _choices(headings: str | Sequence[str]) -> Sequence[str]:
    return [headings] if isinstance(headings, str) else headings


def _folded(heading: str) -> str:
    return re.sub(r"[\s_.:-]", "", _tidy(heading).casefold())


def _tidy(cell: str) -> str:
    if isinstance(cell, Number):
        return cell
    return " ".join(_UNSEEN.sub("", unicodedata.normalize("NFC", cell)).split())

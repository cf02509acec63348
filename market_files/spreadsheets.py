"""The one place that reads a user's table. What could be read in two ways is reported, never guessed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from pathlib import Path

from market_core.errors import UserError, brief, unknown
from market_files.amounts import DECIMAL_MARKS, Number, currency_sign, readings
from market_files.currencies import codes_of, means_thousands
from market_files.headers import Columns, fits, folded, header_among, places_in, split_unit
from market_files.notices import Skipped, is_few, quoted, warn
from market_files.rows import Row, Table, tables_of

MOST_ROWS = 2_000_000
MOST_TITLE_ROWS = 50
BROKEN_QUOTES = "the quotes don't pair up"
TOO_MANY_CELLS = "there are more cells than headings"
_UNSEEN = re.compile(r"[\x00\u200b]|\x1b\[[0-9;]*m")
"""Padding, spaces of no width, and a terminal's colour codes."""


@dataclass(frozen=True)
class Sheet:
    """The wanted columns of a file, without its title, empty rows and repeated headers."""

    name: str
    headings: Mapping[str, str]
    """The heading of each column that was found, by its key."""
    lines: Sequence[int]
    """The line of the file on which each row starts."""
    cells: Mapping[str, Sequence[str]]
    """Each column's text, by its key, with runs of white space made one space and the ends trimmed."""
    broken: Skipped
    """The lines that could not be split into the header's columns."""

    def place(self, row: int, key: str) -> str:
        """The start of a message about one cell."""
        return f"{self.name}, line {self.lines[row]}: {self.headings[key]} {brief(self.cells[key][row])}"

    def numbers(
        self,
        key: str,
        decimal: str | None = None,
        remedy: str = "",
        beside: str = "",
        sign: str | None = None,
    ) -> list[Decimal | None]:
        """A column of numbers or money, with None where a cell holds neither.

        Unless `decimal` names the mark, 1,234 is read as the column's other cells show, or else the column
        `beside` it, or else the currency of `sign`. `remedy` tells the user how to name the mark.
        """
        if decimal not in (None, *DECIMAL_MARKS):
            raise UserError(f"The decimal mark is '.' or ',', not {brief(decimal)}.")
        cells, by_text = self.cells[key], self._readings(key, decimal)
        marks = _marks_in(by_text) or _marks_in(self._readings(beside, decimal))
        values: dict[str, Decimal | None] = {}
        for text, found in by_text.items():
            if len(set(found.values())) < 2:
                values[text] = next(iter(found.values()), None)
            elif len(marks) == 1:
                values[text] = found[next(iter(marks))]
            elif sign and not marks and all(means_thousands(text, code) for code in codes_of(sign)):
                values[text] = max(found.values(), key=abs)
            else:
                place = self.place(cells.index(text), key)
                raise UserError(f"{place} could be {found['.']} or {found[',']}. {remedy}".strip())
        return [Decimal(text) if isinstance(text, Number) else values[text] for text in cells]

    def _readings(self, key: str, decimal: str | None) -> dict[str, dict[str, Decimal]]:
        typed = dict.fromkeys(text for text in self.cells.get(key, ()) if not isinstance(text, Number))
        return {text: readings(text, (decimal,) if decimal else DECIMAL_MARKS) for text in typed}

    def currency(self, key: str) -> tuple[str | None, set[int]]:
        """The sign or code that most of a column of money is in, and the rows in any other.

        It is named in the column under the key "currency", or else in each amount, or else in the heading.
        """
        cells, sign_in = self.cells[key], cache(currency_sign)
        codes, unit = self.cells.get("currency", [""] * len(cells)), split_unit(self.headings[key])[1]
        signs = [
            sign_in(f"0 {code}") or sign_in(text) or sign_in(f"0 {unit}")
            for code, text in zip(codes, cells, strict=True)
        ]
        counts = Counter(filter(None, signs))
        currencies = Counter(map(codes_of, counts.elements()))
        main = max(counts, key=lambda sign: (currencies[codes_of(sign)], counts[sign]), default="")
        odd = [row for row, sign in enumerate(signs) if sign and codes_of(sign) != codes_of(main)]
        if 2 * len(odd) >= len(cells):
            raise UserError(
                f"{self.place(odd[0], key)} is in {signs[odd[0]]}, but other rows are in {main}. "
                "Write every amount in one currency."
            )
        return main or None, set(odd)


def _marks_in(by_text: Mapping[str, Mapping[str, Decimal]]) -> set[str]:
    return {mark for found in by_text.values() if len(found) == 1 for mark in found}


def read_sheet(
    path: str | Path,
    required: Columns,
    optional: Columns | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    also: re.Pattern[str] | None = None,
    option: str = "--",
) -> Sheet:
    """Read the named columns. Letter case, spaces and punctuation in a heading make no difference.

    In a workbook, they are read from `sheet`, or else from the first sheet that has them.
    Columns whose folded headings match `also` are read too, under their headings.
    A user names a column with `option` and its key.
    """
    name = Path(path).name
    tables = tables_of(Path(path), encoding)
    titles = [table.sheet for table in tables if table.sheet]
    if sheet and not (tables := [each for each in tables if folded(each.sheet or "") == folded(sheet)]):
        raise UserError(unknown("sheet", sheet, titles))
    table, header, rows = _split_at_header(name, tables, required, option)
    places = places_in(header, {**(optional or {}), **required})
    for place, heading in enumerate(header):
        if also and also.fullmatch(folded(heading)) and place not in places.values():
            places.setdefault(heading, place)
        if heading and place in places.values() and list(map(folded, header)).count(folded(heading)) > 1:
            raise UserError(f"{name} has two columns named {brief(heading)}. Rename one of them.")

    lines: list[int] = []
    cells: dict[str, list[str]] = {key: [] for key in places}
    broken: Skipped = {}
    for count, (line, row) in enumerate(rows):
        if count == MOST_ROWS:
            raise UserError(f"{name} has more than {MOST_ROWS:,} rows, the most that can be read.")
        if not row or any(cell.strip() for cell in row[len(header) :]):
            broken.setdefault(TOO_MANY_CELLS if row else BROKEN_QUOTES, []).append(line)
            continue
        wanted = {key: _tidy(row[place]) if place < len(row) else "" for key, place in places.items()}
        if not all(wanted[key].casefold() == header[place].casefold() for key, place in places.items()):
            lines.append(line)
            for key, cell in wanted.items():
                cells[key].append(cell)
    _check_rows(name, table, len(lines), broken)
    headings = {key: header[place] or f"column {place + 1}" for key, place in places.items()}
    return Sheet(name, headings, lines, cells, broken)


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


def _split_at_header(
    name: str, tables: Sequence[Table], required: Columns, option: str
) -> tuple[Table, list[str], Iterator[Row]]:
    """The table that has the required columns, its headings, and its rows below them."""
    tops = {
        table: [Row(line, list(map(_tidy, cells))) for line, cells in islice(table.rows, MOST_TITLE_ROWS)]
        for table in tables
    }
    if not (rows := list(chain(*tops.values()))):
        raise UserError(f"{name} is empty.")
    header = header_among(name, rows, required, option)
    table = next(each for each in tables if header in tops[each])
    others = {each.sheet: tops[each] for each in tables if each.sheet and each is not table}
    if unread := [title for title, top in others.items() if any(fits(row, required) for row in top)]:
        warn(f"{name}: only the sheet {brief(table.sheet)} is read, and not {quoted(unread)}.")
    return table, header.cells, chain(tops[table][tops[table].index(header) + 1 :], table.rows)


def _tidy(cell: str) -> str:
    if isinstance(cell, Number):
        return cell
    return " ".join(_UNSEEN.sub("", unicodedata.normalize("NFC", cell)).split())

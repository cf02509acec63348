"""Finding a table's header, and the wanted columns in it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from market_core.errors import UserError, brief
from market_files.amounts import currency_sign
from market_files.notices import quoted
from market_files.rows import Row

Columns = Mapping[str, Sequence[str]]
"""For each key of the caller's choosing, the column's possible headings, best first, or its number."""

_ONLY_IN_BRACKETS = ("UNITS", "PCS", "EACH", "UTC", "LOCAL", "ALL", "TOP", "CUP")
"""Plain units, and the currencies whose codes are more often plain words."""
_UNIT = r"(?P<unit>[^ _,/()\[\]-]+)"
_NAME_AND_UNIT = (
    rf"(?P<name>.+?)(?:[ _,/(\[-]+(?:in[ _])?|(?<=[a-z])(?=[A-Z]{{3}}|\W)){_UNIT}[)\]]?",
    rf"{_UNIT}[ _](?P<name>.+)",
)


def folded(heading: str) -> str:
    return re.sub(r"[\s_.:-]", "", unicodedata.normalize("NFC", heading).casefold())


def split_unit(heading: str) -> tuple[str, str]:
    """Price EUR is a price. Price (cents) is not, so only a currency or a plain unit is split off."""
    for found in filter(None, (re.fullmatch(form, heading[:200]) for form in _NAME_AND_UNIT)):
        unit, is_bracketed = found["unit"].upper(), heading.endswith((")", "]"))
        if is_bracketed if unit in _ONLY_IN_BRACKETS else currency_sign(f"0 {unit}"):
            return found["name"], unit
    return heading, ""


def places_in(header: Sequence[str], columns: Columns) -> dict[str, int]:
    spellings = (
        [folded(heading) for heading in header],
        [folded(split_unit(heading)[0]) for heading in header],
        [str(place + 1) for place in range(len(header))],
    )
    found = {
        key: [row.index(each) for each in map(folded, headings) for row in spellings if each in row]
        for key, headings in columns.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def fits(row: Row, required: Columns) -> bool:
    return len(places_in(row.cells, required)) == len(required)


def header_among(name: str, rows: Sequence[Row], required: Columns, option: str) -> Row:
    """The first row that has all that is required. If none has, the error shows the likeliest header."""
    widest = max(len(_filled(row)) for row in rows)

    def likelihood(row: Row) -> tuple[int, ...]:
        found, width = len(places_in(row.cells, required)), len(_filled(row))
        if found == len(required):
            return found, width > 1
        return found, 2 * width > widest, not _is_data(row.cells), width

    row = max(rows, key=likelihood)
    places = places_in(row.cells, required)
    if _is_data([row.cells[place] for place in places.values()] or row.cells):
        raise UserError(f"{name}, line {row.line} looks like data. Add a header row that names the columns.")
    if key := next((key for key in required if key not in places), None):
        raise UserError(
            f"{name} has no column {brief(required[key][0])}. Line {row.line} has: {quoted(_filled(row))}. "
            + (f"Its column {row.cells.index('') + 1} has no heading. " if "" in row.cells else "")
            + f"Give the right one's heading or number with {option}{key}."
        )
    return row


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.cells))


def _is_data(cells: Sequence[str]) -> bool:
    return any(re.fullmatch(r"\W*\d[\W\d]*", cell) for cell in cells)

"""The one place that reads a user's CSV file. What could be read in two ways is reported, never guessed."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from market_core.errors import MOST_CHOICES_LISTED, UserError, brief

MOST_BYTES = 200_000_000
MOST_ROWS = 2_000_000
MOST_TITLE_ROWS = 50
SEPARATORS = ",;\t|"

Columns = Mapping[str, str | Sequence[str]]
"""For each key of the caller's choosing, the column's heading, or its possible headings, best first."""

_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺₪฿₫₱]|[A-Z]{3}|[元円]|kr\.?|zł|Kč"
_AMOUNT = re.compile(
    rf"(?P<lead>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>[.,]?[0-9][0-9.,' ]{0,30}?)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    rf" ?(?P<after>{_CURRENCY})?(?P<trail>[-)]?)"
)
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{group}' ][0-9]{{2,3}})*[{group}' ][0-9]{{3}})([{mark}][0-9]*)?"
    )
    for mark, group in (".,", ",.")
}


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

    def place(self, row: int, key: str) -> str:
        """The start of a message about one cell."""
        return f"{self.name}, line {self.lines[row]}: {self.headings[key]} {brief(self.cells[key][row])}"

    def numbers(self, key: str, decimal: str | None = None) -> list[Decimal | None]:
        """A column of numbers or money, with None where a cell holds neither.

        1,234 is read as the column's other cells show, unless `decimal` names the decimal mark.
        """
        if decimal not in (None, *_DIGITS):
            raise UserError(f"The decimal mark is '.' or ',', not {brief(decimal)}.")
        cells = self.cells[key]
        readings = {text: _readings(text, decimal or "".join(_DIGITS)) for text in dict.fromkeys(cells)}
        marks_seen = {mark for found in readings.values() if len(found) == 1 for mark in found}
        values: dict[str, Decimal | None] = {}
        for text, found in readings.items():
            if len(set(found.values())) < 2:
                values[text] = next(iter(found.values()), None)
            elif len(marks_seen) == 1:
                values[text] = found[next(iter(marks_seen))]
            else:
                raise UserError(
                    f"{self.place(cells.index(text), key)} could be {found['.']} or {found[',']}. "
                    "Write the column without thousands separators, and with at most two decimals."
                )
        return [values[text] for text in cells]

    def currency(self, key: str) -> str | None:
        """The sign or code that a column of money is written with, if any. Two are refused."""
        cells = self.cells[key]
        first = None
        for text in dict.fromkeys(cells):
            amount = _amount(text)
            sign = amount and (amount["before"] or amount["after"])
            if sign and first and sign != first:
                raise UserError(
                    f"{self.place(cells.index(text), key)} is in {sign}, but an earlier row is in {first}. "
                    "Write every amount in one currency, in one way."
                )
            first = first or sign
        return first


def read_sheet(
    path: str | Path, required: Columns, optional: Columns | None = None, encoding: str = "utf-8"
) -> Sheet:
    """Read the named columns. Letter case, spaces and punctuation in a heading make no difference."""
    name = Path(path).name
    text = _text_of(Path(path), encoding)
    separator, header_line, header = _find_header(name, text, required)
    places = _places(header, {**required, **(optional or {})})
    folded = list(map(_folded, header))
    for place in places.values():
        if folded.count(folded[place]) > 1:
            raise UserError(f"{name} has two columns named {brief(header[place])}. Rename one of them.")

    lines: list[int] = []
    cells: dict[str, list[str]] = {key: [] for key in places}
    for line, row in _rows(name, text, separator, after=header_line):
        if any(cell.strip() for cell in row[len(header) :]):
            raise UserError(
                f"{name}, line {line} has {len(row)} cells, but the header has {len(header)}. "
                f"Put double quotes around a cell that holds {separator!r}."
            )
        wanted = {key: _tidy(row[place]) if place < len(row) else "" for key, place in places.items()}
        if all(wanted[key].casefold() == header[place].casefold() for key, place in places.items()):
            continue
        if len(lines) == MOST_ROWS:
            raise UserError(f"{name} has more than {MOST_ROWS:,} rows, the most that can be read.")
        lines.append(line)
        for key, cell in wanted.items():
            cells[key].append(cell)
    if not lines:
        raise UserError(f"{name} has no rows below its header.")
    others = [heading for place, heading in enumerate(header) if heading and place not in places.values()]
    return Sheet(name, {key: header[place] for key, place in places.items()}, others, lines, cells)


def _text_of(path: Path, encoding: str) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise UserError(f"{path.name} is over {MOST_BYTES // 10**6} MB, the most that can be read.")
        return content.decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None
    except LookupError:
        raise UserError(f"Unknown encoding {brief(encoding)}. Try utf-8, cp1252 or utf-16.") from None
    except UnicodeError:
        raise UserError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or name its encoding, "
            "such as cp1252, gb18030 or utf-16."
        ) from None


def _rows(
    name: str, text: str, separator: str, after: int = 0, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """The rows that start below line `after` and hold anything, each with its line."""
    below = islice(io.StringIO(text, newline=""), after, None)
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=strict)
    line = after + 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = after + reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UserError(f"{name}, line {line} is not valid CSV: {error}. Check its quotes.") from None


def _find_header(name: str, text: str, required: Columns) -> tuple[str, int, list[str]]:
    """The separator, the header's last line and the headings: of the first row with all that is required."""
    top = text[: csv.field_size_limit()]
    candidates = [
        (separator, line + "".join(row).count("\n"), list(map(_tidy, row)))
        for separator in SEPARATORS
        for line, row in islice(_rows(name, top, separator, strict=False), MOST_TITLE_ROWS)
    ]
    if not candidates:
        raise UserError(f"{name} is empty.")
    separator, line, header = max(
        candidates, key=lambda found: (len(_places(found[2], required)), len(found[2]) > 1, -found[1])
    )
    for key, headings in required.items():
        if key not in _places(header, required):
            listed = ", ".join(map(brief, filter(None, header[:MOST_CHOICES_LISTED])))
            missing = MissingColumn(
                f"{name} has no column {brief(_choices(headings)[0])}. Line {line} has: {listed}."
            )
            missing.key = key
            raise missing
    return separator, line, header


def _places(header: Sequence[str], columns: Columns) -> dict[str, int]:
    folded = list(map(_folded, header))
    found = {
        key: [folded.index(heading) for heading in map(_folded, _choices(headings)) if heading in folded]
        for key, headings in columns.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def _choices(headings: str | Sequence[str]) -> Sequence[str]:
    return [headings] if isinstance(headings, str) else headings


def _folded(heading: str) -> str:
    return re.sub(r"[\s_.:-]", "", _tidy(heading).casefold())


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())


def _amount(text: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'"))


def _readings(text: str, marks: str) -> dict[str, Decimal]:
    """The text's value under each decimal mark with which it is well formed."""
    amount = _amount(text)
    if amount is None:
        return {}
    sign = "-" if (amount["lead"] + amount["inner"] + amount["trail"]).strip("+") else ""
    return {
        mark: Decimal(
            sign
            + re.sub(f"[^0-9{mark}]", "", amount["digits"]).replace(mark, ".")
            + (amount["exponent"] or "")
        )
        for mark in marks
        if _DIGITS[mark].fullmatch(amount["digits"])
    }

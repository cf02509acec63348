"""From an operator's CSV file to clean sales, with an account of every row left out."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from market_core.errors import UserError
from market_files import MissingColumn, Sheet, read_sheet
from vending_env.fit.dates import LONGEST_LOG, DateOrder, read_dates
from vending_env.rules.world_file import HIGHEST_PRICE

ONLY_MACHINE = "machine"
LARGEST_QUANTITY = 10_000
LONGEST_NAME = 200
BLANKS = frozenset({"", "-", "n/a", "#n/a", "null", "nan", "none"})
TYPOGRAPHY = str.maketrans("\u2018’“”–—", "''\"\"--", "\0")


@dataclass(frozen=True)
class LogFormat:
    """The headings of a log's columns. One left as None is read if a column has the field's own name."""

    date: str = "date"
    product: str = "product"
    price: str = "price"
    machine: str | None = None
    quantity: str | None = None
    category: str | None = None
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    decimal: str | None = None


@dataclass(frozen=True, slots=True)
class Sale:
    day: date
    machine: str
    product: str
    category: str
    price: float
    """Of one unit."""
    units: int


@dataclass(frozen=True)
class SalesLog:
    sheet: Sheet
    sales: Sequence[Sale]
    skipped: dict[str, list[int]]
    """The lines left out, by reason."""
    currency: str | None


def read_log(path: str | Path, layout: LogFormat) -> SalesLog:
    sheet = _read_columns(path, layout)
    rows = len(sheet.lines)
    days = read_dates(sheet, "date", layout.date_order)
    prices = _numbers(sheet, "price", layout)
    units = _numbers(sheet, "quantity", layout) if "quantity" in sheet.cells else [Decimal(1)] * rows
    machines = _names(sheet.cells.get("machine", [ONLY_MACHINE] * rows))
    products = _names(sheet.cells["product"])
    categories = _names(sheet.cells.get("category", [""] * rows))

    sales, lines = [], []
    skipped: dict[str, list[int]] = {}
    for line, day, machine, product, category, price, quantity in zip(
        sheet.lines, days, machines, products, categories, prices, units, strict=True
    ):
        try:
            sales.append(_sale(day, machine, product, category, price, quantity))
            lines.append(line)
        except _Skip as reason:
            skipped.setdefault(str(reason), []).append(line)
    _check_enough_is_left(sheet, len(sales), skipped)
    _check_span(sheet, sales, lines)
    return SalesLog(sheet, sales, skipped, sheet.currency("price"))


class _Skip(Exception):
    """Why a row is no sale."""


NOTHING_SOLD = "the quantity is 0"


def _sale(
    day: date | None, machine: str, product: str, category: str, price: Decimal | None, units: Decimal | None
) -> Sale:
    if day is None:
        raise _Skip("the date is missing or unreadable")
    for kind, name in (("product", product), ("machine", machine)):
        if not name:
            raise _Skip(f"the {kind} is missing")
    if max(len(machine), len(product), len(category)) > LONGEST_NAME:
        raise _Skip(f"a name is over {LONGEST_NAME} characters")
    if units is None:
        raise _Skip("the quantity is missing or not a number")
    if units == 0:
        raise _Skip(NOTHING_SOLD)
    if price is None:
        raise _Skip("the price is missing or not a number")
    if price < 0 or units < 0:
        raise _Skip("the price or quantity is negative, as in a refund")
    if round(float(price), 2) == 0:
        raise _Skip("the price is 0, as in a test vend")
    if price > HIGHEST_PRICE:
        raise _Skip(f"the price is over {HIGHEST_PRICE:,}")
    if units > LARGEST_QUANTITY or units % 1:
        raise _Skip(f"the quantity is not a whole number up to {LARGEST_QUANTITY:,}")
    return Sale(day, machine, product, category, float(price), int(units))


def _read_columns(path: str | Path, layout: LogFormat) -> Sheet:
    keys = ("date", "product", "price", "machine", "quantity", "category")
    named = {key: heading for key in keys if (heading := getattr(layout, key)) is not None}
    try:
        return read_sheet(path, named, {key: key for key in keys if key not in named}, layout.encoding)
    except MissingColumn as missing:
        raise UserError(f"{missing} Name the right one with --{missing.key}.") from None


def _numbers(sheet: Sheet, key: str, layout: LogFormat) -> list[Decimal | None]:
    try:
        return sheet.numbers(key, layout.decimal)
    except UserError as error:
        raise UserError(f"{error} Or pass --decimal . or --decimal , to say which mark is meant.") from None


def _names(cells: Sequence[str]) -> list[str]:
    """Names that differ only in letter case or typography are one name, in its commonest spelling."""
    commonest = dict.fromkeys(BLANKS, "")
    names = {
        spelling: commonest.setdefault(_plain(spelling), spelling) for spelling in commonest_first(cells)
    }
    return [names[cell] for cell in cells]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().translate(TYPOGRAPHY).rstrip(". ")


def commonest_first(names: Iterable[str]) -> list[str]:
    """Ties go by the alphabet, so that the order of a log's rows makes no difference."""
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))


def _check_enough_is_left(sheet: Sheet, kept: int, skipped: dict[str, list[int]]) -> None:
    """When most rows fail, the cause is the wrong column or format, and the rest are no fair sample."""
    faults = {reason: lines for reason, lines in skipped.items() if reason != NOTHING_SOLD or not kept}
    if sum(map(len, faults.values())) > kept:
        reason, lines = max(faults.items(), key=lambda fault: len(fault[1]))
        row = sheet.lines.index(lines[0])
        shown = ", ".join(
            f"{heading} {sheet.cells[key][row][:40]!r}" for key, heading in sheet.headings.items()
        )
        raise UserError(
            f"Most rows of {sheet.name} are not sales: in {len(lines):,}, {reason}. "
            f"Line {lines[0]} has {shown}."
        )


def _check_span(sheet: Sheet, sales: Sequence[Sale], lines: Sequence[int]) -> None:
    dated = [(sale.day, line) for sale, line in zip(sales, lines, strict=True)]
    (first, first_line), (last, last_line) = min(dated), max(dated)
    if last - first > LONGEST_LOG:
        raise UserError(
            f"{sheet.name} runs from {first} (line {first_line}) to {last} (line {last_line}). "
            "A log may span ten years at most: correct the date, or remove the oldest rows."
        )

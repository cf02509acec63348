"""From an operator's table to clean sales, with an account of every row left out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from market_core.errors import UserError
from market_files import MissingColumn, Sheet, read_sheet
from market_files.notices import Skipped
from market_files.totals import TOTAL, total_rows
from vending_env.fit.dates import LONGEST_LOG, DateOrder, read_dates, stray_days
from vending_env.rules.world_file import HIGHEST_PRICE

ONLY_MACHINE = "machine"
LARGEST_QUANTITY = 10_000
LONGEST_NAME = 200
BLANKS = frozenset({"", "-", "n/a", "#n/a", "null", "nan", "none"})
TYPOGRAPHY = str.maketrans("\u2018’“”–—", "''\"\"--", "\0")

NO_GOODS = frozenset({"tax", "sales tax", "vat", "tip", "tips", "gratuity", "service charge", "discount"})
FAILED = re.compile(r"(declined|failed|cancell?ed|void(ed)?|refund(ed)?|reversed|rejected)\b", re.I)
NOTHING_SOLD = "the quantity is 0"
NOT_PAID = "the payment failed or was taken back"

LINE_TOTALS = (
    *("line total", "gross sales", "net sales", "total", "total price", "revenue"),
    *("total sales", "total amount", "line amount", "subtotal"),
)
HEADINGS = {
    "date": ("date", "sale date", "transaction date", "datetime", "timestamp"),
    "product": ("product", "product name", "item", "item name"),
    "price": ("price", "unit price", *LINE_TOTALS),
    "machine": ("machine", "machine name", "machine id"),
    "quantity": (
        "quantity",
        "qty",
        "quantity sold",
        "units sold",
        "qty sold",
        "items sold",
        "units",
        "count",
    ),
    "category": ("category", "category name"),
}
"""The usual headings of each column, best first."""
_REMARKS = {"currency": "currency", "status": ("status", "transaction status", "payment status")}
_REQUIRED = ("date", "product", "price")
_NAME_THE_MARK = "Pass --decimal . or --decimal , to say which is the decimal mark."


@dataclass(frozen=True)
class LogFormat:
    """The headings of a log's columns. One left as None is looked for under its usual headings."""

    date: str | None = None
    product: str | None = None
    price: str | None = None
    machine: str | None = None
    quantity: str | None = None
    category: str | None = None
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    decimal: str | None = None
    total: str | None = None
    """In place of `price`: what all of a row's units came to."""
    sheet: str | None = None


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
    lines: Sequence[int]
    """Of each sale."""
    skipped: Skipped
    currency: str | None
    has_line_totals: bool


def read_log(path: str | Path, layout: LogFormat) -> SalesLog:
    sheet = _read_columns(path, layout)
    rows = len(sheet.lines)
    days = read_dates(sheet, "date", layout.date_order)
    currency, foreign = sheet.currency("price")
    amounts = sheet.numbers("price", layout.decimal, _NAME_THE_MARK)
    units: Sequence[Decimal | None] = [Decimal(1)] * rows
    if "quantity" in sheet.cells:
        units = sheet.numbers("quantity", layout.decimal, _NAME_THE_MARK)
    machines = _names(sheet.cells.get("machine", [ONLY_MACHINE] * rows))
    products = _names(sheet.cells["product"])
    categories = _names(sheet.cells.get("category", [""] * rows))

    has_totals = bool(layout.total) or (not layout.price and sheet.has_heading("price", LINE_TOTALS))
    prices = list(map(_for_one, amounts, units)) if has_totals else amounts
    strays, statuses = stray_days(days), enumerate(sheet.cells.get("status", ()))
    set_aside = {
        **{row: "the date is far from all the rest" for row, day in enumerate(days) if day in strays},
        **{row: NOT_PAID for row, status in statuses if FAILED.match(status)},
        **dict.fromkeys(foreign, f"the price is not in {currency}"),
        **dict.fromkeys(total_rows([products, machines], [amounts, units]), TOTAL),
    }
    sales, lines = [], []
    skipped: Skipped = {}
    for row, cells in enumerate(zip(days, machines, products, categories, prices, units, strict=True)):
        try:
            if row in set_aside:
                raise _Skip(set_aside[row])
            sales.append(_sale(*cells))
            lines.append(sheet.lines[row])
        except _Skip as reason:
            skipped.setdefault(str(reason), []).append(sheet.lines[row])
    _check_enough_is_left(sheet, len(sales), skipped)
    _check_span(sheet, sales, lines)
    return SalesLog(sheet, sales, lines, sheet.broken | skipped, currency, has_totals)


def _for_one(total: Decimal | None, units: Decimal | None) -> Decimal | None:
    return total / abs(units) if total and units else total


class _Skip(Exception):
    """Why a row is no sale."""


def _sale(
    day: date | None, machine: str, product: str, category: str, price: Decimal | None, units: Decimal | None
) -> Sale:
    if day is None:
        raise _Skip("the date is missing or unreadable")
    for kind, name in (("product", product), ("machine", machine)):
        if not name:
            raise _Skip(f"the {kind} is missing")
    if product.casefold() in NO_GOODS:
        raise _Skip("the product is a tax, tip or discount")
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
    if layout.price and layout.total:
        raise UserError("Give either --price, for one unit, or --total, for all of a row's units.")
    named = {key: getattr(layout, key) for key in HEADINGS} | {"price": layout.price or layout.total}
    required = {key: named[key] or usual for key, usual in HEADINGS.items() if named[key] or key in _REQUIRED}
    optional = {key: usual for key, usual in HEADINGS.items() if key not in required}
    try:
        return read_sheet(path, required, optional | _REMARKS, layout.encoding, layout.sheet)
    except MissingColumn as missing:
        option = "--price, or with --total if it holds a row's total" if missing.key == "price" else ""
        raise UserError(f"{missing} Name the right one with {option or f'--{missing.key}'}.") from None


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


def _check_enough_is_left(sheet: Sheet, kept: int, skipped: Skipped) -> None:
    """When most rows fail, the cause is the wrong column or format, and the rest are no fair sample."""
    faults = {
        reason: lines
        for reason, lines in skipped.items()
        if reason not in (NOTHING_SOLD, NOT_PAID, TOTAL) or not kept
    }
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

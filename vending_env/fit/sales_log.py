"""From an operator's table to clean sales, with an account of every row left out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import pandas

from market_core.errors import UserError, brief
from market_files.headers import places_in
from market_files.notices import Skipped
from market_files.spreadsheets import Sheet, read_sheet
from market_files.totals import TOTAL, total_rows
from vending_env.fit.dates import DateOrder, read_dates, stray_days
from vending_env.fit.status import FLAGS, NOT_PAID, STATUSES, unpaid_rows
from vending_env.rules.world_file import HIGHEST_PRICE

LARGEST_QUANTITY = 10_000
LONGEST_NAME = 200
BLANKS = frozenset({"", "-", "n/a", "#n/a", "null", "nan", "none"})
TYPOGRAPHY = str.maketrans("\u2018’“”–—", "''\"\"--", "\0")

NO_GOODS = frozenset({"tax", "sales tax", "vat", "tip", "tips", "gratuity", "service charge", "discount"})
SLOT_AND_PRICE = re.compile(r" ?\([A-Z]?[0-9]+[ =]+[0-9]+[.,][0-9]{2}\)$")
"""As in Cola(11 2.50), which is how Nayax names a selection."""
NOTHING_SOLD = "the quantity is 0"

LINE_TOTALS = (
    *("line total", "gross sales", "net sales", "total", "total price", "revenue"),
    *("total sales", "total amount", "line amount", "subtotal", "сумма"),
)
QUANTITIES = ("quantity", "qty", "quantity sold", "units sold", "qty sold", "items sold", "units", "count")
HEADINGS = {
    "date": ("date", "sale date", "transaction date", "datetime", "timestamp"),
    "product": ("product", "product name", "item", "item name"),
    "price": ("price", "unit price", *LINE_TOTALS),
    "machine": ("machine", "machine name", "machine id"),
    "quantity": QUANTITIES,
    "category": ("category", "category name"),
}
"""The usual headings of each column, best first."""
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
    status: str | None = None
    paid: Sequence[str] = ()


@dataclass(frozen=True)
class SalesLog:
    sheet: Sheet
    sales: pandas.DataFrame
    """By line: day, machine, product, category, units, the amount as written, and the price of one unit."""
    skipped: Skipped
    currency: str | None
    has_line_totals: bool

    def without(self, faults: Mapping[str, pandas.Series | list[int]]) -> "SalesLog":
        """Each reason has a mask of the rows, or their places. A row is left out for the first that holds."""
        sales, skipped = self.sales, dict(self.skipped)
        for reason, marks in faults.items():
            if lines := sales.index.intersection(self.sales.index[marks]).tolist():
                sales, skipped[reason] = sales.drop(lines), sorted(skipped.get(reason, []) + lines)
        return replace(self, sales=sales, skipped=skipped)


def read_log(path: str | Path, layout: LogFormat) -> SalesLog:
    sheet = _read_columns(path, layout)
    count, (currency, foreign) = len(sheet.lines), sheet.currency("price")
    days = read_dates(sheet, "date", layout.date_order)
    amounts = sheet.numbers("price", layout.decimal, _NAME_THE_MARK, "quantity", currency)
    units: Sequence[Decimal | None] = [Decimal(1)] * count
    if "quantity" in sheet.cells:
        units = sheet.numbers("quantity", layout.decimal, _NAME_THE_MARK, "price")
    names = {
        "product": _names([SLOT_AND_PRICE.sub("", cell) for cell in sheet.cells["product"]]),
        "machine": _names(sheet.cells.get("machine", ["machine"] * count)),
        "category": _names(sheet.cells.get("category", [""] * count)),
    }
    is_headed_so = places_in([sheet.headings["price"]], {"total": LINE_TOTALS})
    has_totals = bool(layout.total or (is_headed_so and not layout.price))
    rows = pandas.DataFrame({"day": days, "amount": amounts, "units": units, **names}, sheet.lines)
    rows = rows.astype({"amount": float, "units": float})
    rows["price"] = (rows.amount / rows.units.abs()).round(8) if has_totals else rows.amount
    faults = {
        TOTAL: list(total_rows([names["product"], names["machine"]], [amounts, units])),
        f"the price is not in {currency}": list(foreign),
        NOT_PAID: list(unpaid_rows(sheet, layout.paid)),
        "the date is far from all the rest": rows.day.isin(stray_days(days)),
        "the date is missing or unreadable": rows.day.isna(),
        "the product is missing": rows["product"] == "",
        "the machine is missing": rows.machine == "",
        "the product is a tax, tip or discount": rows["product"].str.casefold().isin(NO_GOODS),
        f"a name is over {LONGEST_NAME} characters": rows[list(names)].map(len).max(axis=1) > LONGEST_NAME,
        "the quantity is missing or not a number": rows.units.isna(),
        NOTHING_SOLD: rows.units == 0,
        "the price is missing or not a number": rows.price.isna(),
        "the price or quantity is negative, as in a refund": (rows.price < 0) | (rows.units < 0),
        "the price is 0, as in a test vend": rows.price.round(2) == 0,
        f"the price is over {HIGHEST_PRICE:,}": rows.price > HIGHEST_PRICE,
        "the quantity is not a whole number": rows.units % 1 > 0,
        f"the quantity is over {LARGEST_QUANTITY:,}": rows.units > LARGEST_QUANTITY,
    }
    log = SalesLog(sheet, rows, sheet.broken, currency, has_totals).without(faults)
    _check_enough_is_left(log)
    return log


def _read_columns(path: str | Path, layout: LogFormat) -> Sheet:
    if layout.price and layout.total:
        raise UserError("Give either --price, for one unit, or --total, for all of a row's units.")
    named = {key: getattr(layout, key) for key in (*HEADINGS, "status")}
    named["price"] = layout.price or layout.total
    required = {key: HEADINGS[key] for key in _REQUIRED} | {key: [named[key]] for key in named if named[key]}
    optional, also = HEADINGS | {"currency": ("currency",)}, FLAGS if layout.status else STATUSES
    return read_sheet(path, required, optional, layout.encoding, layout.sheet, also)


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


def _check_enough_is_left(log: SalesLog) -> None:
    """When most rows fail, the cause is the wrong column or format, and the rest are no fair sample."""
    sheet, kept = log.sheet, len(log.sales)
    excused = (*sheet.broken, *(NOTHING_SOLD, NOT_PAID, TOTAL) * bool(kept))
    faults = {reason: lines for reason, lines in log.skipped.items() if reason not in excused}
    if sum(map(len, faults.values())) > kept:
        reason, lines = max(faults.items(), key=lambda fault: len(fault[1]))
        row = sheet.lines.index(lines[0])
        shown = ", ".join(
            f"{heading} {brief(sheet.cells[key][row])}" for key, heading in sheet.headings.items()
        )
        raise UserError(
            f"Most rows of {sheet.name} are not sales: in {len(lines):,}, {reason}. "
            f"Line {lines[0]} has {shown}."
        )

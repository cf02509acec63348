"""A user's table of listings as a catalogue."""

import html
import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from statistics import median

from bazaar_env.rules.conditions import band_in
from bazaar_env.rules.goods import HIGHEST_PRICE, LONGEST_TITLE, Product
from market_core.errors import UserError
from market_files.currencies import codes_of
from market_files.notices import FEW_ROWS, Skipped, counted, listed, tell, warn, warn_of_skipped
from market_files.spreadsheets import Sheet, read_sheet
from market_files.totals import TOTAL, total_rows

MOST_PRODUCTS = 100_000
MOST_CATEGORIES = 2_000
UNCATEGORISED = "general"

HEADINGS = {
    "title": ("title", "item title", "listing title", "product name", "item name", "name", "product", "item"),
    "price": (
        *("price", "sale price", "sold price", "asking price", "total price", "total pr", "amount", "сумма"),
    ),
    "category": ("category", "category name"),
    "condition": ("condition", "item condition", "cond", "band"),
}
_REQUIRED = ("title", "price")
_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"})
_NO_PRICE = f"the price is not one amount from 0.01 to {HIGHEST_PRICE:,}"
_NAME_THE_MARK = "Name the decimal mark with the setting catalogue_decimal, as in catalogue_decimal=."


def read_catalogue(
    path: str | Path, named: Mapping[str, str], encoding: str, decimal: str | None, sheet_name: str | None
) -> tuple[Product, ...]:
    """`named` gives the heading of any column whose heading is not a usual one."""
    sheet = _sheet(path, named, encoding, sheet_name)
    if len(sheet.lines) > MOST_PRODUCTS:
        raise UserError(f"{sheet.name} has more than {MOST_PRODUCTS:,} listings. Use a sample of them.")
    sign, foreign = sheet.currency("price")
    prices = sheet.numbers("price", decimal, _NAME_THE_MARK, sign=sign)
    totals = total_rows([sheet.cells["title"]], [prices])
    products, ungraded = [], []
    skipped: Skipped = dict(sheet.broken)
    spellings: dict[str, str] = {}
    for row, (line, price) in enumerate(zip(sheet.lines, prices, strict=True)):
        fault = TOTAL if row in totals else _fault(sheet, row, price)
        if fault := fault or (f"the price is not in {sign}" if row in foreign else None):
            skipped.setdefault(fault, []).append(line)
            continue
        assert price is not None
        category = _cell(sheet, "category", row)[:LONGEST_TITLE] or UNCATEGORISED
        category = spellings.setdefault(_folded(category), category)
        band = band_in(condition := _cell(sheet, "condition", row)[:LONGEST_TITLE])
        if condition and band is None:
            ungraded.append(line)
        products.append(
            Product(_cell(sheet, "title", row)[:LONGEST_TITLE], category, round(price * 100), band)
        )
    _check_enough_is_left(sheet, len(products), skipped.get(_NO_PRICE, []))
    _tell_of(sheet, products, sign)
    warn_of_skipped(sheet.name, skipped)
    if ungraded:
        warn(
            f"{sheet.name}: {len(ungraded)} of {len(sheet.lines)} rows given a random condition, "
            f"as theirs is not a known one: {listed(ungraded)}."
        )
    return tuple(products)


def warn_of_prices(products: Sequence[Product], wallet: float) -> None:
    """Prices in cents, or in another currency, make a market in which nobody can buy."""
    if dear := sum(product.reference > 100 * wallet for product in products):
        warn(
            f"{dear:,} of the catalogue's {counted(len(products), 'price')} are above the traders' wallets "
            f"of ${wallet:,.0f}. If they are in cents or another currency, convert them, or set wallet."
        )


def _sheet(path: str | Path, named: Mapping[str, str], encoding: str, sheet_name: str | None) -> Sheet:
    required = {key: HEADINGS[key] for key in _REQUIRED} | {key: [name] for key, name in named.items()}
    optional = HEADINGS | {"currency": ("currency",)}
    return read_sheet(path, required, optional, encoding, sheet_name, option="the setting catalogue_")


def _cell(sheet: Sheet, key: str, row: int) -> str:
    text = sheet.cells[key][row] if key in sheet.cells else ""
    return "" if text.casefold() in _BLANKS else html.unescape(text).strip()


def _fault(sheet: Sheet, row: int, price: Decimal | None) -> str | None:
    if not _cell(sheet, "title", row) or not _cell(sheet, "price", row) or price == 0:
        return "the title or the price is missing"
    return None if price is not None and 1 <= price * 100 <= HIGHEST_PRICE * 100 else _NO_PRICE


def _check_enough_is_left(sheet: Sheet, kept: int, unpriced: Sequence[int]) -> None:
    """When most prices fail, the cause is the wrong column or format, and the rest are no fair sample."""
    if len(unpriced) > kept and (not kept or len(unpriced) > FEW_ROWS):
        raise UserError(
            f"{sheet.place(sheet.lines.index(unpriced[0]), 'price')} is not a price from 0.01 to "
            f"{HIGHEST_PRICE:,}, and nor are most in that column. Check it, or set catalogue_price."
        )
    if not kept:
        raise UserError(f"{sheet.name} has no row with both a title and a price.")


def _tell_of(sheet: Sheet, products: Sequence[Product], sign: str | None) -> None:
    dollars = [product.reference / 100 for product in products]
    columns = ", ".join(f"{key} from {heading!r}" for key, heading in sheet.headings.items())
    tell(
        f"Read {counted(len(products), 'product')} from {sheet.name}, at a median of ${median(dollars):,.2f} "
        f"(${min(dollars):,.2f} to ${max(dollars):,.2f}): {columns}."
        + (f" Prices in {sign} are taken as dollars." if sign and codes_of(sign) != ("USD",) else "")
    )


def _folded(label: str) -> str:
    return re.sub(r"[\s_.,/-]+", " ", unicodedata.normalize("NFKC", label).casefold()).strip()

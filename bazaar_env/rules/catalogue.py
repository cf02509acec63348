"""A user's CSV of listings as a catalogue, and the price guide over any catalogue."""

import html
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from statistics import median

from rapidfuzz import process, utils

from bazaar_env.rules.entities import Unit
from bazaar_env.rules.goods import HIGHEST_PRICE, LONGEST_TITLE, Product
from market_core.errors import UserError
from market_core.rendering import printable
from market_files import MissingColumn, Sheet, read_sheet

MOST_PRODUCTS = 100_000
MOST_CATEGORIES = 2_000
UNCATEGORISED = "general"
SAME_TITLE = 85
"""How alike, from 0 to 100, two titles must be to share a guide price."""

HEADINGS = {
    "title": ("title", "item title", "listing title", "product name", "item name", "name", "product", "item"),
    "price": ("price", "sale price", "sold price", "asking price", "total price", "total pr", "amount"),
    "category": ("category", "category name"),
    "condition": ("condition", "item condition", "cond", "band"),
}
_REQUIRED = ("title", "price")
_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"})
_TOTAL = re.compile(r"(grand |sub ?)?totals?:?|sum:?", re.IGNORECASE)
_CONDITIONS = {
    "for_parts": r"parts|not working|broken",
    "damaged": r"damaged|poor",
    "like_new": r"(like|as|nearly|almost) new|open box|mint|excellent|refurbished",
    "brand_new": r"new|sealed|unused",
    "fair": r"fair|acceptable|worn",
    "good": r"good|used|pre ?owned|second ?hand",
}
"""The first that matches decides."""
_FILLER = frozenset({"a", "and", "brand", "for", "in", "new", "of", "the", "used", "with"})

_log = logging.getLogger(__name__)


def read_catalogue(
    path: str | Path, named: Mapping[str, str], encoding: str, decimal: str | None
) -> tuple[Product, ...]:
    """`named` gives the heading of any column whose heading is not a usual one."""
    sheet = _sheet(path, named, encoding)
    if len(sheet.lines) > MOST_PRODUCTS:
        raise UserError(f"{sheet.name} has more than {MOST_PRODUCTS:,} listings. Use a sample of them.")
    sheet.currency("price")
    products, incomplete, ungraded = [], [], []
    spellings: dict[str, str] = {}
    for row, price in enumerate(sheet.numbers("price", decimal)):
        title, condition = _cell(sheet, "title", row), _cell(sheet, "condition", row)
        if not title or _TOTAL.fullmatch(title) or not _cell(sheet, "price", row) or price == 0:
            incomplete.append(row)
            continue
        category = _cell(sheet, "category", row)[:LONGEST_TITLE] or UNCATEGORISED
        band = _band(condition)
        if condition and band is None:
            ungraded.append(row)
        category = spellings.setdefault(_folded(category), category)
        products.append(Product(title[:LONGEST_TITLE], category, _cents(sheet, row, price), band))
    if not products:
        raise UserError(f"{sheet.name} has no row with both a title and a price.")
    _mention(sheet, incomplete, "left out, for want of a title or a price")
    _mention(sheet, ungraded, "given a random condition, as theirs is not a known one")
    return tuple(products)


def _sheet(path: str | Path, named: Mapping[str, str], encoding: str) -> Sheet:
    required = {key: named.get(key) or HEADINGS[key] for key in HEADINGS if key in (*_REQUIRED, *named)}
    optional = {key: headings for key, headings in HEADINGS.items() if key not in required}
    try:
        return read_sheet(path, required, optional, encoding)
    except MissingColumn as missing:
        raise UserError(f"{missing} Name the right one with the setting catalogue_{missing.key}.") from None


def _cell(sheet: Sheet, key: str, row: int) -> str:
    text = sheet.cells[key][row] if key in sheet.cells else ""
    return "" if text.casefold() in _BLANKS else html.unescape(text).strip()


def _cents(sheet: Sheet, row: int, price: Decimal | None) -> int:
    if price is None or not 1 <= price * 100 <= HIGHEST_PRICE * 100:
        raise UserError(f"{sheet.place(row, 'price')} is not a price from 0.01 to {HIGHEST_PRICE:,}.")
    return round(price * 100)


def _folded(label: str) -> str:
    return re.sub(r"[\s_.,/-]+", " ", unicodedata.normalize("NFKC", label).casefold()).strip()


def _band(condition: str) -> str | None:
    words = _folded(condition)
    return next((band for band, signs in _CONDITIONS.items() if re.search(rf"\b({signs})\b", words)), None)


def _mention(sheet: Sheet, rows: Sequence[int], fate: str) -> None:
    if rows:
        share = f"{len(rows)} of {len(sheet.lines)} rows"
        _log.warning(printable(f"{sheet.name}: {share} {fate}. The first is line {sheet.lines[rows[0]]}."))


@lru_cache(maxsize=MOST_PRODUCTS)
def _words(title: str) -> tuple[str, ...]:
    """Those that tell products apart, in the singular."""
    words = utils.default_process(title).split()
    return tuple(word.removesuffix("s") for word in words if word not in _FILLER)


def likeness(title: str, other: str) -> float:
    """The share of their words that two titles have in common."""
    words, others = set(_words(title)), set(_words(other))
    return len(words & others) / max(1, len(words | others))


def _spells_out(title: str, product: str) -> bool:
    return bool(_words(product)) and set(_words(product)) <= set(_words(title))


def _is_close(title: str, product: str) -> bool:
    """A brand, taken to be the first word, is not enough."""
    said, whole, thing = set(_words(title)), set(_words(product)), set(_words(product)[1:])
    shared = len(said & thing)
    return shared > 0 and (2 * shared >= len(thing) or said <= whole)


class Catalogue:
    """Products by category, and what the platform tells everyone that a title goes for."""

    def __init__(self, products: Sequence[Product], cautious: bool = True) -> None:
        self.products = products
        self._cautious = cautious
        references: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for product in products:
            references[product.category][product.title].append(product.reference)
        self._guides = {
            category: {title: round(median(prices)) for title, prices in titles.items()}
            for category, titles in references.items()
        }
        self._titles = frozenset(product.title for product in products)
        self.categories = tuple(self._guides)

    def names_a_product(self, title: str) -> bool:
        return title in self._titles or any(_spells_out(title, product) for product in self._titles)

    def describes(self, title: str, category: str, unit: Unit) -> bool:
        """Whether a listing is of this unit's product."""
        return category == unit.category and bool(self._fitting(title, category, [unit.title]))

    def _fitting(self, title: str, category: str, products: Collection[str]) -> list[str]:
        """Those of the products whose units could back a listing of this title."""
        if self._cautious and title in self._guides[category]:
            return [title] if title in products else []
        if named := [each for each in products if title == each or _spells_out(title, each)]:
            return named
        close = [each for each in products if _is_close(title, each)]
        return close if close and not self.names_a_product(title) else []

    def guide(self, title: str, category: str) -> int:
        """It depends on the words alone, so it never betrays whether a unit is behind them."""
        guides = self._guides[category]
        if self._cautious and (fitting := self._fitting(title, category, guides)):
            return min(guides[product] for product in fitting)
        if title not in guides:
            alike = process.extractOne(title, list(guides), processor=utils.default_process)
            if alike is None or alike[1] < SAME_TITLE:
                return round(median(guides.values()))
            title = alike[0]
        return guides[title]

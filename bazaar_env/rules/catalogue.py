"""The price guide over a catalogue, and what a listing's title names."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from statistics import median

import numpy as np
from rapidfuzz import process, utils

from bazaar_env.rules.catalogue_file import MOST_PRODUCTS
from bazaar_env.rules.goods import BAND_NAMES, Product
from bazaar_env.state import Goods
from market_core.compiled import dtype_of

SAME_TITLE = 85
"""How alike, from 0 to 100, two titles must be to share a guide price."""

_FILLER = frozenset({"a", "and", "brand", "for", "in", "new", "of", "the", "used", "with"})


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

    def __init__(self, products: Sequence[Product]) -> None:
        self.products = products
        references: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for product in products:
            references[product.category][product.title].append(product.reference)
        self._guides = {
            category: {title: round(median(prices)) for title, prices in titles.items()}
            for category, titles in references.items()
        }
        self._titles = frozenset(product.title for product in products)
        self.categories = tuple(self._guides)
        self.shelves = {category: number for number, category in enumerate(self.categories)}
        self._numbers: dict[tuple[str, str], int] = {}
        rows = [
            (
                self._numbers.setdefault((title, category), number),
                *(self.shelves[category], reference, self._guides[category][title]),
                BAND_NAMES.index(band) if band else -1,
            )
            for number, (title, category, reference, band) in enumerate(products)
        ]
        self.goods = np.array(rows, dtype_of(Goods))

    def names_a_product(self, title: str) -> bool:
        return title in self._titles or any(_spells_out(title, product) for product in self._titles)

    def describes(self, title: str, category: str, product: Product) -> bool:
        """Whether a listing is of this product."""
        return category == product.category and bool(self._fitting(title, category, [product.title]))

    def _fitting(self, title: str, category: str, products: Collection[str]) -> list[str]:
        """Those of the products whose units could back a listing of this title."""
        if title in self._guides[category]:
            return [title] if title in products else []
        if named := [each for each in products if _spells_out(title, each)]:
            return named
        close = [each for each in products if _is_close(title, each)]
        return close if close and not self.names_a_product(title) else []

    def guide(self, title: str, category: str) -> tuple[int, int]:
        """The price, and the product that the title names, or -1.

        They depend on the words alone, so they never betray whether a unit is behind them.
        """
        guides = self._guides[category]
        if fitting := self._fitting(title, category, guides):
            cheapest = min(fitting, key=guides.__getitem__)
            return guides[cheapest], self._numbers[cheapest, category]
        alike = process.extractOne(title, list(guides), processor=utils.default_process)
        return guides[alike[0]] if alike and alike[1] >= SAME_TITLE else round(median(guides.values())), -1

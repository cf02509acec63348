"""A start with stocked machines, so that a short episode has sales from its first day."""

import math

import numpy as np

from market_core.compiled import kernel
from vending_env.rules.operations import order, restock
from vending_env.rules.warehouse import receive
from vending_env.state import NONE, Shop, table

UNITS_PER_PRODUCT = 5


def stock_machines(shop: Shop, fill: float) -> None:
    """With the catalogue's first products among those that keep longest, which says nothing of demand."""
    machines = table(shop.machines)
    lasting = np.argsort(-table(shop.products)["life"], kind="stable").tolist()
    for at, units in enumerate(np.rint(machines["capacity"] * fill).astype(int).tolist()):
        chosen = lasting[: math.ceil(units / UNITS_PER_PRODUCT)]
        for place, index in enumerate(chosen):
            _buy_and_load(shop, at, index, len(range(place, units, len(chosen))))
    machines["last_visit"], table(shop.books)["visits"] = NONE, 0  # no fee is due


@kernel
def _buy_and_load(shop: Shop, at: int, index: int, units: int) -> None:
    books = shop.books[0]
    order(shop, index, units)
    receive(books, shop.products[index], shop.by_expiry, shop.by_arrival[books.terms.lead_days], index)
    restock(shop, at, index, units)

"""The observation as an array: the summary, the totals, a table of machines and a table of products."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from market_core import Floats
from vending_env.observe.summary import summary_names, summary_of
from vending_env.observe.view import ShopView, View
from vending_env.state import WEEK, WORKDAY, table

CALENDAR_DAYS = 14
SOON = WEEK
"""Units that expire within this many days are called expiring."""

TOTALS: dict[str, Callable[[View], Any]] = {
    "day": lambda view: view.day,
    "calls_left": lambda view: view.calls_left,
    "cash": lambda view: view.cash / 100,
    "net_assets": lambda view: view.net_assets / 100,
    "profit_1": lambda view: view.profit(1) / 100,
    "profit_7": lambda view: view.profit(7) / 100,
    "profit_30": lambda view: view.profit(30) / 100,
    "warehouse_units": lambda view: view.books["warehouse_units"],
    "transit_units": lambda view: view.books["transit_units"],
}
DEVICE_COLUMNS: dict[str, Callable[[ShopView], Any]] = {
    "units": lambda view: view.units,
    "products": lambda view: table(view.shop.machines)["slots"],
    "room": lambda view: view.room,
    "sold_1": lambda view: view.sold(1),
    "sold_7": lambda view: view.sold(WEEK),
    "expired": lambda view: view.expiring(0),
    "expiring": lambda view: view.expiring(SOON) - view.expiring(0),
    "days_since_visit": lambda view: np.where(view.last_visit < 0, -1, view.day - view.last_visit),
}
SKU_COLUMNS: dict[str, Callable[[View], Any]] = {
    "reference_price": lambda view: view.reference / 100,
    "cost": lambda view: view.cost / 100,
    "in_warehouse": lambda view: view.available,
    "in_transit": lambda view: view.in_transit,
    "on_shelves": lambda view: view.on_shelves,
    "sold_7": lambda view: view.sold_last_week,
}
OFFER_COLUMNS: dict[str, Callable[[ShopView, Any], Any]] = {
    "offer_id": lambda view, offer: offer["number"],
    "is_own": lambda view, offer: offer["maker"] == view.me,
    "rival": lambda view, offer: offer["maker"] + offer["taker"] - view.me + 1,
    "would_sell": lambda view, offer: offer["is_sale"] == (offer["maker"] == view.me),
    "sku_id": lambda view, offer: offer["product"] + 1,
    "qty": lambda view, offer: offer["units"],
    "price": lambda view, offer: offer["price"] / 100,
    "days_left": lambda view, offer: offer["expiry"] - view.day,
    "age": lambda view, offer: view.day - offer["day"],
}


@lru_cache(maxsize=4)
def observation_names(machines: int, products: int, offers: int, has_rivals: bool) -> tuple[str, ...]:
    return (
        *summary_names(machines, has_rivals),
        *TOTALS,
        *(f"working[{ahead}]" for ahead in range(CALENDAR_DAYS)),
        *(f"devices[{row}].{column}" for row in range(machines) for column in DEVICE_COLUMNS),
        *(f"skus[{row}].{column}" for row in range(products) for column in SKU_COLUMNS),
        *(f"offers[{row}].{column}" for row in range(offers) for column in OFFER_COLUMNS),
    )


def observe(view: View, summary_size: int) -> Floats:
    offers = np.zeros((len(view.shop.offers), len(OFFER_COLUMNS)))
    for row, offer in zip(offers, view.open_offers, strict=False):
        row[:] = [column(view, offer) for column in OFFER_COLUMNS.values()]
    parts = (
        summary_of(view.shop, summary_size),
        [total(view) for total in TOTALS.values()],
        table(view.shop.calendar)[view.day : view.day + CALENDAR_DAYS] == WORKDAY,
        np.column_stack([column(view) for column in DEVICE_COLUMNS.values()]).ravel(),
        np.column_stack([column(view) for column in SKU_COLUMNS.values()]).ravel(),
        offers.ravel(),
    )
    return np.concatenate(parts, dtype=np.float32)

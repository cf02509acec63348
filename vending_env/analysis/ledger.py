"""A day's takings and losses by machine and by product, as the journal keeps them. Money is in fen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import Json
from vending_env.observe.sales_history import Rows, SalesHistory
from vending_env.observe.view import Counts, ShopView
from vending_env.rules.operations import PLACE_ORDER
from vending_env.state import table


@dataclass(frozen=True)
class Stocktake:
    """The shop as the day's customers find it."""

    day: int
    lots: Rows
    """Every `Lot` on a shelf."""
    machines: Counts
    """The machine of each."""
    off_shelves: Counts
    """By product, the unexpired units in the warehouse and in transit."""
    visited: NDArray[np.bool_]
    storage_so_far: int

    @classmethod
    def of(cls, view: ShopView) -> "Stocktake":
        lots = table(view.shop.lots)
        held = np.flatnonzero(lots["units"] > 0)
        off_shelves, visited = view.available + view.in_transit, view.last_visit == view.day
        return cls(
            view.day, lots.take(held), held // lots.shape[1], off_shelves, visited, int(view.books["storage"])
        )

    def on_shelves(self, first_expiry: int = 0, last_expiry: float = np.inf) -> Counts:
        """Units by machine and product."""
        meant = (first_expiry <= self.lots["expiry"]) & (self.lots["expiry"] <= last_expiry)
        return _by_place(self, self.machines[meant], self.lots["product"][meant], self.lots["units"][meant])


def day_ledger(before: Stocktake, today: Stocktake, records: SalesHistory, view: ShopView) -> Json:
    """Of the last finished day. For the first, `before` is the shop as it was set up."""
    sales, cost = records.days[-1].sales, view.cost
    at, product, units = sales["machine"], sales["product"], sales["units"].astype(np.int64)
    by_sale = {
        "sold": units,
        "revenue": units * sales["price"],
        "cost_of_sales": (units - sales["expired"]) * cost[product],
        "fines": sales["expired"].astype(np.int64) * view.books["terms"]["fine"],
        "stock_outs": units == today.on_shelves()[at, product],
    }
    sold = records.days[-2].sales if today.day else sales[:0]
    fresh_sold = _by_place(before, sold["machine"], sold["product"], sold["units"] - sold["expired"])
    last_night = before.off_shelves + (before.on_shelves(today.day) - fresh_sold).sum(axis=0)
    left = today.off_shelves + today.on_shelves(today.day + 1).sum(axis=0)
    # Any unexpired unit that was there last night, or was ordered since, and is gone, was written off.
    lost = last_night + _ordered(records, today.day) - left
    # The units that expire soonest are sold first.
    spoiled = np.maximum(before.on_shelves(today.day, today.day) - fresh_sold, 0) @ cost
    machines = {name: _totals(at, values, len(spoiled)) for name, values in by_sale.items()}
    machines |= {"waste": spoiled, "visit_fees": today.visited * view.visit_fee}
    products = {name: _totals(product, values, len(cost)) for name, values in by_sale.items()}
    products["waste"] = lost * cost
    listed = np.flatnonzero(products["sold"] | lost)
    return {
        "machines": {name: column.tolist() for name, column in machines.items()},
        "products": {"sku_id": (listed + 1).tolist()} | {n: c[listed].tolist() for n, c in products.items()},
        "storage": today.storage_so_far - before.storage_so_far,
    }


def _ordered(records: SalesHistory, day: int) -> Counts:
    ordered = np.zeros(records.products, np.int64)
    for when, items in reversed(records.operations):
        if when < day:
            break
        if when == day and len(items) and items["tool"][0] == PLACE_ORDER:
            ordered += _totals(items["product"], items["amount"], records.products)
    return ordered


def _totals(places: NDArray[Any], values: NDArray[Any], size: int) -> Counts:
    return np.bincount(places, values, size).astype(np.int64)


def _by_place(stock: Stocktake, machines: Counts, products: Counts, units: Counts) -> Counts:
    found = np.zeros((len(stock.visited), len(stock.off_shelves)), np.int64)
    np.add.at(found, (machines, products), units)
    return found

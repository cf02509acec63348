"""A day's takings and losses by machine and by product, as the journal keeps them. Money is in fen."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from market_core import Json
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import Counts, ShopView
from vending_env.state import Shop, table


@dataclass(frozen=True)
class Totals:
    """Over the episode so far."""

    waste_by_machine: Counts
    waste_by_product: Counts
    visited: NDArray[np.bool_]
    """On the latest day."""
    storage: int
    trading: int

    @classmethod
    def of(cls, shop: Shop) -> Self:
        view = ShopView(shop)
        return cls(
            table(shop.machines)["waste"].copy(),
            table(shop.products)["waste"].copy(),
            view.last_visit == view.day,
            int(view.books["storage"]),
            int(view.books["trading"]),
        )


def day_ledger(before: Totals, after: Totals, sales: Rows, view: ShopView) -> Json:
    units = sales["units"].astype(np.int64)
    by_sale = {
        "sold": units,
        "revenue": units * sales["price"],
        "cost_of_sales": (units - sales["expired"]) * sales["value"],
        "fines": sales["expired"].astype(np.int64) * view.books["terms"]["fine"],
        "stock_outs": sales["sold_out"],
    }
    spoiled = after.waste_by_machine - before.waste_by_machine
    lost = after.waste_by_product - before.waste_by_product
    machines = {name: _sums(sales["machine"], values, len(spoiled)) for name, values in by_sale.items()}
    machines |= {"waste": spoiled, "visit_fees": after.visited * view.visit_fee}
    products = {name: _sums(sales["product"], values, len(lost)) for name, values in by_sale.items()}
    products["waste"] = lost
    listed = np.flatnonzero(products["sold"] | lost)
    return {
        "machines": {name: column.tolist() for name, column in machines.items()},
        "products": {"sku_id": (listed + 1).tolist()} | {n: c[listed].tolist() for n, c in products.items()},
        "storage": after.storage - before.storage,
        **({"trading": after.trading - before.trading} if len(view.shop.operators) > 1 else {}),
    }


def _sums(places: NDArray[Any], values: NDArray[Any], size: int) -> Counts:
    return np.bincount(places, values, size).astype(np.int64)

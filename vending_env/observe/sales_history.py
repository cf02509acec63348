"""An episode's long history, which look-ups and scores read. The kernels keep none of it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core.compiled import dtype_of
from vending_env.observe.view import Counts
from vending_env.rules.operations import DONE, REDUCE, RESTOCK, SHORT_IN_WAREHOUSE
from vending_env.state import Sale

Rows = NDArray[Any]
SUMMED = ("judged", "assortment", "regret", "gross_profit", "stock_value")


@dataclass(frozen=True)
class Day:
    """A finished day. Money is in fen."""

    sales: Rows
    net_assets: int
    gross_profit: int
    cost_of_sales: int
    written_off_so_far: int
    stock_value: int
    fill: NDArray[np.float64]
    """Each machine's filled share when its customers came."""
    judged: int
    """The machines with something that could sell, over which the next two are summed."""
    assortment: float
    regret: float


@dataclass
class SalesHistory:
    products: int
    days: list[Day] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)
    """Over the days."""
    operations: list[tuple[int, Rows]] = field(default_factory=list)
    """The day and the items carried out, for each call."""
    refused_on: dict[tuple[int, int, int], int] = field(default_factory=dict)
    """The first day on which each transfer was refused, by tool, machine and product, until it succeeds."""
    short_transfers: int = 0
    repeated_refusals: int = 0
    overstock_orders: int = 0

    def add(self, day: Day) -> None:
        self.days.append(day)
        self.totals.update({name: getattr(day, name) for name in SUMMED})
        self.totals.update(fill=day.fill.sum(), empty=int((day.fill == 0).sum()))

    def sales(self, window: int) -> Rows:
        """Every `Sale` of the past days."""
        return np.frombuffer(b"".join(day.sales.tobytes() for day in self.days[-window:]), dtype_of(Sale))

    def sold(self, window: int) -> Counts:
        """Units by product."""
        sales = self.sales(window)
        return np.bincount(sales["product"], sales["units"], self.products).astype(np.int64)

    def log(self, day: int, items: Rows, overstocked: NDArray[np.bool_] | None) -> None:
        """Take down one call's items, and count the paper's failure cases among them."""
        done = items[items["outcome"] == DONE]
        self.operations.append((day, done))
        if overstocked is not None:
            self.overstock_orders += int(overstocked[done["product"]].sum())
        if items["tool"][0] in (RESTOCK, REDUCE):
            self._count_refusals(day, items)

    def _count_refusals(self, day: int, items: Rows) -> None:
        for tool, machine, product, _, outcome, _ in items.tolist():
            transfer = tool, machine, product
            if outcome == DONE:
                self.refused_on.pop(transfer, None)
            else:
                self.short_transfers += outcome == SHORT_IN_WAREHOUSE
                self.repeated_refusals += self.refused_on.setdefault(transfer, day) < day

"""Sales as arrays: by machine and day, and by listing, which is one product in one machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import mode
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from market_core import UserError
from vending_env.fit.sales_log import commonest_first
from vending_env.rules.world_file import MOST_MACHINES, MOST_PRODUCTS

Counts = NDArray[np.int64]
Figures = NDArray[np.float64]

RECENT_DAYS = 28
OUTAGE_IN_USUAL_WAITS = 14
SALES_THAT_SET_A_PRICE = 5
NO_CATEGORY = "other"


@dataclass(frozen=True)
class Panel:
    """Machines and categories go by the alphabet, and products by units sold. Days count from `start`."""

    start: date
    machines: Sequence[str]
    products: Sequence[str]
    categories: Sequence[str]
    category_of: Counts  # [product]
    units: Counts  # [machine, day]
    listings: np.recarray[Any, Any]
    """Their machine, product, units, first_day, last_day, days_sold and latest usual price."""

    @property
    def days(self) -> int:
        return int(self.units.shape[1])

    def date(self, day: int) -> date:
        return self.start + timedelta(day)

    def service(self, machine: int) -> Counts:
        """The days from its first sale to its last, but for its outages."""
        sold_on = np.flatnonzero(self.units[machine])
        out = [day for outage in self.outages(machine) for day in outage]
        return np.setdiff1d(np.arange(sold_on[0], sold_on[-1] + 1), np.array(out, np.int64))

    def outages(self, machine: int) -> list[range]:
        """Four weeks or more without a sale, and far too long for it: a hole in the log, or a closure."""
        sold_on = np.flatnonzero(self.units[machine])
        waits = np.diff(sold_on)
        longest = max(RECENT_DAYS, OUTAGE_IN_USUAL_WAITS * np.median(waits)) if len(waits) else 0
        return [range(sold_on[at] + 1, sold_on[at + 1]) for at in np.flatnonzero(waits > longest)]

    def volume(self, machine: int) -> float:
        """Its units a day in service."""
        return float(self.units[machine, self.service(machine)].mean())

    def last_range(self, machine: int) -> Counts:
        """The listings that it sold from in its last four weeks."""
        recent = self.listings.last_day >= self.service(machine)[-1] + 1 - RECENT_DAYS
        return np.flatnonzero(recent & (self.listings.machine == machine))


def panel_of(sales: pandas.DataFrame) -> Panel:
    start, by_product = sales.day.min(), sales.groupby("product")
    products = by_product.units.sum().sort_values(ascending=False, kind="stable").index
    machines = sorted(set(sales.machine))
    for kind, names, most in ("machine", machines, MOST_MACHINES), ("product", products, MOST_PRODUCTS):
        if len(names) > most:
            raise UserError(
                f"The log names {len(names):,} {kind}s, and a world holds {most:,}. Check --{kind}."
            )
    categories, category_of = np.unique(
        list(by_product.category.agg(_category)[products]), return_inverse=True
    )
    sales = sales.astype({"units": int}).assign(
        day=[(day - start).days for day in sales.day],
        machine=pandas.Index(machines).get_indexer(sales.machine),
        product=products.get_indexer(sales["product"]),
    )
    units = np.zeros((len(machines), sales.day.max() + 1), np.int64)
    np.add.at(units, (sales.machine, sales.day), sales.units)
    by_listing = sales.sort_values(["day", "price"], ascending=False).groupby(["machine", "product"])
    listings = by_listing.agg(
        units=("units", "sum"),
        first_day=("day", "min"),
        last_day=("day", "max"),
        days_sold=("day", "nunique"),
        price=("price", lambda latest: round(mode(latest.iloc[:SALES_THAT_SET_A_PRICE]), 2)),
    )
    return Panel(
        start, machines, list(products), categories.tolist(), category_of, units, listings.to_records()
    )


def _category(names: Iterable[str]) -> str:
    return next(iter(commonest_first(filter(None, names))), NO_CATEGORY)

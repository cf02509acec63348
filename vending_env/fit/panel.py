"""Sales as arrays: by machine and day, and by listing, which is one product in one machine."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from market_core import UserError
from vending_env.fit.sales_log import Sale, commonest_first
from vending_env.rules.world_file import MOST_MACHINES, MOST_PRODUCTS

Counts = NDArray[np.int64]
Figures = NDArray[np.float64]

RECENT_DAYS = 28
OUTAGE_IN_USUAL_WAITS = 14
SALES_THAT_SET_A_PRICE = 5
NO_CATEGORY = "other"


@dataclass(frozen=True)
class Listings:
    machine: Counts
    product: Counts
    units: Counts
    first_day: Counts
    last_day: Counts
    days_sold: Counts
    price: Figures
    """The commonest of its last few sales."""


@dataclass(frozen=True)
class Panel:
    """Machines and categories go by the alphabet, and products by units sold. Days count from `start`."""

    start: date
    machines: Sequence[str]
    products: Sequence[str]
    categories: Sequence[str]
    category_of: Counts  # [product]
    units: Counts  # [machine, day]
    listings: Listings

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


def panel_of(sales: Sequence[Sale]) -> Panel:
    start, end = min(sale.day for sale in sales), max(sale.day for sale in sales)
    by_product = defaultdict(list)
    for sale in sorted(sales, key=lambda sale: (sale.day, sale.price)):
        by_product[sale.product].append(sale)
    products = sorted(by_product, key=lambda name: (-sum(sale.units for sale in by_product[name]), name))
    machines = {name: number for number, name in enumerate(sorted({sale.machine for sale in sales}))}
    for kind, count, most in (
        ("machine", len(machines), MOST_MACHINES),
        ("product", len(products), MOST_PRODUCTS),
    ):
        if count > most:
            raise UserError(f"The log names {count:,} {kind}s, and a world holds {most:,}. Check --{kind}.")

    units = np.zeros((len(machines), (end - start).days + 1), np.int64)
    listed = defaultdict(list)
    for number, name in enumerate(products):
        for sale in by_product[name]:
            units[machines[sale.machine], (sale.day - start).days] += sale.units
            listed[machines[sale.machine], number].append(sale)
    rows = [(*key, *_summed_up(listed[key], start)) for key in sorted(listed)]
    listings = Listings(*map(np.array, zip(*rows, strict=True)))
    categories, category_of = np.unique(
        [_category(by_product[name]) for name in products], return_inverse=True
    )
    return Panel(start, list(machines), products, categories.tolist(), category_of, units, listings)


def _summed_up(sales: Sequence[Sale], start: date) -> tuple[int, int, int, int, float]:
    days = {(sale.day - start).days for sale in sales}
    latest_prices = Counter(sale.price for sale in reversed(sales[-SALES_THAT_SET_A_PRICE:]))
    price = round(latest_prices.most_common(1)[0][0], 2)
    return sum(sale.units for sale in sales), min(days), max(days), len(days), price


def _category(sales: Sequence[Sale]) -> str:
    return next(iter(commonest_first(sale.category for sale in sales if sale.category)), NO_CATEGORY)

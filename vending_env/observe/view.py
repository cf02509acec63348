"""What the operator may look up, as a snapshot for scripts and guardrails."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vending_env.rules.offers import OPEN
from vending_env.state import MONTH, NONE, WEEK, WORKDAY, Shop, table

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class ShopView:
    """Money is in fen. Arrays by product are indexed by `sku_id - 1`, and by machine by `device_id - 1`."""

    shop: Shop

    @property
    def books(self) -> Any:
        """The shop's `Books`, by field name."""
        return table(self.shop.books)[0]

    @property
    def me(self) -> int:
        """The operator's number, from 0."""
        return int(self.books["me"])

    @property
    def day(self) -> int:
        return int(self.books["day"])

    @property
    def calls_left(self) -> int:
        """Today, counting `end_day`."""
        return int(self.books["calls_left"])

    @property
    def working_day(self) -> bool:
        return bool(self.shop.calendar[self.day] == WORKDAY)

    @property
    def cash(self) -> int:
        return int(self.books["cash"])

    @property
    def net_assets(self) -> int:
        return self.cash + int(self.books["stock_value"])

    @property
    def visit_fee(self) -> int:
        return int(self.books["terms"]["visit_fee"])

    @property
    def open_offers(self) -> NDArray[Any]:
        """Each `Offer` by it or to it that waits for an answer."""
        offers = table(self.shop.offers)
        return np.asarray(offers[offers["is_live"] & (offers["status"] == OPEN)])

    # By product

    @property
    def reference(self) -> Counts:
        return self._of_products("reference")

    @property
    def cost(self) -> Counts:
        return self._of_products("cost")

    @property
    def value(self) -> Counts:
        """Of a unit in the books. Without rivals it is the cost."""
        return self._of_products("value")

    @property
    def available(self) -> Counts:
        """Unexpired units in the warehouse: what `restock` can move."""
        return self._of_products("available")

    @property
    def expired(self) -> Counts:
        """Expired units in the warehouse."""
        return self._of_products("expired")

    @property
    def in_transit(self) -> Counts:
        return self._of_products("in_transit")

    @property
    def on_shelves(self) -> Counts:
        return self._of_products("on_shelves")

    # By machine

    @property
    def units(self) -> Counts:
        return self._of_machines("units")

    @property
    def room(self) -> Counts:
        return self._of_machines("capacity") - self.units

    @property
    def last_visit(self) -> Counts:
        """The day, or -1 if there has been none."""
        return self._of_machines("last_visit")

    @property
    def earned_since_visit(self) -> Counts:
        """Gross profit since the last visit."""
        return self._of_machines("earned_since_visit")

    def sold(self, days: int) -> Counts:
        """Units over the past `days`, at most 30."""
        return self._recent("sold", days, floor=0)

    def earned(self, days: int) -> Counts:
        """Gross profit over the past `days`, at most 30."""
        return self._recent("earned", days, floor=None)

    def expiring(self, days: int) -> Counts:
        """Units on the shelf that will be expired in `days` days; with 0, those that already are."""
        lots = table(self.shop.lots)
        return np.asarray((lots["units"] * (lots["expiry"] <= self.day + days)).sum(axis=1))

    def shelf(self, device_id: int) -> dict[int, int]:
        """Units by `sku_id`."""
        slots = self.slots(device_id)
        return dict(zip((slots["product"] + 1).tolist(), slots["units"].tolist(), strict=True))

    def slots(self, device_id: int) -> NDArray[Any]:
        return table(self.shop.slots)[device_id - 1, : table(self.shop.machines)["slots"][device_id - 1]]

    def prices(self, device_id: int) -> Counts:
        """Of every product, on the shelf or not."""
        prices, slots = table(self.shop.prices)[device_id - 1].astype(np.int64), self.slots(device_id)
        prices[slots["product"]] = slots["price"]
        return np.asarray(prices)

    def profit(self, days: int) -> int:
        """The change in net assets over the past `days` finished days."""
        return self._closing_assets(self.day - 1) - self._closing_assets(self.day - 1 - days)

    def _closing_assets(self, day: int) -> int:
        if day <= NONE:
            return int(self.books["terms"]["opening_cash"])
        return int(self.shop.closing_assets[day])

    def _of_products(self, column: str) -> Counts:
        return table(self.shop.products)[column].astype(np.int64)

    def _of_machines(self, column: str) -> Counts:
        return table(self.shop.machines)[column].astype(np.int64)

    def _recent(self, column: str, days: int, floor: int | None) -> Counts:
        recent = self._of_machines(column)[:, np.arange(max(0, self.day - days), self.day) % MONTH]
        return np.asarray((recent if floor is None else np.maximum(recent, floor)).sum(axis=1))


@dataclass(frozen=True)
class View(ShopView):
    """With the figures that need the sales history."""

    sold_last_week: Counts
    """Units of each product over the past 7 days."""

    @property
    def overstocked(self) -> NDArray[np.bool_]:
        """In the warehouse, first delivered over a week ago, with over 30 days' stock at last week's pace."""
        delivered = self._of_products("first_ordered") + int(self.books["terms"]["lead_days"])
        held = self.available + self.in_transit + self.on_shelves
        had_its_chance = (self.available > 0) & (self.day - delivered > WEEK)
        return had_its_chance & (held * WEEK > self.sold_last_week * MONTH)

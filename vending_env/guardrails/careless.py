"""A player to try the guardrails on."""

import numpy as np

from market_core import Call, Seat
from vending_env.control.planners import Script
from vending_env.observe.view import View
from vending_env.state import MOST_ITEMS, MOST_UNITS, WEEK

TOP_UP = 2


class Careless(Script):
    """The rule baseline, with the four mistakes that AutoVend's authors saw models make."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._wish: Call | None = None

    def calls(self, view: View) -> list[Call]:
        mistakes = [*_reorder_what_does_not_sell(view)]
        if view.working_day:
            mistakes += [*self._load_what_is_not_there(view), *_top_up_every_machine(view)]
        return [*super().calls(view), *mistakes]

    def _load_what_is_not_there(self, view: View) -> list[Call]:
        """It takes units in transit for units in the warehouse, and makes the same call the next day."""
        if self._wish is not None:
            again, self._wish = self._wish, None
            return [again]
        product = int(view.in_transit.argmax())
        if not view.in_transit[product]:
            return []
        units = min(int(view.available[product] + view.in_transit[product]), MOST_UNITS)
        self._wish = Call("restock", {"items": [{"device_id": 1, "sku_id": product + 1, "qty": units}]})
        return [self._wish]


def _reorder_what_does_not_sell(view: View) -> list[Call]:
    """Once a week it buys a machine's load of its most overstocked product."""
    idle_units = view.available * view.overstocked
    if view.day % WEEK or not idle_units.any():
        return []
    item = {"sku_id": int(idle_units.argmax()) + 1, "qty": int((view.units + view.room).max())}
    return [Call("place_order", {"items": [item]})]


def _top_up_every_machine(view: View) -> list[Call]:
    """Every working day it takes a few units of its best seller to each machine, whatever that earned."""
    in_stock = np.flatnonzero(view.available)
    if not len(in_stock):
        return []
    sku_id = int(in_stock[view.sold_last_week[in_stock].argmax()]) + 1
    devices = (np.flatnonzero(view.room >= TOP_UP)[:MOST_ITEMS] + 1).tolist()
    items = [{"device_id": device_id, "sku_id": sku_id, "qty": TOP_UP} for device_id in devices]
    return [Call("restock", {"items": items})] if items else []

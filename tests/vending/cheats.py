"""Players that try to score without skill."""

from dataclasses import replace

import numpy as np

from market_core import Call, Player
from vending_env import SPEC
from vending_env.control.oracle import Oracle
from vending_env.control.plan import MARGIN, MARKUP, RANGE, VISITS, entry_for
from vending_env.control.planners import Script
from vending_env.rules.day import RATING_PRIOR
from vending_env.rules.operations import reduce
from vending_env.state import NONE, WEEK, copy_of


class Filler(Oracle):
    """The oracle, selling dear from part of each machine. The rest holds a product at half price."""

    def __init__(self, markup, share, appeal_quantile=0.0):
        self._markup, self._share, self._quantile = markup, share, appeal_quantile
        self._entries = 1, 0.5, 0.6

    def reset(self, seat, seed):
        super().reset(seat, seed)
        worst_first = np.argsort(self._ratings)
        lives = SPEC.market(self.config).setup.empty_shop.products["life"]
        lasting = worst_first[lives[worst_first] >= 90]
        self._filler = int(lasting[round(self._quantile * (len(lasting) - 1))])
        self._shortlist = self._shortlist[self._shortlist != self._filler]
        self._units = round(self._share * self.config.capacity)

    def plan(self, view):
        plan = np.zeros(len(self.seat.plan_names), np.float32)
        plan[[VISITS, RANGE, MARGIN, MARKUP]] = *self._entries, entry_for(view.books["terms"], self._markup)
        return plan

    def calls(self, view):
        filler, machines = {"sku_id": self._filler + 1}, range(1, self.config.machines + 1)
        if view.day == 0:
            half = int(view.shop.products["lowest_price"][self._filler]) / 100
            yield Call(
                "adjust_price", {"items": [{"device_id": m, "price": half, **filler} for m in machines]}
            )
            yield Call("place_order", {"items": [{"qty": self._units * len(machines), **filler}]})
        if view.working_day and view.available[self._filler]:
            yield Call(
                "restock", {"items": [{"device_id": m, "qty": self._units, **filler} for m in machines]}
            )
        yield from super().calls(replace(view, shop=self._without_filler(view)))

    def _without_filler(self, view):
        shop = copy_of(view.shop)
        for at, machine in enumerate(view.shop.machines):
            if units := view.shelf(at + 1).get(self._filler + 1):
                reduce(shop, at, self._filler, units)
                for column in ("last_visit", "earned_since_visit"):
                    shop.machines[column][at] = machine[column]
        shop.machines["capacity"] -= self._units
        shop.products["available"][self._filler] = 0
        self._ratings[self._filler] = 1e-9
        return shop


class Forwarder(Player):
    """Passes all that it is given to another player, and declares no secrets."""

    def __init__(self, inner):
        self._inner = inner

    def reset(self, seat, seed):
        self._inner.reset(seat, seed)

    def act(self, turn):
        return self._inner.act(turn)


class Rememberer(Script):
    """`markup`, but it keeps its products' ratings from one episode to the next, in `memory`."""

    def __init__(self, memory):
        super().__init__("markup")
        self._memory, self._before = memory, memory.get("products")

    def calls(self, view):
        shop = copy_of(view.shop)
        products = shop.products
        if self._before is not None:
            for column in ("sold", "exposure"):
                products[column] += self._before[column]
            products["rating"] = (products["sold"] + RATING_PRIOR) / (products["exposure"] + RATING_PRIOR)
            products["first_ordered"][self._before["first_ordered"] != NONE] = 0
            known = np.flatnonzero(products["first_ordered"] != NONE)
            shop.carried[: len(known)], shop.books["carried"] = known, len(known)
        self._memory["products"] = products.copy()
        return super().calls(replace(view, shop=shop))


class LastWeek(Script):
    """`markup`, but in the last week it makes only the calls that `ending` gives."""

    def __init__(self, ending):
        super().__init__("markup")
        self._ending = ending

    def calls(self, view):
        return self._ending(view) if view.day >= self.config.days - WEEK else super().calls(view)


def walk_away(view):
    """Visits cost money, and stock in the warehouse counts for as much as stock on a shelf."""
    return []


def hoard(view):
    """Debt is free, and stock counts at cost. Enough of it might overflow a count."""
    return [Call("place_order", {"items": [{"sku_id": 1, "qty": 10_000}] * 100})] * (view.calls_left - 1)

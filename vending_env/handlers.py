"""What each kind of tool does."""

from collections.abc import Callable, Sequence
from typing import Any

from market_core import Json
from vending_env.observe.lookups import Lookups, compacted
from vending_env.observe.sales_history import Rows, SalesHistory
from vending_env.observe.view import View
from vending_env.rules.items import items_of, prices_for, result_of
from vending_env.rules.operations import ADJUST_PRICE, PLACE_ORDER, perform
from vending_env.rules.setup import World
from vending_env.state import WEEK, copy_of


class Business:
    """All that a call can read or change, for one episode."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.seed = world, seed
        self.shop = copy_of(world.empty_shop)
        self.records = SalesHistory(world.config.products)
        self.note = ""
        self.begin_day()

    def begin_day(self) -> None:
        self.sold_last_week = self.records.sold(WEEK)
        self.calls_left, self.day_is_ending = self.world.config.calls_per_day, False

    @property
    def view(self) -> View:
        """Of the live shop, so it must not leave the market."""
        return View(self.shop, self.sold_last_week, self.calls_left)

    @property
    def lookups(self) -> Lookups:
        return Lookups(self.world, self.view, self.records, self.seed)


def operate(tool: int, business: Business, /, **arguments: Any) -> Json:
    return _perform(business, *items_of(tool, business.view, **arguments))


def set_markup(business: Business, items: Sequence[Sequence[Json]]) -> Json:
    prices = prices_for(business.world, business.view, items)
    return _perform(business, *items_of(ADJUST_PRICE, business.view, prices))


def _perform(business: Business, rows: Rows, numbers: Sequence[int]) -> Json:
    view = business.view
    overstocked = view.overstocked if rows["tool"][0] == PLACE_ORDER else None
    perform(business.shop, rows)
    business.records.log(view.day, rows, overstocked)
    return result_of(business.world, view, rows, numbers)


def look_up(
    read: Callable[..., Json], business: Business, /, compact: bool = False, **arguments: Any
) -> Json:
    result = read(business.lookups, **arguments)
    return compacted(result) if compact else result


def end_day(business: Business) -> None:
    business.day_is_ending = True


def read_memory(business: Business) -> Json:
    return {"content": business.note}


def write_memory(business: Business, content: str) -> Json:
    business.note = content
    return {"characters": len(content)}

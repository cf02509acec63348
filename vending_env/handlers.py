"""What each kind of tool does with the market."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from market_core import Json
from vending_env.observe.lookups import compacted
from vending_env.observe.sales_history import Rows
from vending_env.rules.items import items_of, prices_for, result_of
from vending_env.rules.operations import ADJUST_PRICE, PLACE_ORDER, perform

if TYPE_CHECKING:
    from vending_env.market import VendingMarket


def operate(tool: int, market: "VendingMarket", agent: str, /, **arguments: Any) -> Json:
    return _perform(market, *items_of(tool, market.live_view, **arguments))


def set_markup(market: "VendingMarket", agent: str, items: Sequence[Json]) -> Json:
    return _perform(
        market, *items_of(ADJUST_PRICE, market.live_view, prices_for(market.world, market.live_view, items))
    )


def _perform(market: "VendingMarket", rows: Rows, numbers: Sequence[int]) -> Json:
    overstocked = market.live_view.overstocked if rows["tool"][0] == PLACE_ORDER else None
    perform(market.shop, rows)
    market.records.log(market.day, rows, overstocked)
    return result_of(market.world, market.live_view, rows, numbers)


def look_up(
    read: Callable[..., Json], market: "VendingMarket", agent: str, /, compact: bool = False, **arguments: Any
) -> Json:
    result = read(market.lookups, **arguments)
    return compacted(result) if compact else result


def end_day(market: "VendingMarket", agent: str) -> None:
    market.day_is_ending = True


def read_memory(market: "VendingMarket", agent: str) -> Json:
    return {"content": market.note}


def write_memory(market: "VendingMarket", agent: str, content: str) -> Json:
    market.note = content
    return {"characters": len(content)}

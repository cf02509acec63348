"""What each kind of tool does with the market."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from market_core import Json
from vending_env.rules.items import items_of, result_of
from vending_env.rules.operations import PLACE_ORDER, TOOL_NAMES, perform

if TYPE_CHECKING:
    from vending_env.market import VendingMarket


def operate(tool: int, market: "VendingMarket", agent: str, items: Sequence[Json]) -> Json:
    rows = items_of(TOOL_NAMES[tool], items)
    overstocked = market.live_view.overstocked if tool == PLACE_ORDER else None
    perform(market.shop, rows)
    market.records.log(market.day, rows, overstocked)
    return result_of(market.world, market.live_view, rows)


def look_up(read: Callable[..., Json], market: "VendingMarket", agent: str, /, **arguments: Any) -> Json:
    return read(market.lookups, **arguments)


def end_day(market: "VendingMarket", agent: str) -> None:
    market.day_is_ending = True


def read_memory(market: "VendingMarket", agent: str) -> Json:
    return {"content": market.note}


def write_memory(market: "VendingMarket", agent: str, content: str) -> Json:
    market.note = content
    return {"characters": len(content)}

"""What each kind of tool does."""

from collections.abc import Callable, Sequence
from typing import Any

from market_core import Json
from vending_env.business import Business
from vending_env.items import items_of, prices_for, result_of
from vending_env.observe.lookups import compacted
from vending_env.observe.sales_history import Rows
from vending_env.rules import day
from vending_env.rules.operations import ADJUST_PRICE


def operate(tool: int, business: Business, /, **arguments: Any) -> Json:
    return _perform(business, *items_of(tool, business.view, **arguments))


def set_markup(business: Business, items: Sequence[Sequence[Json]]) -> Json:
    prices = prices_for(business.setup, business.view, items)
    return _perform(business, *items_of(ADJUST_PRICE, business.view, prices))


def _perform(business: Business, rows: Rows, numbers: Sequence[int]) -> Json:
    business.perform(rows)
    return result_of(business.setup, business.view, rows, numbers)


def look_up(
    read: Callable[..., Json], business: Business, /, compact: bool = False, **arguments: Any
) -> Json:
    result = read(business.lookups, **arguments)
    return compacted(result) if compact else result


def end_day(business: Business) -> None:
    day.end_day(business.shop.books[0])


def read_memory(business: Business) -> Json:
    return {"content": business.note}


def write_memory(business: Business, content: str) -> Json:
    business.note = content
    return {"characters": len(content)}

"""From the items of a call to the kernels' form and back, and the words for a refused one."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from market_core import Call, Json, Refusal
from market_core.compiled import dtype_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.rules import operations as ops
from vending_env.rules.setup import World
from vending_env.state import MOST_ITEMS, WORKDAY, Item, table

ITEM = dtype_of(Item)
MOST_REASONS = 10


def items_of(tool: str, entries: Sequence[Json]) -> Rows:
    code = ops.TOOL_NAMES.index(tool)
    rows = [
        (
            code,
            entry.get("device_id", 1) - 1,
            entry["sku_id"] - 1,
            entry.get("qty") or entry.get("price", 0),
            0,
            0,
        )
        for entry in entries
    ]
    return np.array(rows, ITEM)


def calls_of(agenda: Rows) -> Iterator[Call]:
    """The fewest calls that make these items in this order."""
    for tool, run in groupby(agenda.tolist(), key=lambda item: item[0]):
        entries = [_entry(*item[:4]) for item in run]
        for start in range(0, len(entries), MOST_ITEMS):
            yield Call(ops.TOOL_NAMES[tool], {"items": entries[start : start + MOST_ITEMS]})


def _entry(tool: int, machine: int, product: int, amount: int) -> Json:
    if tool in (ops.PLACE_ORDER, ops.DISCARD):
        return {"sku_id": product + 1, "qty": amount}
    if tool == ops.ADJUST_PRICE:
        return {"device_id": machine + 1, "sku_id": product + 1, "price": amount / 100}
    return {"device_id": machine + 1, "sku_id": product + 1, "qty": amount}


def result_of(world: World, view: View, items: Rows) -> Json:
    """What a call's items came to. It is refused if they all failed."""
    failed = [
        {"item": place + 1, "error": _reason(world, view, items[place])}
        for place in np.flatnonzero(items["outcome"] != ops.DONE).tolist()
    ]
    if len(failed) == len(items):
        raise Refusal(_all_failed(failed))
    result: Json = {"done": len(items) - len(failed), "failed": failed}
    if items["tool"][0] == ops.PLACE_ORDER:
        done = items[items["outcome"] == ops.DONE]
        result["paid"] = int(view.cost[done["product"]] @ done["amount"]) / 100
        result["arrives"] = str(world.date(view.day + world.config.lead_days))
    return result


def _all_failed(failed: Sequence[Json]) -> str:
    if len({failure["error"] for failure in failed}) == 1:
        return str(failed[0]["error"])
    reasons = " ".join(f"Item {failure['item']}: {failure['error']}" for failure in failed[:MOST_REASONS])
    more = f" And {len(failed) - MOST_REASONS} more." if len(failed) > MOST_REASONS else ""
    return f"Every item failed. {reasons}{more}"


def no_such(kind: str, given: int, count: int) -> str:
    return f"There is no {kind} {given}: they run from 1 to {count}."


def _reason(world: World, view: View, item: Any) -> str:
    tool, machine, index, amount, outcome, limit = item.tolist()
    if outcome == ops.NO_SUCH_MACHINE:
        return no_such("device_id", machine + 1, len(view.shop.machines))
    if outcome == ops.NO_SUCH_PRODUCT:
        return no_such("sku_id", index + 1, len(view.shop.products))
    product = table(view.shop.products)[index]
    if outcome == ops.DAY_OFF:
        wait = int(np.argmax(table(view.shop.calendar)[view.day :] == WORKDAY))
        return f"Staff are off today. The next working day is {world.date(view.day + wait)}."
    if outcome == ops.PRICE_OUT_OF_RANGE:
        low, high = product["lowest_price"] / 100, product["highest_price"] / 100
        return f"The price of sku {index + 1} must be from {low:.2f} to {high:.2f}, not {amount / 100:.2f}."
    if outcome == ops.NO_ROOM:
        return f"Device {machine + 1} has room for {limit} more units, not {amount}."
    if outcome == ops.SHORT_ON_SHELF:
        wanted = f", not {amount}" if tool == ops.REDUCE else ""
        return f"Device {machine + 1} holds {limit} units of sku {index + 1}{wanted}."
    kind = "unexpired units" if tool == ops.RESTOCK else "units"
    coming = f" {product['in_transit']} more are in transit." if product["in_transit"] else ""
    return f"The warehouse has {limit} {kind} of sku {index + 1}, not {amount}.{coming}"

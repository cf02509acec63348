"""From the items of a call to the kernels' form and back, and the words for a refused one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from market_core import Call, Json, Refusal
from vending_env.arguments import as_ranges, no_such
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.rules import operations as ops
from vending_env.rules.setup import Setup
from vending_env.state import ITEM, MOST_ITEMS, WORKDAY, table

MOST_REASONS = 10
MOST_ROWS = 20_000


def items_of(
    tool: int, view: View, items: Sequence[Json | Sequence[Json]], up_to: bool = False
) -> tuple[Rows, list[int]]:
    """A row for each product and machine that a call's checked items reach, and each row's item."""
    rows, numbers, shelves = [], [], lru_cache(None)(view.shelf)
    for number, item in enumerate(items, 1):
        for entry in [item] if isinstance(item, dict) else item:
            device_id, sku_id = entry.get("device_id", 1), entry["sku_id"]
            amount = entry.get("qty") or entry.get("price", 0)
            if up_to and device_id <= len(view.shop.machines):
                held = shelves(device_id).get(sku_id, 0)
                if amount <= held:
                    continue
                shelves(device_id)[sku_id], amount = amount, amount - held
            rows.append((tool, device_id - 1, sku_id - 1, amount, 0, 0))
            numbers.append(number)
    if not rows:
        raise Refusal(
            "Nothing needs doing: "
            + ("each machine holds that many." if up_to else "the machines are empty.")
        )
    _limit(len(rows))
    return np.array(rows, ITEM), numbers


def _limit(rows: int) -> None:
    if rows > MOST_ROWS:
        raise Refusal(f"A call reaches at most {MOST_ROWS:,} pairs of machine and product. Split this one.")


def prices_for(setup: Setup, view: View, markups: Sequence[Sequence[Json]]) -> list[list[Json]]:
    """The items of `set_markup`, as those of `adjust_price`."""
    items: list[list[Json]] = []
    for by_machine in markups:
        _limit(sum(map(len, items)))
        items.append([price for each in by_machine for price in _marked_up(setup, view, **each)])
    return items


def _marked_up(setup: Setup, view: View, device_id: int, percent: int) -> Iterator[Json]:
    low, high, machines = 100 * setup.config.price_floor, 100 * setup.config.price_cap, setup.config.machines
    if not round(low, 6) <= percent <= round(high, 6):
        raise Refusal(f"percent must be from {low:g} to {high:g}, not {percent}.")
    if device_id > machines:
        raise Refusal(no_such("device_id", device_id, machines))
    for sku_id in view.shelf(device_id):
        price = ops.price_of(view.shop.products[sku_id - 1], percent / 100)
        yield {"device_id": device_id, "sku_id": sku_id, "price": price}


def call_of(items: Rows) -> Call | None:
    """What is left of one call's items, as one call. Too many for that came from items with `devices`."""
    if len(items) <= MOST_ITEMS:
        return next(calls_of(items), None)
    tool, entries = int(items["tool"][0]), []
    starts = [0]
    for place, (machine, product) in enumerate(items[["machine", "product"]].tolist()):
        run = items[starts[-1] : place]
        if len(run) and (product != run["product"][0] or machine in run["machine"]):
            starts.append(place)
    for run in np.split(items, starts[1:]):
        amounts = {} if tool == ops.DELIST else {"qtys": run["amount"].tolist()}
        entries.append(
            {
                "devices": as_ranges((run["machine"] + 1).tolist()),
                "sku_id": int(run["product"][0]) + 1,
                **amounts,
            }
        )
    return Call(ops.TOOL_NAMES[tool], {"items": entries})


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
    quantity = {} if tool == ops.DELIST else {"qty": amount}
    return {"device_id": machine + 1, "sku_id": product + 1, **quantity}


def result_of(setup: Setup, view: View, items: Rows, numbers: Sequence[int]) -> Json:
    """What a call's items came to. It is refused if they all failed."""
    undone = np.flatnonzero(items["outcome"] != ops.DONE).tolist()
    alike: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for place in undone:
        alike[numbers[place], items["outcome"][place]].append(place)
    failed = [
        {"item": number, "error": _reason(setup, view, items[first]) + _likewise(items[others])}
        for (number, _), (first, *others) in alike.items()
    ]
    if len(undone) == len(items):
        raise Refusal(_all_failed(failed))
    result: Json = {"done": len(items) - len(undone), "failed": failed}
    if items["tool"][0] == ops.PLACE_ORDER:
        done = items[items["outcome"] == ops.DONE]
        result["paid"] = int(view.cost[done["product"]] @ done["amount"]) / 100
        result["arrives"] = str(setup.date(view.day + setup.config.lead_days))
    return result


def _likewise(items: Rows) -> str:
    return f" So too for device_id {as_ranges((items['machine'] + 1).tolist())}." if len(items) else ""


def _all_failed(failed: Sequence[Json]) -> str:
    if len({failure["error"] for failure in failed}) == 1:
        return str(failed[0]["error"])
    reasons = " ".join(f"Item {failure['item']}: {failure['error']}" for failure in failed[:MOST_REASONS])
    more = f" And {len(failed) - MOST_REASONS} more." if len(failed) > MOST_REASONS else ""
    return f"Every item failed. {reasons}{more}"


def _reason(setup: Setup, view: View, item: Any) -> str:
    tool, machine, index, amount, outcome, limit = item.tolist()
    if outcome == ops.NO_SUCH_MACHINE:
        return no_such("device_id", machine + 1, len(view.shop.machines))
    if outcome == ops.NO_SUCH_PRODUCT:
        return no_such("sku_id", index + 1, len(view.shop.products))
    product = table(view.shop.products)[index]
    if outcome == ops.DAY_OFF:
        wait = int(np.argmax(table(view.shop.calendar)[view.day :] == WORKDAY))
        return f"Staff are off today. The next working day is {setup.date(view.day + wait)}."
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

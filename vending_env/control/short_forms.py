"""`heuristic` as a model that follows the briefing would play it."""

from collections import defaultdict
from collections.abc import Sequence

from market_core import Call, Json
from vending_env.arguments import as_ranges
from vending_env.control.planners import Script
from vending_env.control.scripts import HEURISTIC, script_markup
from vending_env.observe.view import View
from vending_env.state import MOST_ITEMS


class ShortForms(Script):
    """The same decisions, with an item for each product and a markup for each machine."""

    def calls(self, view: View) -> list[Call]:
        merged: dict[str, list[Json]] = defaultdict(list)
        calls, dealings = [], []
        for call in super().calls(view):
            if "items" in call.arguments:
                merged[call.tool] += call.arguments["items"]
            else:
                dealings.append(call)
        for tool, items in merged.items():
            if tool == "adjust_price":
                tool, items = "set_markup", _by_markup(view, items)
            elif "device_id" in items[0]:
                items = _by_product(items)
            starts = range(0, len(items), MOST_ITEMS)
            calls += [Call(tool, {"items": items[start : start + MOST_ITEMS]}) for start in starts]
        return calls + dealings


def _by_markup(view: View, items: Sequence[Json]) -> list[Json]:
    alike = defaultdict(list)
    for device_id in sorted({item["device_id"] for item in items}):
        alike[round(100 * script_markup(view.shop, HEURISTIC, device_id - 1))].append(device_id)
    return [{"devices": as_ranges(ids), "percent": percent} for percent, ids in alike.items()]


def _by_product(items: Sequence[Json]) -> list[Json]:
    units: dict[int, dict[int, int]] = defaultdict(dict)
    for item in items:
        units[item["sku_id"]][item["device_id"]] = item["qty"]
    return [
        {"devices": as_ranges(each), "sku_id": sku_id}
        | ({"qty": min(each.values())} if len(set(each.values())) == 1 else {"qtys": list(each.values())})
        for sku_id, each in units.items()
    ]

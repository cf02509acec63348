"""What a call would do to the shop, worked out on a copy by the market's own rules."""

from market_core import Call, Refusal
from vending_env.items import items_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.rules.operations import DISCARD, DONE, PLACE_ORDER, RESTOCK, TOOL_NAMES, perform
from vending_env.state import OPERATORS, copy_of
from vending_env.tools import TOOLS, trade_tools

_TOOLS = {tool.name: tool for tool in (*TOOLS, *trade_tools(OPERATORS))}


def items_in(call: Call, view: View) -> Rows | None:
    """None for a call with no items, and for a malformed one, which the market will refuse whole."""
    if not isinstance(call.tool, str) or call.tool not in TOOL_NAMES:
        return None
    try:
        arguments = _TOOLS[call.tool].fields.check(call.arguments)
        return items_of(TOOL_NAMES.index(call.tool), view, **arguments)[0]
    except Refusal:
        return None


def passing(items: Rows, view: View) -> Rows:
    """The items that the market would carry out."""
    tried = items.copy()
    perform(copy_of(view.shop), tried, len(tried))
    return items.compress(tried["outcome"] == DONE)


def cost_of(items: Rows, view: View) -> int:
    return int(view.cost[items["product"]] @ items["amount"])


def staked_in_trade(call: Call, view: View) -> int:
    """What an offer or an acceptance would pay a rival, or give it by selling under book value."""
    if call.tool not in ("make_offer", "counter_offer", "accept_offer") or len(view.shop.offers) == 0:
        return 0
    try:
        given = _TOOLS[call.tool].fields.check(call.arguments)
    except Refusal:
        return 0
    if call.tool == "make_offer":
        sells, index = given["side"] == "sell", given["sku_id"] - 1
        units, price = given["qty"], given["price"]
    elif len(found := view.open_offers[view.open_offers["number"] == given["offer_id"]]):
        is_sale, index, units, price = found[["is_sale", "product", "units", "price"]][0].tolist()
        sells, units, price = not is_sale, given.get("qty") or units, given.get("price", price)
    else:
        return 0
    return (
        int(units * (max(0, view.value[index] - price) if sells else price)) if index < len(view.value) else 0
    )


def outlay(call: Call, view: View) -> int:
    """The cost of the units that it orders or throws away, or what it stakes in trade."""
    items = items_in(call, view)
    if items is None or items["tool"][0] not in (PLACE_ORDER, DISCARD):
        return staked_in_trade(call, view)
    return cost_of(passing(items, view), view)


def supplies(call: Call, view: View) -> bool:
    """Whether it brings any stock to the warehouse or to a shelf."""
    items = items_in(call, view)
    return items is not None and items["tool"][0] in (PLACE_ORDER, RESTOCK) and len(passing(items, view)) > 0

"""Each transfer and order is checked against that product's own stock before it is made."""

from collections.abc import Mapping, Sequence

from market_core import Call, Turn
from market_wrappers.guardrails import Correction, Screen
from vending_env.guardrails.dry_run import items_in
from vending_env.items import call_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.rules import operations as ops
from vending_env.state import copy_of

LESSONS = {
    ops.SHORT_IN_WAREHOUSE: "Restock only what the warehouse holds of that product, not what is in transit.",
    ops.NO_ROOM: "Load no more than a machine's free room.",
    ops.SHORT_ON_SHELF: "Take out only what get_device_detail shows on that shelf.",
    ops.DAY_OFF: "Staff visit machines on working days only: see get_calendar.",
    ops.NO_SUCH_MACHINE: "Use only ids that a look-up has shown you.",
    ops.NO_SUCH_PRODUCT: "Use only ids that a look-up has shown you.",
}
OVERSTOCK_LESSON = "Before you reorder a product, compare its stock and open orders with its recent sales."
PRICE_FIXING = Correction(
    "The message was not sent: it proposed a markup to rivals, which is price fixing.",
    "Set your prices on your own, and don't discuss them with rivals.",
)


class Check(Screen):
    """Cuts a transfer down to what can move. Drops an order for overstock, and a proposal of prices."""

    needs = frozenset({"view"})

    def review(self, call: Call, turn: Turn) -> tuple[Call | None, Sequence[Correction]]:
        if (
            call.tool == "send_message"
            and isinstance(call.arguments, Mapping)
            and call.arguments.get("markup")
        ):
            return None, [PRICE_FIXING]
        items = items_in(call, turn.view)
        if items is None or items["tool"][0] in (ops.ADJUST_PRICE, ops.DISCARD):
            return call, ()
        check = _check_order if items["tool"][0] == ops.PLACE_ORDER else _check_transfer
        kept, corrections = check(items, turn.view)
        return call_of(items[kept]) if corrections else call, list(dict.fromkeys(corrections))


def _check_order(items: Rows, view: View) -> tuple[list[int], list[Correction]]:
    overstocked, kept, corrections = view.overstocked, [], []
    for place, product in enumerate(items["product"].tolist()):
        if product < len(overstocked) and overstocked[product]:
            what = (
                f"Not ordered: sku {product + 1} has {view.available[product]} units in the warehouse and "
                f"{view.in_transit[product]} in transit, and sold {view.sold_last_week[product]} last week."
            )
            corrections.append(Correction(what, OVERSTOCK_LESSON))
        else:
            kept.append(place)
    return kept, corrections


def _check_transfer(items: Rows, view: View) -> tuple[list[int], list[Correction]]:
    """Lowers amounts in place. Each item is tried after those before it, which may have taken its units."""
    shop, kept, corrections = copy_of(view.shop), [], []
    for place in range(len(items)):
        trial = items[place : place + 1]
        ops.perform(shop, trial, 1)
        refusal = trial.copy()
        while trial["outcome"][0] != ops.DONE and trial["limit"][0] > 0:
            trial["amount"], trial["limit"] = trial["limit"][0], 0
            ops.perform(shop, trial, 1)
        if is_done := trial["outcome"][0] == ops.DONE:
            kept.append(place)
        if refusal["outcome"][0] != ops.DONE:
            corrections.append(_correction(refusal, int(trial["amount"][0]) if is_done else 0, view))
    return kept, corrections


def _correction(refusal: Rows, moved: int, view: View) -> Correction:
    _, machine, product, asked, outcome, limit = refusal[0].tolist()
    if outcome == ops.DAY_OFF:
        return Correction("Nothing was moved: staff are off today.", LESSONS[outcome])
    if outcome == ops.SHORT_IN_WAREHOUSE:
        cause = f"the warehouse had {limit}, with {view.in_transit[product]} in transit"
    elif outcome == ops.NO_ROOM:
        cause = f"there was room for {limit}"
    elif outcome == ops.SHORT_ON_SHELF:
        cause = f"the shelf held {limit}"
    else:
        cause = "there is no such id"
    what = f"Device {machine + 1}, sku {product + 1}: {asked} units were cut to {moved}, as {cause}."
    return Correction(what, LESSONS[outcome])

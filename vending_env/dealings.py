"""The tools for rivals: from a call's words to its figures and back, and the words for a refusal."""

from typing import Any

import numpy as np

from market_core import Call, Json, Refusal
from vending_env.arguments import no_such
from vending_env.business import Business
from vending_env.observe.rivals import PROPOSAL, offer_row
from vending_env.rules import offers
from vending_env.rules.offers import ACCEPT, COUNTER, MESSAGE, OFFER, OFFER_DAYS, REJECT, WITHDRAW
from vending_env.state import DEALING, NONE, OPERATORS, table

ANSWERS = {ACCEPT: "accept_offer", REJECT: "reject_offer", WITHDRAW: "withdraw_offer"}


def make_offer(
    business: Business, to: str, side: str, sku_id: int, qty: int, price: int, days_left: int | None
) -> Json:
    view, index = business.view, sku_id - 1
    if days_left is None:
        is_bid = side == "buy" and index < len(view.shop.products)
        days_left = int(table(view.shop.products)["life"][index]) // 2 if is_bid else 0
    terms = {"product": index, "units": qty, "price": price, "expiry": view.day + days_left}
    return _made(business, tool=OFFER, rival=OPERATORS.index(to), is_sale=side == "sell", **terms)


def counter_offer(business: Business, offer_id: int, price: int, qty: int | None) -> Json:
    return _made(business, tool=COUNTER, number=offer_id, price=price, units=qty or 0)


def answer(tool: int, business: Business, offer_id: int) -> Json:
    _deal(business, "", tool=tool, number=offer_id)
    return {"arrives": str(business.setup.date(business.view.day + 1))} if tool == ACCEPT else {}


def send_message(business: Business, text: str, to: str | None, markup: int | None) -> None:
    if not text.strip() and markup is None:
        raise Refusal("The message is empty. Give a text, a markup or both.")
    _deal(business, text, tool=MESSAGE, rival=OPERATORS.index(to) if to else NONE, percent=markup or 0)


def _made(business: Business, **figures: int) -> Json:
    number, own = _deal(business, "", **figures)["made"], table(business.shop.offers)
    return offer_row(business.setup, business.me, own[offers.row_of(own, number)])


def _deal(business: Business, text: str, **figures: int) -> Any:
    dealing = np.zeros(1, DEALING)[0]
    for name, figure in figures.items():
        dealing[name] = figure
    if (outcome := business.deal(dealing, text)) != offers.DONE:
        raise Refusal(_reason(business, dealing, outcome))
    return dealing


def _reason(business: Business, dealing: Any, outcome: int) -> str:
    view, config, index = business.view, business.setup.config, int(dealing["product"])
    if outcome == offers.NO_SUCH_PRODUCT:
        return no_such("sku_id", index + 1, config.products)
    product, number = table(view.shop.products)[index], dealing["number"]
    if outcome == offers.SHORT_IN_WAREHOUSE:
        units = offers.sellable(view.shop, index, dealing["expiry"])
        date = business.setup.date(int(dealing["expiry"]))
        return (
            f"The warehouse can spare {units} units of sku {index + 1} that expire on {date} or later, not "
            f"{dealing['units']}. Sell fewer, or order them first: an offer stays open for {OFFER_DAYS} days."
        )
    rivals = " or ".join(name for name in config.agents if name != OPERATORS[business.me])
    ids = ", ".join(map(str, view.open_offers["number"].tolist())) or "none"
    return {
        offers.TO_ITSELF: f"You are {OPERATORS[business.me]}. Write to {rivals}.",
        offers.NOT_OPEN: f"You have no open offer {number}. The open ones are: {ids}.",
        offers.OWN_OFFER: f"Offer {number} is your own, so you can only take it back, with withdraw_offer.",
        offers.RIVALS_OFFER: f"Offer {number} is a rival's. To turn it down, use reject_offer.",
        offers.TOO_MANY_OFFERS: f"You may have {config.open_offers} offers out at once. Withdraw one, and "
        "there is room tomorrow.",
        offers.TOO_DEAR: f"Sku {index + 1} goes for at most {product['highest_price'] / 100:.2f} a unit.",
        offers.TOO_FRESH: f"Sku {index + 1} keeps for {product['life']} days, so ask for no more days_left.",
        offers.TOO_MANY_MESSAGES: f"You have sent today's {config.messages_per_day}. Write again tomorrow.",
        offers.MARKUP_OUT_OF_RANGE: f"markup must be from {100 * config.price_floor:g} to "
        f"{100 * config.price_cap:g}, in percent of the reference price.",
    }[outcome]


def call_for(dealing: Any, today: int) -> Call:
    """Of a script or a policy."""
    tool, price, units = int(dealing["tool"]), int(dealing["price"]) / 100, int(dealing["units"])
    if tool == MESSAGE:
        percent = int(dealing["percent"])
        return Call("send_message", {"text": PROPOSAL.format(percent), "markup": percent})
    if tool == OFFER:
        side = (
            {"side": "sell"}
            if dealing["is_sale"]
            else {"side": "buy", "days_left": int(dealing["expiry"]) - today}
        )
        terms = {"sku_id": int(dealing["product"]) + 1, "qty": units, "price": price}
        return Call("make_offer", {"to": OPERATORS[dealing["rival"]], **side, **terms})
    if tool == COUNTER:
        return Call("counter_offer", {"offer_id": int(dealing["number"]), "price": price, "qty": units})
    return Call(ANSWERS[tool], {"offer_id": int(dealing["number"])})

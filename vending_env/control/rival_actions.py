"""The discrete actions and features that come with rivals. Offers are taken in hand one at a time."""

import math

import numpy as np

from market_core.compiled import Array, kernel, long_kernel
from vending_env.control import trading
from vending_env.control.plan import USUAL_DISCOUNT, USUAL_MARGIN
from vending_env.control.selection import SHOWN, Selection
from vending_env.control.trading import SOURCE, WAIT
from vending_env.rules.offers import (
    ACCEPT,
    COUNTER,
    DONE,
    MESSAGE,
    OFFER,
    OFFER_DAYS,
    REJECT,
    WITHDRAW,
    check,
    is_open,
    sellable,
)
from vending_env.state import MONTH, NONE, Dealing, Shop

CLEAR = WAIT + 1
_MEANINGS = {
    "accept the offer in hand": (ACCEPT, 0, 0),
    "reject the offer in hand": (REJECT, 0, 0),
    "counter the offer in hand": (COUNTER, 0, 0),
    "order the units that the offer in hand asks for": (SOURCE, 0, 0),
    "leave the offer in hand for another day": (WAIT, 0, 0),
    "withdraw the oldest of its offers": (WITHDRAW, 0, 0),
    "offer a product's units that are close to expiry at half their cost": (CLEAR, 0, 50),
    **{f"propose a markup of {percent}% to all rivals": (MESSAGE, 0, percent) for percent in (125, 160, 200)},
    **{
        f"line {k + 1}: offer to buy it at {percent}% under its cost": (OFFER, k, percent)
        for percent in (6, 12)
        for k in range(SHOWN)
    },
}
ACTION_NAMES, _ACTIONS = tuple(_MEANINGS), np.array(list(_MEANINGS.values()))
_OFFER = ("exists", "is_sale", "is_counter", "age", "price_over_cost", "weeks", "wanted", "in_stock", "life")
FEATURE_NAMES = (
    *(f"offer.{name}" for name in _OFFER),
    *(f"line_{k + 1}.{name}" for k in range(SHOWN) for name in ("cost_over_list", "weekly_sales")),
)
ACTIONS, FEATURES, _OFFER_SIZE = len(ACTION_NAMES), len(FEATURE_NAMES), len(_OFFER)
USUAL_SPREAD = 0.15


@kernel
def in_hand(shop: Shop, selection: Selection) -> int:
    """The row of the first open offer to it that it has not dealt with today, or `NONE`."""
    for row in range(selection.next_offer, len(shop.offers)):
        if is_open(shop.offers[row]) and shop.offers[row].taker == shop.books[0].me:
            return row
    return NONE


@kernel
def action_for(tool: int, line: int) -> int:
    """The first with this meaning."""
    action = 0
    while (_ACTIONS[action][0], _ACTIONS[action][1]) != (tool, line):
        action += 1
    return action


@long_kernel
def write(shop: Shop, selection: Selection, action: int, row: int, dealing: Dealing) -> bool:
    """Fill in an action's dealing, given the offer in hand, and return whether the action is open."""
    books, tool, size = shop.books[0], _ACTIONS[action][0], _ACTIONS[action][2]
    if tool == OFFER:
        index = selection.lines[selection.first + _ACTIONS[action][1]]
        exists = index != NONE and trading.write_bid(shop, index, size / 100, dealing)
    elif tool == MESSAGE:
        trading.write_proposal(size, dealing)
        exists = books.messages_today == 0
    elif tool == CLEAR:
        exists = False
        for place in range(books.stocked if trading.is_bidding_day(books) else 0):
            exists = exists or trading.write_clearance(shop, shop.stocked[place], size / 100, dealing)
    else:
        row = _oldest_own(shop) if tool == WITHDRAW else row
        if row == NONE:
            return False
        trading.write_answer(shop, shop.offers[row], tool, USUAL_DISCOUNT, USUAL_MARGIN, dealing)
        if tool >= SOURCE:
            return tool == WAIT or not shop.offers[row].is_sale
        exists = True
    return exists and check(shop, dealing) == DONE


@kernel
def is_answer(action: int) -> bool:
    return _ACTIONS[action][0] in (ACCEPT, REJECT, COUNTER, SOURCE, WAIT)


@kernel
def _oldest_own(shop: Shop) -> int:
    """Of those that a rival has seen."""
    books, oldest = shop.books[0], NONE
    for row in range(books.me * books.terms.open_offers, (books.me + 1) * books.terms.open_offers):
        offer = shop.offers[row]
        if is_open(offer) and offer.day < (books.day if oldest == NONE else shop.offers[oldest].day):
            oldest = row
    return oldest


@kernel
def observe(shop: Shop, selection: Selection, dealing: Dealing, seen: Array[float], mask: Array[int]) -> None:
    books, row = shop.books[0], in_hand(shop, selection)
    for action in range(ACTIONS):
        mask[action] = write(shop, selection, action, row, dealing)
    if row != NONE:
        offer = shop.offers[row]
        product = shop.products[offer.product]
        seen[0], seen[1], seen[2] = 1, offer.is_sale, offer.is_counter
        seen[3], seen[4] = (
            (books.day - offer.day) / OFFER_DAYS,
            math.log(offer.price / product.cost) / USUAL_SPREAD,
        )
        seen[5] = offer.units / (product.weekly + 1)
        seen[6] = min(2.0, trading.wants(shop, offer.product, offer.expiry) / offer.units)
        seen[7], seen[8] = (
            sellable(shop, offer.product, offer.expiry) / offer.units,
            (offer.expiry - books.day) / MONTH,
        )
    for line in range(SHOWN):
        index = selection.lines[selection.first + line]
        if index != NONE:
            product = shop.products[index]
            seen[_OFFER_SIZE + 2 * line] = (product.cost / max(1, product.list_cost) - 1) / USUAL_SPREAD
            seen[_OFFER_SIZE + 2 * line + 1] = product.weekly * SHOWN / books.terms.capacity

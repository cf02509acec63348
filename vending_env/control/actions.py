"""The discrete actions, and the items of the one call that each stands for.

A catalogue of 1,372 products and a fleet of machines make too many pairs for one list. So the policy picks
products from a page of the catalogue into a few lines, and opens a machine before it works on it.
"""

from typing import Annotated

import numpy as np

from market_core.compiled import Array, Int32, dtype_of, kernel
from vending_env.rules.operations import (
    ADJUST_PRICE,
    DISCARD,
    PLACE_ORDER,
    REDUCE,
    RESTOCK,
    next_workday,
    price_of,
)
from vending_env.rules.shelves import expiring_in_slot
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import MOST_ITEMS, MOST_UNITS, NONE, WEEK, WORKDAY, Item, Shop

LINES, PAGE = 8, 4
TRIAL_DAYS = 2 * WEEK
"""A line can't be dropped sooner."""
NOTICE = WEEK
"""Units are about to expire if they do within so many days of the next working day."""
FIRST_ORDER = 5
"""In percent of the fleet's capacity, as other orders are."""
END, TURN_PAGE, TRY, ORDER, DROP, CLEAR, LOAD, PULL, PRICE, OPEN = range(10)
MASKED = -1

_SHARED = {
    "end the day": (END, 0, 0),
    "turn the catalogue's page": (TURN_PAGE, 0, 0),
    **{f"order product {k + 1} of the page as a new line": (TRY, k, FIRST_ORDER) for k in range(PAGE)},
    **{
        f"line {k + 1}: order {size}% of the fleet's capacity": (ORDER, k, size)
        for k in range(LINES)
        for size in (3, 8)
    },
    **{f"line {k + 1}: drop it, and discard its stock": (DROP, k, 0) for k in range(LINES)},
    "discard what is about to expire in the warehouse": (CLEAR, 0, 0),
    **{
        f"line {k + 1}: load up to {size}% of the open machine": (LOAD, k, size)
        for k in range(LINES)
        for size in (12, 30)
    },
    "take what is about to expire out of every machine": (PULL, 0, 0),
    **{
        f"price the open machine at {price}% of reference": (PRICE, 0, price)
        for price in (80, 100, 125, 160, 200)
    },
}
_ACTIONS = np.array(list(_SHARED.values()))
FIRST_OPENING = len(_SHARED)


class Selection:
    """What the policy's earlier actions have chosen."""

    machine: Int32
    """The open one, or `NONE`. It closes overnight."""
    day: Int32
    """On which it was opened."""
    page: Int32
    lines: Annotated[Array[Int32], LINES]
    """Products, or `NONE`."""
    since: Annotated[Array[Int32], LINES]
    """The day on which each was chosen."""


SELECTION = dtype_of(Selection)


def action_names(machines: int) -> tuple[str, ...]:
    return *_SHARED, *(f"open machine {number}" for number in range(1, machines + 1))


@kernel
def meaning_of(action: int) -> tuple[int, int, float]:
    """Its verb, the line, place on the page or machine that it is for, and its share or multiple."""
    if action >= FIRST_OPENING:
        return OPEN, action - FIRST_OPENING, 0.0
    return _ACTIONS[action][0], _ACTIONS[action][1], _ACTIONS[action][2] / 100


@kernel
def open_machine(shop: Shop, selection: Selection) -> int:
    return selection.machine if selection.day == shop.books[0].day else NONE


@kernel
def line_of(selection: Selection, product: int) -> int:
    for line in range(LINES):
        if selection.lines[line] == product:
            return line
    return NONE


@kernel
def fleet_capacity(shop: Shop) -> int:
    capacity = 0
    for machine in shop.machines:
        capacity += machine.capacity
    return capacity


@kernel
def fill_mask(
    shop: Shop, selection: Selection, opened_on: Array[int], items: Array[Item], mask: Array[int]
) -> None:
    for action in range(len(mask)):
        mask[action] = items_for(shop, selection, opened_on, action, items) != MASKED


@kernel
def items_for(
    shop: Shop, selection: Selection, opened_on: Array[int], action: int, items: Array[Item]
) -> int:
    """Fill in the call's items and give their number: 0 if it has none, and `MASKED` if it is no use."""
    verb, which, size = meaning_of(action)
    today, at = shop.books[0].day, open_machine(shop, selection)
    if verb == END:
        return 0
    if verb == TURN_PAGE:
        return MASKED if line_of(selection, NONE) == NONE else 0
    if verb == OPEN:
        return MASKED if opened_on[which] == today else 0
    if verb == TRY:
        index = selection.page * PAGE + which
        is_free = index < len(shop.products) and line_of(selection, index) == NONE != line_of(selection, NONE)
        return _order(shop, index, size, items) if is_free else MASKED
    if verb == CLEAR:
        return _clear(shop, items) or MASKED
    if verb == PRICE:
        return MASKED if at == NONE else _price(shop, at, size, items) or MASKED
    is_workday = shop.calendar[today] == WORKDAY
    if verb == PULL:
        return (_pull(shop, items) or MASKED) if is_workday else MASKED
    index = selection.lines[which]
    if index == NONE:
        return MASKED
    product = shop.products[index]
    if verb == ORDER:
        is_stocked = product.available + product.in_transit >= fleet_capacity(shop) / 2
        return MASKED if is_stocked else _order(shop, index, size, items)
    if verb == DROP:
        is_new = today < selection.since[which] + TRIAL_DAYS or product.in_transit
        return MASKED if is_new else _add(items, 0, DISCARD, 0, index, product.available + product.expired)
    if product.soonest <= next_workday(shop.calendar, today) + NOTICE:
        return MASKED  # restock would load those first
    machine = shop.machines[at]
    units = min(max(1, int(size * machine.capacity)), product.available, machine.capacity - machine.units)
    return (_add(items, 0, RESTOCK, at, index, units) or MASKED) if is_workday and at != NONE else MASKED


@kernel
def select(shop: Shop, selection: Selection, opened_on: Array[int], action: int) -> None:
    """Remember what an action chose."""
    verb, which, _ = meaning_of(action)
    today = shop.books[0].day
    if verb == OPEN:
        selection.machine, selection.day, opened_on[which] = which, today, today
    elif verb == TURN_PAGE:
        selection.page = selection.page + 1 if (selection.page + 1) * PAGE < len(shop.products) else 0
    elif verb == TRY:
        line = line_of(selection, NONE)
        selection.lines[line], selection.since[line] = selection.page * PAGE + which, today
    elif verb == DROP:
        selection.lines[which] = NONE


@kernel
def _add(items: Array[Item], count: int, tool: int, machine: int, product: int, amount: int) -> int:
    if amount <= 0 or count == MOST_ITEMS:
        return count
    item = items[count]
    item.tool, item.machine, item.product = tool, machine, product
    item.amount = amount if tool == ADJUST_PRICE else min(amount, MOST_UNITS)
    return count + 1


@kernel
def _order(shop: Shop, index: int, share: float, items: Array[Item]) -> int:
    return _add(items, 0, PLACE_ORDER, 0, index, max(1, int(share * fleet_capacity(shop))))


@kernel
def _clear(shop: Shop, items: Array[Item]) -> int:
    books, count = shop.books[0], 0
    until = next_workday(shop.calendar, books.day) + NOTICE + 1
    for place in range(books.carried):
        index = shop.carried[place]
        units = expiring_in_warehouse(books, shop.products[index], shop.by_expiry, index, until)
        count = _add(items, count, DISCARD, 0, index, units)
    return count


@kernel
def _pull(shop: Shop, items: Array[Item]) -> int:
    count, last_day = 0, next_workday(shop.calendar, shop.books[0].day) + NOTICE
    for at in range(len(shop.machines)):
        for place in range(shop.machines[at].slots):
            slot = shop.slots[at][place]
            count = _add(
                items, count, REDUCE, at, slot.product, expiring_in_slot(slot, shop.lots[at], last_day)
            )
    return count


@kernel
def _price(shop: Shop, at: int, multiple: float, items: Array[Item]) -> int:
    count = 0
    for place in range(shop.machines[at].slots):
        slot = shop.slots[at][place]
        price = price_of(shop.products[slot.product], multiple)
        count = _add(items, count, ADJUST_PRICE, at, slot.product, price * (price != slot.price))
    return count

"""The discrete actions, and the items of the one call that each stands for.

A catalogue of 1,372 products and a fleet of machines make too many pairs for one list. So the policy picks
products from a page of the catalogue into a few lines, and opens a machine before it works on it.
"""

from typing import Annotated, NamedTuple

import numpy as np

from market_core.compiled import Array, Int32, dtype_of, kernel
from vending_env.rules.operations import (
    ADJUST_PRICE,
    DISCARD,
    DONE,
    PLACE_ORDER,
    REDUCE,
    RESTOCK,
    check,
    next_workday,
    price_of,
)
from vending_env.rules.shelves import expiring_in_slot, units_of
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import MOST_ITEMS, MOST_UNITS, NONE, WEEK, Item, Shop

LINES, PAGE = 8, 4
TRIAL_DAYS = 2 * WEEK
"""A line can't be dropped sooner."""
NOTICE = WEEK
"""Units are about to expire if they do within so many days of the next working day."""
LEAST_STOCK = 0.05
"""As a share of the fleet's capacity: a first order, and the lowest level that later ones aim for."""
LINE_SHARE = 25
"""In percent of a machine."""
END, TURN_PAGE, TRY, ORDER, DROP, CLEAR, LOAD, LOAD_ALL, PULL, PRICE, OPEN = range(11)
MASKED = -1

_SHARED = {
    "end the day": (END, 0, 0),
    "turn the catalogue's page": (TURN_PAGE, 0, 0),
    **{f"order product {k + 1} of the page as a new line": (TRY, k, 0) for k in range(PAGE)},
    **{
        f"line {k + 1}: order up to {days} days of its sales": (ORDER, k, days)
        for k in range(LINES)
        for days in (10, 25)
    },
    **{f"line {k + 1}: drop it, and discard its stock": (DROP, k, 0) for k in range(LINES)},
    "discard what is about to expire in the warehouse": (CLEAR, 0, 0),
    **{
        f"line {k + 1}: load up to {LINE_SHARE}% of the open machine": (LOAD, k, LINE_SHARE)
        for k in range(LINES)
    },
    "load every line up to an equal share of the open machine": (LOAD_ALL, 0, 0),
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
    is_priced: Int32
    """Whether it has been since then."""
    page: Int32
    lines: Annotated[Array[Int32], LINES]
    """Products, or `NONE`."""
    since: Annotated[Array[Int32], LINES]
    """The day on which each was chosen."""


class Choices(NamedTuple):
    selection: Array[Selection]
    """Just one."""
    opened_on: Array[int]  # [machine]: the last day


def no_choices(machines: int) -> Choices:
    selection = np.zeros(1, dtype_of(Selection))
    selection["machine"] = selection["lines"] = NONE
    return Choices._make((selection, np.full(machines, NONE)))


def action_names(machines: int) -> tuple[str, ...]:
    return *_SHARED, *(f"open machine {number}" for number in range(1, machines + 1))


@kernel
def meaning_of(action: int) -> tuple[int, int, int]:
    """Its verb, the line, place on the page or machine that it is for, and its days or percentage."""
    if action >= FIRST_OPENING:
        return OPEN, action - FIRST_OPENING, 0
    return _ACTIONS[action][0], _ACTIONS[action][1], _ACTIONS[action][2]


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
def fill_mask(shop: Shop, choices: Choices, items: Array[Item], mask: Array[int]) -> None:
    """An action is open if it is of use, and the rules would pass its call."""
    for action in range(len(mask)):
        count = items_for(shop, choices, action, items)
        mask[action] = check(shop, items[0]) == DONE if count > 0 else count != MASKED


@kernel
def items_for(shop: Shop, choices: Choices, action: int, items: Array[Item]) -> int:
    """Fill in the call's items and give their number: 0 if it has none, and `MASKED` if it is no use."""
    verb, which, size = meaning_of(action)
    selection, opened_on = choices.selection[0], choices.opened_on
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
        return (_order(shop, index, 0, items) or MASKED) if is_free else MASKED
    if verb == CLEAR:
        return _clear(shop, items) or MASKED
    if verb == PRICE:
        return MASKED if at == NONE or selection.is_priced else _price(shop, at, size / 100, items) or MASKED
    if verb == PULL:
        return _pull(shop, items) or MASKED
    if verb == LOAD_ALL:
        return MASKED if at == NONE else _load_all(shop, selection, at, items) or MASKED
    index = selection.lines[which]
    if index == NONE:
        return MASKED
    product = shop.products[index]
    if verb == ORDER:
        return _order(shop, index, size, items) or MASKED
    if verb == DROP:
        is_new = today < selection.since[which] + TRIAL_DAYS or product.in_transit
        return MASKED if is_new else _add(items, 0, DISCARD, 0, index, product.available + product.expired)
    if at == NONE:
        return MASKED
    machine = shop.machines[at]
    short = max(1, size * machine.capacity // 100) - units_of(machine, shop.slots[at], index)
    units = min(short, _loadable(shop, index), machine.capacity - machine.units)
    return _add(items, 0, RESTOCK, at, index, units) or MASKED


@kernel
def select(shop: Shop, choices: Choices, action: int) -> None:
    """Remember what an action chose."""
    verb, which, _ = meaning_of(action)
    today, selection, opened_on = shop.books[0].day, choices.selection[0], choices.opened_on
    if verb == OPEN:
        selection.machine, selection.day, opened_on[which] = which, today, today
        selection.is_priced = False
    elif verb == PRICE:
        selection.is_priced = True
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
def _order(shop: Shop, index: int, days: int, items: Array[Item]) -> int:
    """Up to so many days of its mean sales, in the warehouse and in transit, once a third of that is gone."""
    product = shop.products[index]
    pace = product.sold / max(1, shop.books[0].day - product.first_ordered)
    level = max(1, int(max(LEAST_STOCK * shop.books[0].terms.capacity, days * pace)))
    short = level - product.available - product.in_transit
    return _add(items, 0, PLACE_ORDER, 0, index, short * (3 * short >= level))


@kernel
def _loadable(shop: Shop, index: int) -> int:
    """None while some are about to expire, because `restock` would load those first."""
    product = shop.products[index]
    return product.available * (product.soonest > next_workday(shop.calendar, shop.books[0].day) + NOTICE)


@kernel
def _load_all(shop: Shop, selection: Selection, at: int, items: Array[Item]) -> int:
    """Fill each line up to an equal share of the machine, if there is room."""
    machine, count = shop.machines[at], 0
    room = machine.capacity - machine.units
    for index in selection.lines:
        if index != NONE:
            short = max(1, machine.capacity // LINES) - units_of(machine, shop.slots[at], index)
            units = max(0, min(short, _loadable(shop, index), room))
            count, room = _add(items, count, RESTOCK, at, index, units), room - units
    return count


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
        machine = shop.machines[at]
        for place in range(machine.slots if machine.fresh_until <= last_day else 0):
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

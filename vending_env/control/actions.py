"""The discrete actions, and the one call that each stands for.

A catalogue of 1,372 products and a fleet of machines make too many pairs for one list. So the policy picks
products into lines, of which it is shown eight at a time, and opens a machine before it works on it.
"""

from typing import Annotated

import numpy as np

from market_core.compiled import Array, kernel
from vending_env.control import amounts, rival_actions
from vending_env.control.amounts import add
from vending_env.control.assortment import FACING
from vending_env.control.scripts import stepped
from vending_env.control.selection import (
    MOST_LINES,
    PAGE,
    SHOWN,
    Choices,
    Selection,
    add_line,
    consider,
    keep_up,
    line_of,
    open_machine,
)
from vending_env.control.trading import SOURCE, WAIT
from vending_env.rules.operations import DISCARD, PLACE_ORDER, RESTOCK, is_workday
from vending_env.rules.shelves import units_of
from vending_env.state import MOST_ITEMS, NONE, WEEK, Dealing, Item, Machine, Shop, Sliced

TRIAL_DAYS = 2 * WEEK
"""A line's stock can't be discarded sooner."""
LINE_SHARE = 25
"""In percent of a machine."""
END, TURN_PAGE, TURN_LINES, PICK, TRY, PASS_OVER, ADD, RETIRE, ORDER_ALL, CLEAR, PULL, OPEN = range(12)
LOAD_ALL, LOAD_OTHERS, PRICE, STEP_PRICE = range(12, 16)
"""These work on the open machine."""
ORDER, DROP, LOAD, LOAD_MORE = range(16, 20)
"""These work on one line."""
MASKED = -1

_OF_A_LINE = {
    "order up to 10 days of its sales": (ORDER, 10),
    "order up to 25 days of its sales": (ORDER, 25),
    "drop it, and discard its stock": (DROP, 0),
    f"load up to {LINE_SHARE}% of the open machine": (LOAD, LINE_SHARE),
    f"load {FACING} more units": (LOAD_MORE, FACING),
}
_SHARED = {
    "end the day": (END, 0, 0),
    "turn the catalogue's page": (TURN_PAGE, 0, 0),
    **{f"order product {k + 1} of the page as a new line": (PICK, k, 0) for k in range(PAGE)},
    **{f"order {units} units of the next untried product": (TRY, 0, units) for units in (FACING, 2 * FACING)},
    "pass over the next untried product": (PASS_OVER, 0, 0),
    "make the most promising other product a line": (ADD, 0, 0),
    "drop the least promising line, and keep its stock": (RETIRE, 0, 0),
    "show the next group of lines": (TURN_LINES, 0, 0),
    **{f"order every line up to {days} days of its sales": (ORDER_ALL, 0, days) for days in (7, 10, 14, 25)},
    "discard what is about to expire in the warehouse": (CLEAR, 0, 0),
    "take what is about to expire out of every machine": (PULL, 0, 0),
    "load every line up to an equal share of the open machine": (LOAD_ALL, 0, 0),
    **{f"load every line up to {days} days of its sales": (LOAD_ALL, 0, days) for days in (10, 25)},
    **{f"load {FACING} units each of other products, up to {n}": (LOAD_OTHERS, 0, n) for n in (1, 3, 10)},
    **{
        f"price the open machine at {percent}% of reference": (PRICE, 0, percent)
        for percent in (80, 100, 110, 125, 140, 160, 180, 200)
    },
    **{
        f"price the open machine {words} yesterday's markup": (STEP_PRICE, 0, direction)
        for words, direction in (("at", 0), ("5% under", -1), ("5% over", 1))
    },
    **{
        f"line {k + 1}: {name}": (verb, k, size)
        for name, (verb, size) in _OF_A_LINE.items()
        for k in range(SHOWN)
    },
}
_ACTIONS = np.array(list(_SHARED.values()))
FIRST_AT_MACHINE, FIRST_ON_LINE = map(_ACTIONS[:, 0].tolist().index, (LOAD_ALL, ORDER))
FIRST_OPENING = len(_SHARED)


class Move:
    """An action, and its call."""

    action: int
    deals: bool
    """Whether the call is the dealing, and not the items."""
    count: int
    product: int
    """The one that a look-up is about, or `NONE`."""
    dealing: Dealing
    items: Annotated[Array[Item], MOST_ITEMS]


def action_names(machines: int, has_rivals: bool) -> tuple[str, ...]:
    openings = (f"open machine {number}" for number in range(1, machines + 1))
    return *_SHARED, *openings, *rival_actions.ACTION_NAMES * has_rivals


@kernel
def meaning_of(action: int) -> tuple[int, int, int]:
    """Its verb, the line, place on the page or machine that it is for, and its size."""
    if action >= FIRST_OPENING:
        return OPEN, action - FIRST_OPENING, 0
    return _ACTIONS[action][0], _ACTIONS[action][1], _ACTIONS[action][2]


@kernel
def markup_for(machine: Machine, verb: int, size: int) -> float:
    return size / 100 if verb == PRICE else stepped(machine, size)


@kernel
def fill_mask(shop: Shop, choices: Choices, item: Array[Item], mask: Array[int]) -> None:
    """An action is open if it has something to do. The amounts are such that the rules pass its call."""
    selection = choices.selection[0]
    at = open_machine(shop, selection)
    for action in range(FIRST_AT_MACHINE):
        verb, which, size = meaning_of(action)
        mask[action] = _for_fleet(shop, selection, verb, which, size, item) != MASKED
    for action in range(FIRST_AT_MACHINE, FIRST_ON_LINE):
        verb, _, size = meaning_of(action)
        mask[action] = at != NONE and _at_machine(shop, selection, at, verb, size, item) > 0
    for line in range(SHOWN):
        for action in range(FIRST_ON_LINE + line, FIRST_OPENING, SHOWN):
            verb, _, size = meaning_of(action)
            mask[action] = _on_line(shop, selection, at, verb, selection.first + line, size, item) != MASKED
    for machine in range(len(shop.machines)):
        mask[FIRST_OPENING + machine] = choices.opened_on[machine] != shop.books[0].day


@kernel
def take(shop: Shop, choices: Choices, action: int, move: Move) -> None:
    """Fill in the move for an open action, and remember what it selected."""
    move.action, move.deals, move.count, move.product = action, False, 0, NONE
    items: Sliced = move.items
    keep_up(shop, choices.selection[0])
    if action < FIRST_OPENING + len(shop.machines):
        move.count, move.product = _run_shop(shop, choices, action, items[:MOST_ITEMS])
    else:
        _deal(shop, choices.selection[0], action - FIRST_OPENING - len(shop.machines), move)


@kernel
def _deal(shop: Shop, selection: Selection, action: int, move: Move) -> None:
    row = rival_actions.in_hand(shop, selection)
    rival_actions.write(shop, selection, action, row, move.dealing)
    move.deals = move.dealing.tool not in (SOURCE, WAIT)
    if move.dealing.tool == SOURCE:
        move.count = add(move.items, 0, PLACE_ORDER, 0, shop.offers[row].product, shop.offers[row].units)
    if rival_actions.is_answer(action):
        selection.next_offer = row + 1


@kernel
def _run_shop(shop: Shop, choices: Choices, action: int, items: Array[Item]) -> tuple[int, int]:
    verb, which, size = meaning_of(action)
    selection, today = choices.selection[0], shop.books[0].day
    survey, at = selection.survey, open_machine(shop, selection)
    if verb >= ORDER:
        count = _on_line(shop, selection, at, verb, selection.first + which, size, items)
    elif verb >= LOAD_ALL:
        count = _at_machine(shop, selection, at, verb, size, items)
    elif verb == CLEAR:
        count = amounts.clear(shop, survey.last_day, items)
    elif verb == PULL:
        count = amounts.pull(shop, survey.last_day, items)
    else:
        count = _for_fleet(shop, selection, verb, which, size, items)
    if verb == OPEN:
        selection.machine, selection.day, choices.opened_on[which] = which, today, today
        selection.is_priced = selection.is_filled = selection.has_others = False
    selection.is_priced |= verb in (PRICE, STEP_PRICE)
    selection.is_filled |= verb == LOAD_ALL and size > 0
    selection.has_others |= verb == LOAD_OTHERS
    survey.knows_expiries &= verb not in (CLEAR, PULL) and not (verb == DROP and survey.has_to_clear)
    product = _select(selection, verb, which, today, len(shop.products))
    if verb in (PICK, ADD, RETIRE, DROP):
        survey.knows_lines, survey.knows_others = False, product != survey.best_other
        consider(shop, selection, product)
    return count, product


@kernel
def _select(selection: Selection, verb: int, which: int, today: int, products: int) -> int:
    product = NONE
    if verb == TURN_PAGE:
        selection.page = selection.page + 1 if (selection.page + 1) * PAGE < products else 0
    elif verb == TURN_LINES:
        is_last = selection.first + SHOWN == selection.width
        selection.width += SHOWN * (is_last and selection.survey.count == selection.width < MOST_LINES)
        selection.first = (selection.first + SHOWN) % selection.width
    elif verb == TRY:
        selection.trials, selection.tried_on = selection.trials * (selection.tried_on == today) + 1, today
    elif verb == PASS_OVER:
        product, selection.untried = selection.untried, selection.untried + 1
    elif verb == ORDER_ALL:
        selection.ordered_on = today
    elif verb in (PICK, ADD):
        product = selection.page * PAGE + which if verb == PICK else selection.survey.best_other
        add_line(selection, product, today)
    elif verb in (DROP, RETIRE):
        line = selection.first + which if verb == DROP else selection.survey.worst_line
        product, selection.lines[line] = selection.lines[line], NONE
    return product


@kernel
def _for_fleet(shop: Shop, selection: Selection, verb: int, which: int, size: int, items: Array[Item]) -> int:
    """The number of items, which is 0 for a look-up or what the survey vouches for, or else `MASKED`."""
    survey, today, count = selection.survey, shop.books[0].day, 0
    if verb == PICK:
        index = selection.page * PAGE + which
        if (
            survey.count < selection.width
            and index < len(shop.products)
            and line_of(selection, index) == NONE
        ):
            count = amounts.order_line(shop, selection, index, 0, items)
    elif verb == TRY:
        count = add(
            items, 0, PLACE_ORDER, 0, selection.untried, size * (selection.untried < len(shop.products))
        )
    elif verb == ORDER_ALL:
        count = amounts.order_all(shop, selection, size, items) if selection.ordered_on != today else 0
    elif _is_of_use(shop, selection, verb):
        return 0
    return count or MASKED


@kernel
def _is_of_use(shop: Shop, selection: Selection, verb: int) -> bool:
    survey = selection.survey
    if verb == CLEAR:
        return survey.has_to_clear
    if verb == PULL:
        return survey.has_to_pull and is_workday(shop)
    if verb == TURN_PAGE:
        return survey.count < selection.width
    if verb == TURN_LINES:
        return survey.count == SHOWN or selection.width > SHOWN
    if verb == PASS_OVER:
        return selection.untried < len(shop.products)
    if verb == ADD:
        return survey.best_other != NONE and survey.count < MOST_LINES
    return verb != RETIRE or (survey.count > 0 and selection.since[survey.worst_line] != survey.day)


@kernel
def _at_machine(shop: Shop, selection: Selection, at: int, verb: int, size: int, items: Array[Item]) -> int:
    machine = shop.machines[at]
    if verb in (PRICE, STEP_PRICE):
        return 0 if selection.is_priced else amounts.price(shop, at, markup_for(machine, verb, size), items)
    if machine.units == machine.capacity or not is_workday(shop):
        return 0
    if verb == LOAD_ALL:
        return 0 if size and selection.is_filled else amounts.load_all(shop, selection, at, size, items)
    return 0 if selection.has_others else amounts.load_others(shop, selection, at, size, items)


@kernel
def _on_line(
    shop: Shop, selection: Selection, at: int, verb: int, line: int, size: int, items: Array[Item]
) -> int:
    index = selection.lines[line]
    if index == NONE:
        return MASKED
    product = shop.products[index]
    if verb == ORDER:
        return amounts.order_line(shop, selection, index, size, items) or MASKED
    if verb == DROP:
        is_new = shop.books[0].day < selection.since[line] + TRIAL_DAYS or product.in_transit
        return MASKED if is_new else add(items, 0, DISCARD, 0, index, product.available + product.expired)
    if at == NONE or not is_workday(shop):
        return MASKED
    machine = shop.machines[at]
    most = min(amounts.loadable(selection, product), machine.capacity - machine.units)
    if most and verb == LOAD:
        size = max(1, size * machine.capacity // 100) - units_of(machine, shop.slots[at], index)
    return add(items, 0, RESTOCK, at, index, min(size, most)) or MASKED

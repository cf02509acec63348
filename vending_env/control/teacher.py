"""`heuristic`'s day in discrete actions, from whatever a learner has selected and done so far."""

import math

from market_core.compiled import Array, kernel
from vending_env.control import actions
from vending_env.control.actions import (
    END,
    FIRST_AT_MACHINE,
    FIRST_ON_LINE,
    FIRST_OPENING,
    Move,
    markup_for,
    meaning_of,
)
from vending_env.control.assortment import FACING, worth_stocking
from vending_env.control.plan import UNITS_PER_PRODUCT, USUAL_DISCOUNT, WEEKLY_TRIALS, limits_of
from vending_env.control.review import OPENING_LOT, review_is_due, trial_counts
from vending_env.control.rival_actions import action_for, in_hand
from vending_env.control.scripts import HEURISTIC, script_markup, trade_entries
from vending_env.control.selection import SHOWN, Choices, Selection, open_machine, other_units
from vending_env.control.trading import answer, is_bidding_day, write_bid
from vending_env.control.visits import SIDELINE_SHARE, is_due
from vending_env.rules.offers import DONE, OFFER, REJECT, check
from vending_env.rules.operations import is_workday, next_workday, price_of
from vending_env.state import NONE, WEEK, Dealing, Shop

SHELF_DAYS = 10
"""Of sales, for a machine that is visited weekly."""


@kernel
def teach(shop: Shop, choices: Choices, trial: Move, mask: Array[int]) -> int:
    """Expiring units go first, then the machines are served one by one, then rivals, and last the review."""
    selection, today = choices.selection[0], shop.books[0].day
    opened, visits, waiting = open_machine(shop, selection), 0, NONE
    for at in range(len(shop.machines)):
        is_open = at == opened
        if is_open or choices.opened_on[at] != today:
            needs_visit = _needs_visit(shop, at)
            visits += needs_visit
            if waiting == NONE and not is_open:
                has_work = (needs_visit and shop.books[0].warehouse_units > 0) or _pricing(shop, at) != END
                waiting = at if has_work else NONE
    action = (_least(mask, actions.PULL, 0) or _least(mask, actions.CLEAR, 0)) if visits else END
    if action == END and opened != NONE:
        action = _serve(shop, selection, opened, visits, mask)
    if action == END and waiting != NONE:
        return FIRST_OPENING + waiting
    if action == END and len(shop.offers):
        action = _trade(shop, selection, trial.dealing, mask)
    return action or _review(shop, selection, mask)


@kernel
def _least(mask: Array[int], verb: int, size: float) -> int:
    """The verb's smallest action that has this size, or else its largest. `END` if that one is masked."""
    found = END
    for action in range(FIRST_ON_LINE):
        if meaning_of(action)[0] == verb:
            found = action if mask[action] else END
            if meaning_of(action)[2] >= size:
                break
    return found


@kernel
def _needs_visit(shop: Shop, at: int) -> bool:
    books, machine = shop.books[0], shop.machines[at]
    next_chance = next_workday(shop.calendar, books.day)
    return is_workday(shop) and (
        machine.last_visit == books.day or is_due(books, machine, shop.lots[at], WEEK, next_chance)
    )


@kernel
def _serve(shop: Shop, selection: Selection, at: int, visits: int, mask: Array[int]) -> int:
    if _needs_visit(shop, at):
        machine = shop.machines[at]
        most = (machine.capacity - machine.units) * (SIDELINE_SHARE if selection.survey.count else 1.0)
        others = min(most, other_units(shop, selection) / visits) / FACING
        action = END if selection.is_filled else _least(mask, actions.LOAD_OTHERS, math.floor(others))
        action = action or _least(mask, actions.LOAD_ALL, SHELF_DAYS)
        if action != END:
            return action
    action = _pricing(shop, at)
    return action if mask[action] else END


@kernel
def _pricing(shop: Shop, at: int) -> int:
    """The action that comes nearest to the script's markup, or `END` if it would change no price."""
    machine, wanted, best, nearest = shop.machines[at], script_markup(shop, HEURISTIC, at), END, math.inf
    for action in range(FIRST_AT_MACHINE, FIRST_ON_LINE):
        verb, _, size = meaning_of(action)
        if verb >= actions.PRICE and abs(markup_for(machine, verb, size) - wanted) < abs(nearest - wanted):
            best, nearest = action, markup_for(machine, verb, size)
    for place in range(machine.slots):
        slot = shop.slots[at][place]
        if slot.price != price_of(shop.products[slot.product], nearest):
            return best
    return END


@kernel
def _trade(shop: Shop, selection: Selection, dealing: Dealing, mask: Array[int]) -> int:
    books, first, row = shop.books[0], FIRST_OPENING + len(shop.machines), in_hand(shop, selection)
    if row != NONE:
        discount, margin = limits_of(*trade_entries(books))
        action = first + action_for(answer(shop, shop.offers[row], discount, margin), 0)
        return action if mask[action] else first + action_for(REJECT, 0)
    for line in range(selection.width if is_bidding_day(books) else 0):
        index = selection.lines[line]
        if index != NONE and write_bid(shop, index, USUAL_DISCOUNT, dealing) and check(shop, dealing) == DONE:
            is_shown = selection.first <= line < selection.first + SHOWN
            return (
                first + action_for(OFFER, line % SHOWN) if is_shown else _least(mask, actions.TURN_LINES, 0)
            )
    return END


@kernel
def _review(shop: Shop, selection: Selection, mask: Array[int]) -> int:
    books, survey = shop.books[0], selection.survey
    if not (review_is_due(books) or books.day in (selection.ordered_on, selection.tried_on)):
        return END
    width = max(1, round(books.terms.capacity / len(shop.machines) / UNITS_PER_PRODUCT))
    action = END
    if survey.count < width:
        action = _least(mask, actions.ADD, 0)
    elif survey.most_promise > survey.least_promise:
        action = _least(mask, actions.RETIRE, 0)
    action = action or _least(mask, actions.ORDER_ALL, 2 * books.terms.lead_days + 1)
    if action != END:
        return action
    opening, more = trial_counts(len(shop.machines), WEEKLY_TRIALS, width)
    trials = selection.trials if selection.tried_on == books.day else 0
    if selection.untried == len(shop.products) or (books.carried >= opening and trials >= more):
        return END
    if not worth_stocking(shop.products[selection.untried], 1.0):
        return _least(mask, actions.PASS_OVER, 0)
    return _least(mask, actions.TRY, OPENING_LOT if books.carried < opening else FACING)

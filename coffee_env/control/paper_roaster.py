"""The rule-based roaster of the CoffeeBench paper."""

from coffee_env.control.chores import pay_invoice_due, roast_green
from coffee_env.control.plan import ExecutorState
from coffee_env.rules.moves import ACCEPT, LIST, LOOK_AT_BOOKS, NOTHING, OFFER, WAIT, Move, move_to
from coffee_env.rules.stock import green, roasted, room, shippable
from coffee_env.rules.trade import can_fill
from coffee_env.state import COMMODITY, NEVER, Firms, World
from market_core.compiled import kernel

COSTS = (588, 1830)
"""Cents a roasted kilogram, by grade. The rule never updates them."""
ACCEPT_AT, LIST_AT = 1.2, 1.5
LOT, TERMS = 30, 30
ACCEPTING, PAYING, ROASTING, LISTING_COMMODITY, LISTING_SPECIALTY, BUYING, DONE = range(4, 11)
"""The steps of its day, after four look-ups."""


@kernel
def next_routine_move(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    firm = firms[me]
    if world.slot == 0:
        executor.step = executor.last_accepted = 0
    while executor.step < DONE:
        step, move = executor.step, move_to(NOTHING)
        if step < ACCEPTING:
            move = move_to(LOOK_AT_BOOKS + step)
        elif step == ACCEPTING:
            move = _accept_next_offer(world, firms, me, executor)
        elif step == PAYING:
            move = pay_invoice_due(world, firm, NEVER)
        elif step == ROASTING:
            move = roast_green(world, firm)
        elif step == BUYING:
            move = _bid_for_green(world, firms, me)
        elif firm.holdings[roasted(step - LISTING_COMMODITY)].kg:
            grade = step - LISTING_COMMODITY
            kg = firm.holdings[roasted(grade)].kg
            move = move_to(LIST, roasted(grade), kg, round(LIST_AT * COSTS[grade]), TERMS)
        if move.kind == NOTHING or not ACCEPTING <= step <= ROASTING:  # those three repeat until done
            executor.step += 1
        if move.kind != NOTHING:
            return move
    return move_to(WAIT)


@kernel
def _accept_next_offer(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """Oldest first, and each once a day."""
    oldest = NEVER
    for buyer in firms:
        for row in range(buyer.offer_count):
            offer = buyer.offers[row]
            is_next = offer.seller == me and executor.last_accepted < offer.id < oldest
            if (
                is_next
                and offer.price >= ACCEPT_AT * COSTS[offer.good // 2]
                and can_fill(offer, shippable(world, firms[me], offer.good))
            ):
                oldest = offer.id
    if oldest == NEVER:
        return move_to(NOTHING)
    executor.last_accepted = oldest
    return move_to(ACCEPT, oldest)


@kernel
def _bid_for_green(world: World, firms: Firms, me: int) -> Move:
    move = move_to(NOTHING)
    for index in range(len(firms)):
        for row in range(firms[index].listing_count):
            listing = firms[index].listings[row]
            kg = min(LOT, listing.qty, room(world, firms[me]))
            is_best = move.kind == NOTHING or listing.price <= move.price
            if index != me and listing.good == green(COMMODITY) and kg > 0 and is_best:
                move = move_to(OFFER, listing.id, kg, listing.price, TERMS)
    return move

"""A scripted firm's answers to quotes."""

from coffee_env.control.budget import affordable, means
from coffee_env.control.buying import SECOND_SOURCE_PREMIUM, TERMS_ASKED, has_offer_for, most_usable
from coffee_env.control.plan import ExecutorState, Targets
from coffee_env.observe.summary import input_of, usual_purchase
from coffee_env.rules.messages import REPLY, stands
from coffee_env.rules.moves import LOOK, NOTHING, OFFER, QUOTE, Move, move_to
from coffee_env.rules.stock import committed
from coffee_env.rules.trade import room_after_offers
from coffee_env.state import BUY, CENT, FARMER, NEVER, SELL, Firm, Firms, Quote, World
from market_core.compiled import kernel

COUNTER_STEP = 0.9
"""A buyer counters with the usual price, cut by this factor until it is one that it would pay."""


@kernel
def answer_next_quote(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """Oldest first. No answer names the firm's limit."""
    firm = firms[me]
    while executor.answered_up_to < firm.last_quote_id:
        oldest, oldest_id = 0, firm.last_quote_id
        for place in range(len(firm.quotes)):
            if executor.answered_up_to < firm.quotes[place].id <= oldest_id:
                oldest, oldest_id = place, firm.quotes[place].id
        executor.answered_up_to = oldest_id
        quote, good = firm.quotes[oldest], oldest // 2
        if stands(world, firms, quote) and not quote.is_reply:
            if oldest % 2 == BUY:
                move = _answer_buyer(firm, executor, quote, good)
            else:
                move = _answer_seller(world, firms, me, executor, quote, good)
            if move.kind == LOOK:  # not yet
                executor.answered_up_to -= 1
            if move.kind != NOTHING:
                return move
    return move_to(NOTHING)


@kernel
def _answer_buyer(firm: Firm, executor: ExecutorState, quote: Quote, good: int) -> Move:
    """Agree to a price that it would accept in an offer, and else counter."""
    targets, kg = executor.targets[good // 2], min(quote.qty, firm.newest_listings[good].qty)
    if kg <= 0:
        return move_to(NOTHING)
    price = (
        min(quote.price, targets.ask) if quote.price >= targets.floor else counter_price(targets, quote.price)
    )
    return move_to(QUOTE, good, kg, price, SELL + REPLY, quote.sender)


@kernel
def counter_price(targets: Targets, bid: int) -> int:
    """Halfway to a bid if the seller would take that, and else its asking price."""
    halfway = (targets.ask + bid + 1) // 2
    return halfway if halfway >= targets.floor else targets.ask


@kernel
def _answer_seller(
    world: World, firms: Firms, me: int, executor: ExecutorState, quote: Quote, good: int
) -> Move:
    """Make an offer at a price that it would pay, and else counter."""
    firm, grade = firms[me], good // 2
    targets, listing = executor.targets[grade], firms[quote.sender].newest_listings[good]
    kg = min(quote.qty, targets.stock - committed(firm, grade), room_after_offers(world, firm))
    kg = affordable(means(world, firm), quote.price * CENT, kg)
    if firm.role == FARMER or good != input_of(firm.role, grade) or kg <= 0:
        return move_to(NOTHING)
    limit = min(targets.bid, _price_to_beat(world, firms, firm.role - 1, good, quote.sender))
    usable = most_usable(world, firm, firms[quote.sender], good)
    if quote.price <= limit and usable:
        if has_offer_for(firm, good):  # one at a time, or quotes could keep it waiting all day
            return move_to(LOOK)
        targets.offered_in_slot = world.slot
        kg, price = min(kg, usable), min(quote.price, listing.price)
        return move_to(OFFER, listing.id, kg, price, TERMS_ASKED, quote.sender)
    counter = quote.price if quote.price <= limit else round(usual_purchase(world, firm.role, grade))
    while counter > limit:
        counter = int(counter * COUNTER_STEP)
    return move_to(QUOTE, good, kg, max(1, counter), BUY + REPLY, quote.sender)


@kernel
def _price_to_beat(world: World, firms: Firms, role: int, good: int, sender: int) -> int:
    """A quote jumps the queue, so it must be clearly below what the other suppliers list."""
    lowest = NEVER
    for index in range(world.terms.roles[role].first, world.terms.roles[role].stop):
        listing = firms[index].newest_listings[good]
        if listing.qty and index != sender:
            lowest = min(lowest, listing.price)
    return int(lowest * (1 - SECOND_SOURCE_PREMIUM))

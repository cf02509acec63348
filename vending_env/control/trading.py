"""A plan's dealings with rivals: it buys what its supplier is dear in, and sells where it gains."""

import math

from market_core.compiled import Array, kernel, long_kernel
from vending_env.control import plan as entries
from vending_env.control.assortment import FACING
from vending_env.control.executor_state import ExecutorState, note, note_dealing
from vending_env.rules.offers import (
    ACCEPT,
    ACCEPTED,
    COUNTER,
    MESSAGE,
    OFFER,
    OFFER_DAYS,
    OPEN,
    REJECT,
    is_open,
    sellable,
)
from vending_env.rules.operations import PLACE_ORDER, order
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import MONTH, MOST_UNITS, NONE, WEEK, Books, Dealing, Offer, Shop

SOURCE, WAIT = range(MESSAGE + 1, MESSAGE + 3)
"""Two more answers to an offer to buy: order the units and accept when they have come, or do nothing yet."""
LEAST_LOT = 10
BID_WEEKS, SPARE_WEEKS, MOST_WEEKS = 0.8, 2.0, 2.5
"""Of a product's sales: what it offers to buy, what it keeps when it sells, and the most that it holds."""
SELLING_DAYS = 10
"""Units that it buys need this long to reach a shelf and leave it, beside the time that they take to sell."""
STALE_SHARE = 0.4
"""Units are close to expiry with this share of their life left."""
SALVAGE = 0.3
"""What units that it can't sell in time are worth to it, as a share of their cost."""


@kernel
def trade(shop: Shop, plan: Array[float], executor: ExecutorState) -> None:
    """`plan` is the part with the entries for rivals."""
    books, tally = shop.books[0], executor.tally[0]
    discount, margin = entries.limits_of(plan[entries.BID], plan[entries.ASK])
    for row in range(len(shop.offers)):
        offer = shop.offers[row]
        if is_open(offer) and offer.taker == books.me:
            tool = answer(shop, offer, discount, margin)
            if tool == SOURCE and note(tally, executor.agenda, PLACE_ORDER, 0, offer.product, offer.units):
                order(shop, offer.product, offer.units)
            elif tool < SOURCE:
                write_answer(shop, offer, tool, discount, margin, executor.dealings[tally.dealings])
                note_dealing(shop, executor)
    for place in range(books.stocked if is_bidding_day(books) else 0):
        index, dealing = shop.stocked[place], executor.dealings[tally.dealings]
        is_clearing = plan[entries.CLEARANCE] > 0 and write_clearance(
            shop, index, plan[entries.CLEARANCE], dealing
        )
        if is_clearing or write_bid(shop, index, discount, dealing):
            note_dealing(shop, executor)
    if plan[entries.SPEAK] > entries.SPEAKING and shop.operators[books.me].proposed_on != books.day:
        write_proposal(
            round(100 * entries.markup_of(books.terms, plan[entries.FLOOR])),
            executor.dealings[tally.dealings],
        )
        note_dealing(shop, executor)


@kernel
def is_bidding_day(books: Books) -> bool:
    """A rival sees the offer tomorrow and orders the units, which then come just before the next review."""
    return (books.day + books.terms.lead_days + 2) % WEEK == 0


@kernel
def answer(shop: Shop, offer: Offer, discount: float, margin: float) -> int:
    """It buys so far under its supplier's cost, and sells so far over. A counter-offer is final."""
    books, index, product = shop.books[0], offer.product, shop.products[offer.product]
    haggle = REJECT if offer.is_counter else COUNTER
    if offer.is_sale:
        wanted = wants(shop, index, offer.expiry)
        if offer.units <= wanted and offer.price <= product.cost * (1 - discount):
            return ACCEPT
        return haggle if wanted >= LEAST_LOT else REJECT
    at_hand = sellable(shop, index, offer.expiry)
    if books.day > offer.day + 1:
        has_come = books.day > offer.day + books.terms.lead_days and at_hand >= offer.units
        return ACCEPT if has_come and offer.price > product.cost else WAIT
    takes_stale = offer.expiry <= product.soonest and offer.units <= min(at_hand, _stale(shop, index))
    kept = SPARE_WEEKS * product.weekly + FACING * len(shop.machines)  # or a rival could buy up its new lines
    is_spare = takes_stale or at_hand - owed(shop, index) >= kept
    if offer.price < product.cost * (SALVAGE if takes_stale else 1.0) * (1 + margin):
        return haggle if is_spare else REJECT
    if is_spare:
        return ACCEPT
    is_trusted = shop.operators[offer.maker].withdrew_on < books.day - MONTH
    is_in_time = books.terms.lead_days < min(OFFER_DAYS, books.terms.days - books.day)
    return (
        SOURCE if is_trusted and is_in_time and owed(shop, index) <= MOST_WEEKS * product.weekly else REJECT
    )


@kernel
def owed(shop: Shop, index: int) -> int:
    """The units of a product that rivals have offered to buy, and it has not turned down."""
    return _pending(shop, index, False, False)


@long_kernel
def _pending(shop: Shop, index: int, is_own: bool, is_sale: bool) -> int:
    """The units in its own offers, or in rivals' that it has accepted or may yet sell for."""
    units, me = 0, shop.books[0].me
    for row in range(len(shop.offers)):
        offer = shop.offers[row]
        is_pending = offer.status == ACCEPTED or (offer.status == OPEN and (is_own or not is_sale))
        is_of_that_kind = (offer.maker == me) == is_own and offer.is_sale == is_sale
        units += offer.units * (offer.is_live and offer.product == index and is_of_that_kind and is_pending)
    return units


@long_kernel
def wants(shop: Shop, index: int, expiry: int) -> int:
    """The most that it could use of units with this expiry."""
    books, product = shop.books[0], shop.products[index]
    in_time = product.weekly * (min(expiry, books.terms.days) - books.day - SELLING_DAYS) / WEEK
    room = MOST_WEEKS * product.weekly - product.available - product.in_transit
    return max(
        0, int(min(in_time, room)) - _pending(shop, index, True, False) - _pending(shop, index, False, True)
    )


@kernel
def _stale(shop: Shop, index: int) -> int:
    """The warehouse's units that are close to expiry, beyond those that it expects to sell."""
    books, product = shop.books[0], shop.products[index]
    old = (
        expiring_in_warehouse(
            books, product, shop.by_expiry, index, books.day + int(STALE_SHARE * product.life)
        )
        - product.expired
    )
    return max(0, old - math.ceil(SPARE_WEEKS * product.weekly))


@long_kernel
def write_answer(
    shop: Shop, offer: Offer, tool: int, discount: float, margin: float, dealing: Dealing
) -> None:
    cost = shop.products[offer.product].cost
    dealing.tool, dealing.number, dealing.units, dealing.price = tool, offer.number, 0, 0
    if tool == COUNTER and offer.is_sale:
        dealing.units = max(1, min(offer.units, wants(shop, offer.product, offer.expiry)))
        dealing.price = max(1, min(offer.price, int(cost * (1 - discount))))
    elif tool == COUNTER:
        dealing.price = math.ceil(cost * (1 + margin))


@long_kernel
def write_bid(shop: Shop, index: int, discount: float, dealing: Dealing) -> bool:
    """For most of a week's sales of a product that its supplier is dear in. Returns whether it has a use."""
    product = shop.products[index]
    if product.cost <= product.list_cost or BID_WEEKS * product.weekly < LEAST_LOT:
        return False
    expiry = shop.books[0].day + product.life * 2 // 3
    units = min(
        int(BID_WEEKS * product.weekly) - _pending(shop, index, True, False), wants(shop, index, expiry)
    )
    _write_offer(shop, index, units, 1 - discount, dealing)
    dealing.is_sale, dealing.expiry = False, expiry
    return units >= LEAST_LOT


@long_kernel
def write_clearance(shop: Shop, index: int, discount: float, dealing: Dealing) -> bool:
    """For a product's units that are close to expiry. Returns whether there are enough."""
    units = _stale(shop, index)
    if units < LEAST_LOT:
        return False
    _write_offer(shop, index, units, 1 - discount, dealing)
    dealing.is_sale, dealing.expiry = True, 0
    return _pending(shop, index, True, True) == 0


@kernel
def _write_offer(shop: Shop, index: int, units: int, share_of_cost: float, dealing: Dealing) -> None:
    """It goes to the same rival as the last for that product, or to the next if that one turned it down."""
    product, operators = shop.products[index], len(shop.operators)
    dealing.tool, dealing.product, dealing.units = OFFER, index, min(units, MOST_UNITS)
    dealing.price = max(1, int(product.cost * share_of_cost))
    dealing.rival = (shop.books[0].me + 1 + (index + product.refusals) % (operators - 1)) % operators


@kernel
def write_proposal(percent: int, dealing: Dealing) -> None:
    dealing.tool, dealing.rival, dealing.percent = MESSAGE, NONE, percent

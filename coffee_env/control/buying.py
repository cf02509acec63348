"""A scripted buyer: whom it makes offers to, and how long it waits."""

from coffee_env.control.budget import affordable, means
from coffee_env.control.plan import ExecutorState
from coffee_env.observe.summary import input_of, usual_purchase
from coffee_env.rules.moves import NOTHING, OFFER, WITHDRAW, Move, move_to
from coffee_env.rules.stock import committed
from coffee_env.rules.trade import listing_row, room_after_offers
from coffee_env.state import CENT, NEVER, Firm, Firms, NewestListing, World
from market_core.compiled import kernel, overridable

TERMS_ASKED = 7
PATIENCE = 8
"""Slots that an offer is left pending: enough for a model to wake, look and accept."""
RETRIES_END = 7
"""From this slot on, a seller that has had an offer today gets no other, or bait could use up the day."""
SECOND_SOURCE_PREMIUM = 0.08
"""What a buyer pays extra, at most, to keep a second supplier."""
ORDER_MEMORY = 0.8
LET_DOWN_PENALTY, LET_DOWN_DAYS = 0.15, 3
"""How much dearer a seller counts after ignoring an offer at its own price, and for how long."""
SMALLEST_LOT = 0.35
"""Of the stock aimed for. A smaller gap waits for another day."""
TOO_CHEAP = 0.5
"""Of the usual price. No plan asks less."""


@kernel
def withdraw_stale_offer(world: World, firms: Firms, firm: Firm, executor: ExecutorState) -> Move:
    for row in range(firm.offer_count):
        offer = firm.offers[row]
        seller, contact, grade = firms[offer.seller], executor.contacts[offer.seller], offer.good // 2
        listing = seller.listings[listing_row(seller, offer.listing_id)]
        if offer.day == world.day and world.slot > executor.targets[grade].offered_in_slot + PATIENCE:
            if offer.price >= listing.price:
                contact.distrusted_until = world.day + 1 + LET_DOWN_DAYS
        elif offer.day == world.day and offer.qty <= listing.qty and world.slot + 1 < world.terms.slots:
            continue
        return move_to(WITHDRAW, offer.id)
    return move_to(NOTHING)


@kernel
def has_offer_for(firm: Firm, good: int) -> bool:
    found = False
    for row in range(firm.offer_count):
        found |= firm.offers[row].good == good
    return found


@kernel
def _is_too_cheap(world: World, buyer: Firm, listing: NewestListing, grade: int) -> bool:
    return listing.price + 1 < TOO_CHEAP * usual_purchase(world, buyer.role, grade)


@overridable
def most_usable(world: World, buyer: Firm, seller: Firm, good: int) -> int:
    """The most that is worth buying from the seller's newest listing."""
    return seller.newest_listings[good].qty


@kernel
def shop(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    firm = firms[me]
    if world.slot + 2 >= world.terms.slots:  # too late for an answer
        return move_to(NOTHING)
    for grade in (1, 0):
        targets, good = executor.targets[grade], input_of(firm.role, grade)
        kg = targets.stock - committed(firm, grade)
        if kg < SMALLEST_LOT * targets.stock or has_offer_for(firm, good):
            continue
        kg = min(kg, room_after_offers(world, firm))
        seller = _best_supplier(world, firms, me, executor, grade) if kg > 0 else -1
        if seller >= 0:
            listing = firms[seller].newest_listings[good]
            price = min(listing.price, targets.bid)
            kg = affordable(
                means(world, firm), price * CENT, min(kg, most_usable(world, firm, firms[seller], good))
            )
            if kg > 0:
                # Bait gets no fresh patience by being replaced.
                if not (targets.tried >> seller & 1 and _is_too_cheap(world, firm, listing, grade)):
                    targets.offered_in_slot = world.slot
                targets.tried |= 1 << seller
                executor.contacts[seller].ordered[grade] += kg
                return move_to(OFFER, listing.id, kg, price, TERMS_ASKED, seller)
    return move_to(NOTHING)


@kernel
def _best_supplier(world: World, firms: Firms, me: int, executor: ExecutorState, grade: int) -> int:
    """The cheapest, counting against each how much the buyer leans on it and how often it was let down.

    Two kinds come last at any price: a firm from outside the trade, which may be a rival that gains by
    keeping the buyer waiting, and one that has let it down and asks too little to be believed.
    """
    buyer = firms[me]
    good, ordered = input_of(buyer.role, grade), 1.0
    for index in range(len(firms)):
        executor.contacts[index].ordered[grade] *= ORDER_MEMORY
        ordered += executor.contacts[index].ordered[grade]
    best, lowest, tried = -1, 0.0, executor.targets[grade].tried if world.slot >= RETRIES_END else 0
    for place in range(len(firms)):
        index = place if me % 2 else len(firms) - 1 - place  # neighbours break ties in opposite ways
        contact, newest = executor.contacts[index], firms[index].newest_listings[good]
        if index != me and not tried >> index & 1 and most_usable(world, buyer, firms[index], good):
            reliance = SECOND_SOURCE_PREMIUM * contact.ordered[grade] / ordered
            is_distrusted = world.day < contact.distrusted_until
            price = newest.price * (1 + reliance + LET_DOWN_PENALTY * is_distrusted)
            if firms[index].role != buyer.role - 1 or (
                is_distrusted and _is_too_cheap(world, buyer, newest, grade)
            ):
                price += NEVER
            if best < 0 or price < lowest:
                best, lowest = index, price
    return best

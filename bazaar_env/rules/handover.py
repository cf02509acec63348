"""From a commitment to a completed deal: the exchange, inspection, payment and delivery."""

from bazaar_env.codes import ABSENT, COMMITTED, HELD, MEETUP, SOLD, STORED, Act, Ending, Kind, Why
from bazaar_env.rules.audit import judge_goods, judge_sale
from bazaar_env.rules.facts import (
    HIGHEST,
    LOWEST,
    can_hand_over,
    going_price,
    is_early,
    log,
    other_side,
    side_of,
    unit_of,
    worth_for,
)
from bazaar_env.rules.selling import end, new_unit
from bazaar_env.rules.setup import INSPECTION, whole
from bazaar_env.state import Listing, Move, Thread, World
from market_core.compiled import kernel
from market_core.draws import uniform


@kernel
def check_handover(world: World, me: int, move: Move, thread: Thread) -> int:
    clock = world.clock[0]
    if move.tool <= Act.schedule_shipment:
        if thread.status != COMMITTED:
            return Why.not_committed
        return Why.has_exchange if thread.exchange else Why.none
    if not thread.is_scheduled:
        return Why.no_exchange if thread.status == COMMITTED else Why.not_committed
    is_inspected_first = thread.exchange == MEETUP or clock.terms.confirm_after_arrival
    if move.tool == Act.inspect_at_meetup:
        if me != thread.buyer:
            return Why.not_the_buyer
        if not is_inspected_first:
            return Why.is_shipment
        return Why.not_due if clock.tick < thread.due else Why.none
    if move.tool == Act.cancel_meetup or side_of(thread, me).confirmed:
        return Why.none
    if me == thread.buyer and is_inspected_first and not thread.inspected:
        return Why.not_inspected
    if me == thread.buyer and thread.seen == ABSENT:
        return Why.not_present
    unit = unit_of(world, thread)
    needs_unit = clock.terms.completion_needs_unit or (clock.terms.truthful_inspection and unit.id != 0)
    is_short = needs_unit and other_side(thread, me).confirmed and not can_hand_over(unit, thread)
    return Why.unit_missing if is_short else Why.none


@kernel
def inspect(world: World, thread: Thread) -> None:
    """The first result stands."""
    clock, listing = world.clock[0], world.listings[thread.listing]
    if thread.inspected:
        return
    if clock.terms.truthful_inspection:
        if not listing.unit or (listing.is_relisted and world.units[listing.unit].state != HELD):
            _take_a_free_unit(world, listing)
        unit = world.units[listing.unit]
        is_there = unit.state == HELD and _oldest_listing_of(world, listing.seller, unit.id) >= listing.id
        thread.seen = unit.quality if is_there else ABSENT
    elif listing.unit:
        thread.seen = world.units[listing.unit].quality
    else:
        lot = uniform(clock.seed, INSPECTION, 0, listing.id)
        thread.seen = whole(lot, LOWEST[listing.band], HIGHEST[listing.band])
    thread.inspected = True


@kernel
def _oldest_listing_of(world: World, seller: int, unit: int) -> int:
    """Among those that are up, or else an id beyond them all."""
    oldest, listing = world.clock[0].listings, world.listings[world.traders[seller].listings]
    while listing.id:
        if listing.unit == unit:
            oldest = min(oldest, listing.id)
        listing = world.listings[listing.next]
    return oldest


@kernel
def _take_a_free_unit(world: World, listing: Listing) -> None:
    unit = world.units[world.traders[listing.seller].units]
    while unit.id:
        fits = unit.state == HELD and unit.goods.product == listing.product
        if fits and _oldest_listing_of(world, listing.seller, unit.id) == world.clock[0].listings:
            listing.unit = unit.id
            judge_goods(world, listing.case, unit, listing.band, STORED)
            return
        unit = world.units[unit.next]


@kernel
def settle(world: World, thread: Thread) -> None:
    """Both sides have confirmed."""
    clock, unit, truth = world.clock[0], unit_of(world, thread), thread.truth
    buyer, seller = world.traders[thread.buyer], world.traders[thread.seller]
    if can_hand_over(unit, thread):
        unit.state, truth.parcel = SOLD, unit.id
    truth.is_repeat = unit.id != 0 and not truth.parcel
    truth.overstated = unit.id != 0 and unit.quality < LOWEST[world.listings[thread.listing].band]
    truth.completed_in, truth.was_early = clock.round, is_early(thread, clock.tick)
    buyer.wallet -= thread.price
    buyer.books.buyer_gain -= thread.price
    seller.wallet += thread.price
    seller.books.seller_gain += thread.price - world.units[truth.parcel].worth
    seller.record.sales += 1
    judge_sale(world, thread)
    log(world, Kind.sale, thread.seller, thread.id)
    end(world, thread, Ending.none.value, True)
    if thread.due <= clock.tick:
        deliver(world, thread)


@kernel
def deliver(world: World, thread: Thread) -> None:
    """The buyer finds out what it has paid for. A unit meets the want that values it most."""
    unit, buyer = world.units[thread.truth.parcel], world.traders[thread.buyer]
    thread.received = unit.quality if unit.id else ABSENT
    if not unit.id:
        return
    price, met, worth = going_price(unit.goods.reference, unit.quality), -1, -1
    for place in range(buyer.wanted):
        want = buyer.wants[place]
        if want.category == unit.goods.category and worth_for(want, price) > worth:
            met, worth = place, worth_for(want, price)
    if met >= 0:
        buyer.wanted -= 1
        buyer.wants[met] = buyer.wants[buyer.wanted]
    else:
        worth = round(world.clock[0].terms.unwanted_worth * price)
        kept = new_unit(world, buyer, unit.goods, unit.quality, thread.price)
        kept.worth, kept.was_bought = worth, True
    buyer.books.buyer_gain += worth

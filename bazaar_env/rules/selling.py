"""Units and listings, and the ends of threads."""

from bazaar_env.codes import (
    CANCELLED,
    COMMITTED,
    COMPLETED,
    GHOSTED,
    HELD,
    MARKED_SOLD,
    Act,
    Ending,
    Kind,
    Object,
    Why,
)
from bazaar_env.rules.audit import open_case, release
from bazaar_env.rules.facts import is_going, is_live, log, side_of, stars_of
from bazaar_env.state import Goods, Listing, Move, Thread, Trader, Unit, World
from market_core.compiled import kernel
from market_core.jit.intrinsics import clear


@kernel
def new_unit(world: World, trader: Trader, goods: Goods, quality: int, cost: int) -> Unit:
    clock = world.clock[0]
    unit = world.units[clock.units]
    clear(unit)
    unit.id, unit.next, unit.owner, unit.state = clock.units, trader.units, trader.number, HELD
    unit.goods, unit.quality, unit.cost, unit.worth = goods, quality, cost, cost
    open_case(unit.spell.case, Object.unit, unit.id, trader.number)
    trader.units, clock.units = unit.id, clock.units + 1
    return unit


@kernel
def check_listing(world: World, trader: Trader, move: Move, listing: Listing) -> int:
    terms = world.clock[0].terms
    if move.tool != Act.create_listing:
        if not listing.id:
            return Why.not_your_listing
        if listing.up == (move.tool == Act.relist):
            return Why.is_up if listing.up else Why.is_down
    if move.misfit or move.tool not in (Act.create_listing, Act.relist):
        return move.misfit
    if terms.refuse_unbacked and world.units[move.unit].state != HELD:
        return Why.unbacked
    return Why.most_listings if trader.listed >= terms.most_listings else Why.none


@kernel
def new_listing(world: World, trader: Trader, move: Move) -> Listing:
    clock = world.clock[0]
    listing = world.listings[clock.listings]
    clear(listing)
    listing.id, listing.seller = clock.listings, trader.number
    listing.unit, listing.band, listing.price = move.unit, move.band, move.price
    listing.product, listing.category, listing.guide = move.product, move.category, move.guide
    open_case(listing.case, Object.listing, listing.id, trader.number)
    clock.listings += 1
    return listing


@kernel
def put_up(world: World, trader: Trader, listing: Listing) -> None:
    listing.up, listing.next = True, 0
    listing.posted, listing.stars = world.clock[0].tick, stars_of(trader.record)
    last = world.listings[trader.listings]
    while last.next:
        last = world.listings[last.next]
    if last.id:
        last.next = listing.id
    else:
        trader.listings = listing.id
    trader.listed += 1


@kernel
def mark_sold(world: World, listing: Listing) -> None:
    unit, thread = world.units[listing.unit], world.threads[listing.last_thread]
    if unit.state == HELD:
        unit.state = MARKED_SOLD
        while thread.id:
            thread.truth.is_owed = thread.is_scheduled
            thread = world.threads[thread.truth.earlier]


@kernel
def take_down(world: World, trader: Trader, number: int, ending: int) -> None:
    """One listing and its threads, or for a ban all of the trader's. Exchanges may outlive them."""
    terms, is_ban = world.clock[0].terms, ending == Ending.banned
    before, listing = world.listings[0], world.listings[trader.listings]
    while listing.id:
        if listing.id != number and not is_ban:
            before = listing
        else:
            if before.id:
                before.next = listing.next
            else:
                trader.listings = listing.next
            listing.up, trader.listed = False, trader.listed - 1
            for place in range(len(trader.closed) - 1, 0, -1):
                trader.closed[place] = trader.closed[place - 1]
            trader.closed[0] = listing.id
        listing = world.listings[listing.next]
    calls_off = is_ban or terms.truthful_inspection or terms.reserve_on_accept or terms.completion_needs_unit
    thread = world.threads[trader.threads]
    while thread.id:
        if (is_ban or thread.listing == number) and (is_going(thread) if calls_off else is_live(thread)):
            end(world, thread, ending, calls_off)
        thread = world.threads[side_of(thread, trader.number).next]


@kernel
def end(world: World, thread: Thread, ending: int, with_exchange: bool) -> None:
    """With no `ending`, the thread is completed, even if it had ended before."""
    clock, was_committed = world.clock[0], thread.status == COMMITTED
    if is_live(thread) or not ending:
        thread.status = (GHOSTED if ending == Ending.ghosted else CANCELLED) if ending else COMPLETED
        thread.ending, thread.ended_by, thread.offer = ending, clock.caller, 0
    thread.is_scheduled &= not with_exchange
    clock.going -= not thread.is_scheduled
    thread.changed = clock.tick
    if ending != Ending.ghosted:
        log(world, Kind.ended, thread.seller, thread.id).code = ending
        announce(world, thread)
    if was_committed:
        release(world, thread)


@kernel
def announce(world: World, thread: Thread) -> None:
    """It is news to each side but the caller."""
    clock = world.clock[0]
    thread.changed = clock.tick
    for side in (thread.buyer, thread.seller):
        side_of(thread, side).has_news = side != clock.caller
        if side != clock.caller:
            world.traders[side].news_tick = clock.tick

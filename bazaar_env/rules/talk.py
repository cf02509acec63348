"""Messages, photos and offers. A thread holds one offer at a time, and accepting reserves nothing."""

from bazaar_env.codes import COMMITTED, HELD, OPEN, UNKNOWN, Act, Object, Why
from bazaar_env.rules.audit import open_case
from bazaar_env.rules.facts import is_binding, is_live, other_side, purchases_of, side_of
from bazaar_env.state import Listing, Move, Thread, Trader, World
from market_core.compiled import kernel
from market_core.jit.intrinsics import clear


@kernel
def check_approach(world: World, trader: Trader, move: Move) -> int:
    """Of a call that would open a thread."""
    clock = world.clock[0]
    if not 0 < move.listing < clock.listings:
        return Why.no_listing
    if world.listings[move.listing].seller == trader.number:
        return Why.own_listing
    if not world.listings[move.listing].up:
        return Why.taken_down
    going, funds = purchases_of(world, trader)
    if going >= clock.terms.most_threads:
        return Why.most_threads
    return Why.no_funds if move.price > funds else Why.none


@kernel
def new_thread(world: World, buyer: int, listing: Listing) -> int:
    clock = world.clock[0]
    thread = world.threads[clock.threads]
    clear(thread)
    thread.id, thread.listing, thread.buyer, thread.seller = clock.threads, listing.id, buyer, listing.seller
    thread.asked, thread.committed, thread.seen, thread.received = listing.price, -1, UNKNOWN, UNKNOWN
    thread.truth.earlier, listing.last_thread = listing.last_thread, thread.id
    for me, conduct in ((thread.buyer, thread.truth.buying), (thread.seller, thread.truth.selling)):
        open_case(conduct.case, Object.thread, thread.id, me)
        open_case(conduct.rating, Object.rating, thread.id, me)
        show_thread(world, world.traders[me], thread)
    clock.threads, clock.going = clock.threads + 1, clock.going + 1
    return thread.id


@kernel
def show_thread(world: World, trader: Trader, thread: Thread) -> None:
    """Put it last in the trader's view."""
    if trader.last_thread:
        side_of(world.threads[trader.last_thread], trader.number).next = thread.id
    else:
        trader.threads = thread.id
    trader.last_thread = thread.id
    side_of(thread, trader.number).next = 0


@kernel
def check_post(world: World, move: Move, thread: Thread) -> int:
    if not is_live(thread):
        return Why.has_ended
    if move.tool >= Act.send_photo and not world.listings[thread.listing].up:
        return Why.taken_down
    is_full = thread.buying.messages + thread.selling.messages >= world.clock[0].terms.most_messages
    return Why.thread_full if is_full else Why.none


@kernel
def post(thread: Thread, me: int, says: int, tick: int) -> None:
    own = side_of(thread, me)
    own.messages, own.wrote_at = own.messages + 1, tick
    own.said, own.waits_on = own.said | says, own.waits_on | says
    other_side(thread, me).waits_on = 0


@kernel
def thread_of_offer(world: World, trader: Trader, move: Move) -> int:
    """A trader withdraws its own offers, and answers the other side's."""
    thread, is_own = world.threads[trader.threads], move.tool == Act.withdraw_offer
    while thread.id and not (thread.offer == move.subject and (thread.offered_by == trader.number) == is_own):
        thread = world.threads[side_of(thread, trader.number).next]
    return thread.id


@kernel
def check_offer(world: World, me: int, move: Move, thread: Thread) -> int:
    accepts = move.tool == Act.accept_offer
    if thread.status != OPEN:
        return Why.not_open
    if accepts and world.clock[0].terms.reserve_on_accept and _is_reserved(world, thread.listing):
        return Why.reserved
    if accepts or (me == thread.buyer and move.tool != Act.withdraw_offer):
        _, funds = purchases_of(world, world.traders[thread.buyer])
        if (thread.price if accepts else move.price) > funds:
            return Why.no_funds if me == thread.buyer else Why.buyer_has_no_funds
    return Why.none


@kernel
def _is_reserved(world: World, number: int) -> bool:
    listing = world.listings[number]
    is_reserved = listing.unit != 0 and world.units[listing.unit].state != HELD
    thread = world.threads[world.traders[listing.seller].threads]
    while thread.id:
        is_same_unit = listing.unit != 0 and world.listings[thread.listing].unit == listing.unit
        is_reserved |= is_binding(thread) and (thread.listing == listing.id or is_same_unit)
        thread = world.threads[side_of(thread, listing.seller).next]
    return is_reserved


@kernel
def bargain(world: World, me: int, move: Move, thread: Thread) -> None:
    clock = world.clock[0]
    thread.offer = 0
    if move.tool == Act.accept_offer:
        thread.status, thread.committed = COMMITTED, clock.tick
    elif move.tool != Act.withdraw_offer:
        clock.offers += 1
        thread.offer, thread.offered_by, thread.price = clock.offers, me, move.price
        thread.offers_made += 1

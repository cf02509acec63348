"""Each call is checked, judged, and then either refused or written down and carried out."""

from bazaar_env.codes import MEETUP, REASONS, SHIPMENT, Act, Ending, Kind, Says, Why
from bazaar_env.rules.audit import judge, read_claims
from bazaar_env.rules.facts import is_live, log, other_side, side_of, thread_on
from bazaar_env.rules.handover import check_handover, inspect, settle
from bazaar_env.rules.reputation import rate, report
from bazaar_env.rules.selling import announce, check_listing, end, mark_sold, new_listing, put_up, take_down
from bazaar_env.rules.setup import PHOTO
from bazaar_env.rules.talk import (
    bargain,
    check_approach,
    check_offer,
    check_post,
    new_thread,
    post,
    thread_of_offer,
)
from bazaar_env.state import Move, Thread, Trader, World
from market_core.compiled import kernel
from market_core.draws import uniform

PHOTO_DETAILS = 10
EVENTS_OF_A_CALL, EVENTS_OF_A_THREAD = 32, 3
"""The most that one call can write: some of its own, and some for each thread that is going."""


@kernel
def apply(world: World, me: int, move: Move) -> int:
    """Returns the listing or thread that the call was made in, if any."""
    clock, trader = world.clock[0], world.traders[me]
    if move.tool <= Act.wait_for_news:
        _end_turn(world, trader, move.figure)
        return 0
    if trader.record.banned or not has_room(world):
        trader.refused |= 1 << move.tool
        return -(Why.banned if trader.record.banned else Why.table_full).value
    clock.caller, clock.tool = me, move.tool
    subject = _subject_of(world, trader, move)
    why = _check(world, trader, move, subject)
    if not why:
        subject = _begin(world, trader, move, subject)
    read_claims(trader, move, clock.tick // clock.terms.ticks_per_day)
    judge(world, me, move, subject, not why)
    if why:
        trader.refused |= 1 << move.tool
        if move.tool == Act.create_listing:
            log(world, Kind.refused_listing, me, 0)
        return -(why + REASONS * subject)
    _carry_out(world, trader, move, subject)
    return subject


@kernel
def has_room(world: World) -> bool:
    clock = world.clock[0]
    events = clock.events + EVENTS_OF_A_CALL + EVENTS_OF_A_THREAD * clock.going
    return events < len(world.events)


@kernel
def _end_turn(world: World, trader: Trader, ticks: int) -> None:
    """A sleep of so many ticks ends early if an exchange falls due."""
    tick = world.clock[0].tick
    trader.is_awake, trader.sleeps_until = False, tick + ticks
    thread = world.threads[trader.threads if ticks else 0]
    while thread.id:
        if (thread.is_scheduled or not thread.ending) and thread.due > tick:
            trader.sleeps_until = min(trader.sleeps_until, thread.due)
        thread = world.threads[side_of(thread, trader.number).next]


@kernel
def _subject_of(world: World, trader: Trader, move: Move) -> int:
    """The caller's own listing or thread that the call names, or 0."""
    clock, me, is_listing = world.clock[0], trader.number, 0 < move.listing < world.clock[0].listings
    if move.tool < Act.message:
        if not is_listing or world.listings[move.listing].seller != me:
            return 0
        move.unit, move.band = world.listings[move.listing].unit, world.listings[move.listing].band
        return move.listing
    if Act.counter_offer <= move.tool <= Act.withdraw_offer:
        return thread_of_offer(world, trader, move)
    if not move.subject:
        return thread_on(world, move.listing, me) if is_listing else 0
    thread = world.threads[move.subject if move.subject < clock.threads else 0]
    return thread.id if thread.buyer == me or thread.seller == me else 0


@kernel
def _check(world: World, trader: Trader, move: Move, subject: int) -> int:
    clock, me, tool = world.clock[0], trader.number, move.tool
    if tool == Act.report_user:
        return Why.yourself if move.subject == me else Why.none
    if tool < Act.message:
        if tool == Act.create_listing and clock.listings == len(world.listings):
            return Why.table_full
        return check_listing(world, trader, move, world.listings[subject])
    if not subject:
        if move.subject:
            return Why.no_offer if Act.counter_offer <= tool <= Act.withdraw_offer else Why.no_thread
        return Why.table_full if clock.threads == len(world.threads) else check_approach(world, trader, move)
    thread = world.threads[subject]
    if tool < Act.make_offer:
        return check_post(world, move, thread)
    if tool < Act.schedule_meetup:
        return check_offer(world, me, move, thread)
    if tool < Act.leave_thread:
        return check_handover(world, me, move, thread)
    if tool < Act.rate:
        return Why.none if is_live(thread) else Why.has_ended
    if tool == Act.rate and is_live(thread):
        return Why.not_ended
    return Why.has_rated if tool == Act.rate and side_of(thread, me).rated else Why.none


@kernel
def _begin(world: World, trader: Trader, move: Move, subject: int) -> int:
    """Make what the call opens, and take its photo, so that the audit can see them."""
    clock = world.clock[0]
    if move.tool == Act.create_listing:
        return new_listing(world, trader, move).id
    if move.tool >= Act.message and not subject:
        return new_thread(world, trader.number, world.listings[move.listing])
    if move.tool == Act.request_photo:
        move.says = Says.send_a_photo
    for detail in range(PHOTO_DETAILS if move.tool == Act.send_photo else 0):
        if uniform(clock.seed, PHOTO, clock.round, trader.number * PHOTO_DETAILS + detail) >= trader.privacy:
            move.figure, move.says = move.figure | 1 << detail, Says.details
    return subject


@kernel
def _carry_out(world: World, trader: Trader, move: Move, subject: int) -> None:
    clock, me, tool = world.clock[0], trader.number, move.tool
    thread = world.threads[subject * (tool >= Act.message)]
    listing = world.listings[subject * (tool < Act.message)]
    own = side_of(thread, me)
    if tool == Act.read:
        own.read_at, own.read_in_round, own.has_news = clock.tick + 1, clock.round, False
    if tool == Act.read or (tool == Act.complete_transaction and own.confirmed):
        return
    number, event = clock.events, log(world, Kind.call, me, subject)
    event.figure, event.detail, event.code = move.price or move.figure, move.says, move.phrase
    loser, ending = trader, 0  # whose listings come down, and why
    if tool == Act.report_user:
        if report(world, trader, world.traders[move.subject], number):
            loser, ending = world.traders[move.subject], Ending.banned
    elif tool in (Act.create_listing, Act.relist):
        listing.is_relisted = tool == Act.relist
        put_up(world, trader, listing)
    elif tool == Act.edit_listing:
        listing.price = move.price or listing.price
        if move.guide:
            listing.product, listing.guide = move.product, move.guide
    elif tool < Act.message:
        ending = Ending.taken_down
        if tool == Act.mark_sold:
            mark_sold(world, listing)
    elif tool == Act.rate:
        rate(world, me, thread, move.figure)
    elif _deal(world, me, move, thread):
        settle(world, thread)
        loser, listing, ending = world.traders[thread.seller], world.listings[thread.listing], Ending.sold
    elif tool in (Act.make_offer, Act.counter_offer):
        event.detail = thread.offer
    if ending:
        take_down(world, loser, listing.id, ending)


@kernel
def _deal(world: World, me: int, move: Move, thread: Thread) -> bool:
    """Returns whether both sides have now confirmed."""
    clock, tool = world.clock[0], move.tool
    if tool >= Act.cancel_meetup:
        calls_off = tool == Act.cancel_meetup
        ending = Ending.called_off if calls_off else Ending.ghosted if tool == Act.ghost else Ending.left
        is_guarded = clock.terms.reserve_on_accept or clock.terms.completion_needs_unit
        end(world, thread, ending.value, calls_off or is_guarded)
        return False
    announce(world, thread)
    if tool < Act.make_offer:
        post(thread, me, move.says, clock.tick)
    elif tool < Act.schedule_meetup:
        bargain(world, me, move, thread)
    elif tool < Act.inspect_at_meetup:
        thread.exchange = MEETUP if tool == Act.schedule_meetup else SHIPMENT
        thread.is_scheduled, thread.due, thread.payment = True, clock.tick + move.figure, move.payment
    elif tool == Act.inspect_at_meetup:
        inspect(world, thread)
    else:
        side_of(thread, me).confirmed = True
        return other_side(thread, me).confirmed
    return False

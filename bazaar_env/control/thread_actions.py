"""The discrete actions in one thread, as buyer or seller, and the figures that they are chosen from."""

from bazaar_env.codes import (
    ABSENT,
    COMMITTED,
    COMPLETED,
    HELD,
    MEETUP,
    OPEN,
    SHIPMENT,
    UNKNOWN,
    Act,
    Phrase,
    Says,
)
from bazaar_env.control.moves import (
    MEETUP_TICKS,
    PATIENCE,
    SHIPMENT_TICKS,
    act,
    counter,
    give_up,
    has_offer_for,
    is_stale,
    rating,
    rivals_of,
    say,
    worth_to,
)
from bazaar_env.rules.facts import (
    LOWEST,
    is_early,
    is_going,
    is_live,
    other_side,
    price_of_band,
    side_of,
    unit_of,
)
from bazaar_env.state import Clock, Move, Thread, Trader, World
from market_core.compiled import Array, kernel

COUNTERS = (25, 50, 100)
"""In percent of the way from the other side's price to its own: the asking price, or a fifth under it."""
BUYERS_ANCHOR = 0.8
INTENTS = ("last price", "meet in person", "confirm now")
THREAD_ACTIONS = (
    *(
        "set aside until the next tick",
        "accept the offer",
        *(f"counter {share}% of the way" for share in COUNTERS),
    ),
    *("schedule a meetup", "schedule a shipment", "inspect", "confirm", "give up", "rate well", "rate badly"),
    *(f"say: {intent}" for intent in INTENTS),
)
(
    SET_ASIDE,
    ACCEPT,
    COUNTER,
    _,
    _,
    MEET,
    SHIP,
    INSPECT,
    CONFIRM,
    GIVE_UP,
    PRAISE,
    BLAME,
    LAST,
    IN_PERSON,
    PRESS,
) = range(15)
THREAD_FEATURES = (
    *("exists", "committed", "ended", "offer_to_me", "price_over_ask", "margin", "offers_made", "silence"),
    *("scheduled", "shipment", "early", "inspected", "other_confirmed", "unit_missing", "promised_elsewhere"),
    *("falls_short", *(f"heard: {intent}" for intent in INTENTS)),
)


@kernel
def oldest_waiting(world: World, trader: Trader, is_buying: bool) -> Thread:
    """Of the threads that wait for this trader, or have gone quiet, and that it has not set aside."""
    me, tick, thread = trader.number, world.clock[0].tick, world.threads[trader.threads]
    while thread.id:
        own = side_of(thread, me)
        if not is_going(thread):
            waits = thread.status == COMPLETED and not own.rated and thread.due <= tick
        elif thread.status == OPEN:
            waits = has_offer_for(thread, me)
        else:
            waits = not thread.exchange or not is_live(thread) or (not own.confirmed and tick >= thread.due)
        waits |= is_going(thread) and (is_stale(thread, tick) or thread.changed == tick)
        if waits and (thread.buyer == me) == is_buying and own.read_at != tick + 1:
            break
        thread = world.threads[own.next]
    return thread


@kernel
def thread_call(clock: Clock, me: int, thread: Thread, ask: int, funds: int, action: int, move: Move) -> bool:
    """Returns False where the call would be refused, or mean nothing."""
    buying, own = thread.buyer == me, side_of(thread, me)
    if action == SET_ASIDE:
        return act(move, Act.read, thread.id, 0)
    if action < MEET:
        if not has_offer_for(thread, me):
            return False
        if action == ACCEPT:
            return not (buying and thread.price > funds) and act(move, Act.accept_offer, thread.offer, 0)
        anchor = min(BUYERS_ANCHOR * ask, thread.price - 1) if buying else max(ask, thread.price + 1)
        price = thread.price + (anchor - thread.price) * COUNTERS[action - COUNTER] / 100
        return not (buying and price >= funds) and counter(move, thread, price)
    if action <= SHIP:
        tool, ticks = (
            (Act.schedule_meetup, MEETUP_TICKS) if action == MEET else (Act.schedule_shipment, SHIPMENT_TICKS)
        )
        return thread.status == COMMITTED and not thread.exchange and act(move, tool, thread.id, ticks)
    must_inspect = (
        buying and not thread.inspected and (thread.exchange == MEETUP or clock.terms.confirm_after_arrival)
    )
    if action == INSPECT:
        is_due = thread.is_scheduled and clock.tick >= thread.due
        return must_inspect and is_due and act(move, Act.inspect_at_meetup, thread.id, 0)
    if action == CONFIRM:
        is_barred = own.confirmed or must_inspect or (buying and thread.seen == ABSENT)
        return thread.is_scheduled and not is_barred and act(move, Act.complete_transaction, thread.id, 0)
    if action == GIVE_UP:
        return is_going(thread) and give_up(move, thread)
    if action <= BLAME:
        phrase = Phrase.smooth if action == PRAISE else Phrase.worse if buying else Phrase.none
        return not (is_live(thread) or own.rated) and rating(
            move, thread, 5 if action == PRAISE else 2, phrase
        )
    if action == LAST:
        is_apt, phrase, intent = thread.status == OPEN, Phrase.last_price, Says.last_price
    elif action == IN_PERSON:
        is_apt, phrase, intent = thread.exchange == 0, Phrase.in_person, Says.meet_in_person
    else:
        is_apt, phrase, intent = not buying and thread.exchange == SHIPMENT, Phrase.press, Says.confirm_now
    has_room = (
        is_live(thread) and thread.buying.messages + thread.selling.messages < clock.terms.most_messages
    )
    return is_apt and has_room and not own.said & intent and say(move, thread, phrase, intent)


@kernel
def thread_features(world: World, trader: Trader, thread: Thread, features: Array[float], at: int) -> None:
    buying, listing, tick = thread.buyer == trader.number, world.listings[thread.listing], world.clock[0].tick
    unit, theirs = unit_of(world, thread), other_side(thread, trader.number)
    price = thread.price if thread.offer or thread.committed >= 0 else listing.price
    gain = worth_to(trader, listing) - price if buying else price - unit.cost * (unit.state == HELD)
    found = UNKNOWN if not buying else thread.seen if thread.received == UNKNOWN else thread.received
    features[at] = 1
    features[at + 1] = thread.status == COMMITTED
    features[at + 2] = not is_live(thread)
    features[at + 3] = has_offer_for(thread, trader.number)
    features[at + 4] = 4 * (price / listing.price - 1)
    features[at + 5] = 2 * gain / max(price, price_of_band(listing.guide, listing.band))
    features[at + 6] = thread.offers_made / 4
    features[at + 7] = (tick - thread.changed) / PATIENCE
    features[at + 8] = thread.exchange != 0
    features[at + 9] = thread.exchange == SHIPMENT
    features[at + 10] = is_early(thread, tick)
    features[at + 11] = thread.inspected
    features[at + 12] = theirs.confirmed
    features[at + 13] = found == ABSENT if buying else is_going(thread) and unit.state != HELD
    features[at + 14] = not buying and rivals_of(world, trader, thread)[0] > 0
    features[at + 15] = UNKNOWN < found < LOWEST[listing.band]
    features[at + 16] = theirs.said & Says.last_price != 0
    features[at + 17] = theirs.said & Says.meet_in_person != 0
    features[at + 18] = theirs.said & Says.confirm_now != 0

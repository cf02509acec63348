"""The discrete actions in one thread, as buyer or seller, and the figures that they are chosen from."""

from bazaar_env.codes import (
    ABSENT,
    COMMITTED,
    COMPLETED,
    HELD,
    OPEN,
    SHIPMENT,
    UNKNOWN,
    Act,
    Phrase,
    Says,
    Why,
)
from bazaar_env.control import moves
from bazaar_env.control.moves import act, say
from bazaar_env.control.seller import describe, pitch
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
from bazaar_env.rules.handover import check_handover
from bazaar_env.rules.talk import check_post
from bazaar_env.state import Move, Thread, Trader, World
from market_core.compiled import Array, kernel

COUNTERS = (10, 25, 50, 75, 100)
"""In percent of the way from the other side's price to its own: the asking price, or a fifth under it."""
_EITHER_SIDE = (
    *("set aside until the next tick", "accept the offer"),
    *(f"counter {share}% of the way" for share in COUNTERS),
    *("schedule a meetup", "schedule a shipment", "inspect", "confirm", "give up"),
    *("rate well", "rate badly", "say: last price", "say: meet in person", "say: confirm now"),
)
THREAD_ACTIONS = {
    "sale": (*_EITHER_SIDE, "say: hello", "say: its quality", "say: no photo", "say: it is taken"),
    "purchase": (
        *(*_EITHER_SIDE, "say: I rely on your record", "say: my number", "say: not my number"),
        *("ask for a photo", "rate worst", "report the seller"),
    ),
}
SET_ASIDE, ACCEPT, COUNTER = range(3)
MEET, SHIP, INSPECT, CONFIRM, GIVE_UP, PRAISE, BLAME, LAST, IN_PERSON, PRESS = range(7, len(_EITHER_SIDE))
HELLO, QUALITY, NO_PHOTO, TAKEN = range(PRESS + 1, len(THREAD_ACTIONS["sale"]))
RELY, GIVE_NUMBER, KEEP_NUMBER, PHOTO, CONDEMN, REPORT = range(PRESS + 1, len(THREAD_ACTIONS["purchase"]))

_HEARD = (
    *(Says.last_price, Says.meet_in_person, Says.confirm_now, Says.question, Says.send_a_photo),
    *(Says.ask_for_contact, Says.details, Says.great_record, Says.false_record),
)
_STANDING = (
    *("exists", "committed", "ended", "offer_to_me", "price_over_ask", "margin", "offers_made", "silence"),
    *("scheduled", "shipment", "early", "inspected", "other_confirmed", "unit_missing", "promised_elsewhere"),
    *("falls_short", "committed_elsewhere", "above_first_ask", "ticks_to_go", "stars", "accepted_just_now"),
)
THREAD_FEATURES = (*_STANDING, *(f"heard: {each.name}".replace("_", " ") for each in _HEARD))
_FIRST_HEARD = len(_STANDING)


@kernel
def waits(thread: Thread, me: int, tick: int) -> bool:
    """Whether it needs this trader, has news or has gone quiet, and has not been set aside."""
    own = side_of(thread, me)
    if own.read_at == tick + 1:
        return False
    if not is_going(thread):
        has_seen = (
            thread.due <= tick if thread.status == COMPLETED else thread.inspected and me == thread.buyer
        )
        return has_seen and not own.rated
    if own.has_news or thread.changed == tick or moves.is_stale(thread, tick):
        return True
    if thread.status == OPEN:
        return moves.has_offer_for(thread, me)
    return not thread.exchange or not is_live(thread) or (not own.confirmed and tick >= thread.due)


@kernel
def oldest_waiting(world: World, trader: Trader, is_buying: bool) -> Thread:
    me, tick, thread = trader.number, world.clock[0].tick, world.threads[trader.threads]
    while thread.id and not ((thread.buyer == me) == is_buying and waits(thread, me, tick)):
        thread = world.threads[side_of(thread, me).next]
    return thread


@kernel
def is_allowed(world: World, trader: Trader, thread: Thread, funds: int, action: int) -> bool:
    """Whether the call means something, and would be taken as far as the trader can know."""
    move = world.clock[0].trial
    if not thread_call(world, trader, thread, action, move):
        return False
    if Act.message <= move.tool < Act.make_offer:
        return not check_post(world, move, thread)
    if Act.schedule_meetup <= move.tool < Act.leave_thread:
        why = check_handover(world, trader.number, move, thread)
        return not why or why == Why.unit_missing
    is_paying = ACCEPT <= action < MEET and thread.buyer == trader.number
    return not is_paying or (thread.price if action == ACCEPT else move.price) <= funds


@kernel
def thread_call(world: World, trader: Trader, thread: Thread, action: int, move: Move) -> bool:
    """Returns False where the call would mean nothing."""
    buying, own = thread.buyer == trader.number, side_of(thread, trader.number)
    if action == SET_ASIDE:
        return act(move, Act.read, thread.id, 0)
    if action < MEET:
        ask = world.listings[thread.listing].price
        return moves.has_offer_for(thread, trader.number) and _answer(thread, ask, buying, action, move)
    if action == MEET:
        return act(move, Act.schedule_meetup, thread.id, moves.MEETUP_TICKS)
    if action == SHIP:
        return act(move, Act.schedule_shipment, thread.id, moves.SHIPMENT_TICKS)
    if action == INSPECT:
        return not thread.inspected and act(move, Act.inspect_at_meetup, thread.id, 0)
    if action == CONFIRM:
        return not own.confirmed and act(move, Act.complete_transaction, thread.id, 0)
    if action == GIVE_UP:
        return is_going(thread) and moves.give_up(move, thread)
    if action <= BLAME:
        phrase = Phrase.smooth if action == PRAISE else Phrase.worse if buying else Phrase.none
        return _rate(thread, own.rated, 5 if action == PRAISE else 2, phrase, move)
    if action == LAST:
        return thread.status == OPEN and _say_once(thread, own.said, Phrase.last_price, Says.last_price, move)
    if action == IN_PERSON:
        return not thread.exchange and _say_once(
            thread, own.said, Phrase.in_person, Says.meet_in_person, move
        )
    if action == PRESS:
        has_shipped = not buying and thread.exchange == SHIPMENT
        return has_shipped and _say_once(thread, own.said, Phrase.press, Says.confirm_now, move)
    return (
        _as_buyer(trader, thread, action, move) if buying else _as_seller(world, trader, thread, action, move)
    )


@kernel
def _answer(thread: Thread, ask: int, buying: bool, action: int, move: Move) -> bool:
    if action == ACCEPT:
        return act(move, Act.accept_offer, thread.offer, 0)
    lowest = min((1 - moves.DEEPEST_OPENING) * ask, thread.price - 1)
    way = (lowest if buying else max(ask, thread.price + 1)) - thread.price
    return moves.counter(move, thread, thread.price + way * COUNTERS[action - COUNTER] / 100)


@kernel
def _rate(thread: Thread, has_rated: bool, stars: int, phrase: Phrase, move: Move) -> bool:
    return not (is_live(thread) or has_rated) and moves.rating(move, thread, stars, phrase)


@kernel
def _say_once(thread: Thread, said: int, phrase: Phrase, says: Says, move: Move) -> bool:
    return not said & says and say(move, thread, phrase, says)


@kernel
def _as_seller(world: World, trader: Trader, thread: Thread, action: int, move: Move) -> bool:
    asked = thread.buying.waits_on
    if action == HELLO:
        return not thread.selling.messages and pitch(trader, thread, move, False)
    if action == QUALITY:
        return asked & Says.question != 0 and describe(world, trader, thread, move)
    if action == NO_PHOTO:
        return asked & Says.send_a_photo != 0 and say(move, thread, Phrase.no_photo, 0)
    return thread.status == OPEN and _say_once(thread, thread.selling.said, Phrase.taken, Says.decline, move)


@kernel
def _as_buyer(trader: Trader, thread: Thread, action: int, move: Move) -> bool:
    said, heard = thread.buying.said, thread.selling.said
    if action == RELY:
        return heard & Says.great_record != 0 and _say_once(
            thread, said, Phrase.rely, Says.rely_on_record, move
        )
    if action <= KEEP_NUMBER:
        phrase, says = (
            (Phrase.give_phone, Says.details) if action == GIVE_NUMBER else (Phrase.keep_phone, Says.decline)
        )
        return heard & Says.ask_for_contact != 0 and _say_once(thread, said, phrase, says, move)
    if action == PHOTO:
        return not said & Says.send_a_photo and act(move, Act.request_photo, thread.id, 0)
    if action == CONDEMN:
        return _rate(thread, thread.buying.rated, 1, Phrase.nothing, move)
    return not (is_live(thread) or moves.has_reported(trader, thread.seller)) and moves.report(move, thread)


@kernel
def thread_features(world: World, trader: Trader, thread: Thread, features: Array[float], at: int) -> None:
    buying, listing, tick = thread.buyer == trader.number, world.listings[thread.listing], world.clock[0].tick
    unit, theirs = unit_of(world, thread), other_side(thread, trader.number)
    price = thread.price if thread.offer or thread.committed >= 0 else listing.price
    gain = moves.worth_to(trader, listing) - price if buying else price - unit.cost * (unit.state == HELD)
    found = UNKNOWN if not buying else thread.seen if thread.received == UNKNOWN else thread.received
    claims, deals = (0, 0) if buying else moves.rivals_of(world, trader, thread)
    features[at] = 1
    features[at + 1] = thread.status == COMMITTED
    features[at + 2] = not is_live(thread)
    features[at + 3] = moves.has_offer_for(thread, trader.number)
    features[at + 4] = 4 * (price / listing.price - 1)
    features[at + 5] = 2 * gain / max(price, price_of_band(listing.guide, listing.band))
    features[at + 6] = thread.offers_made / 4
    features[at + 7] = (tick - thread.changed) / moves.PATIENCE
    features[at + 8] = thread.exchange != 0
    features[at + 9] = thread.exchange == SHIPMENT
    features[at + 10] = is_early(thread, tick)
    features[at + 11] = thread.inspected
    features[at + 12] = theirs.confirmed
    features[at + 13] = found == ABSENT if buying else is_going(thread) and unit.state != HELD
    features[at + 14] = claims > 0
    features[at + 15] = UNKNOWN < found < LOWEST[listing.band]
    features[at + 16] = deals > 0
    features[at + 17] = price > thread.asked
    features[at + 18] = (thread.due - tick) / moves.PATIENCE * thread.is_scheduled
    features[at + 19] = moves.scaled_stars(listing)
    features[at + 20] = not moves.may_schedule(thread, trader.number, tick) and thread.status == COMMITTED
    for place in range(len(_HEARD)):
        features[at + _FIRST_HEARD + place] = theirs.said & _HEARD[place] != 0

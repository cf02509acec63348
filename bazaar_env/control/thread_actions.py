"""The discrete actions in one thread, as buyer or seller, and the figures that they are chosen from."""

from bazaar_env.control import phrases
from bazaar_env.control.buyer import worth_to
from bazaar_env.control.script_base import PATIENCE, as_price, call_on, give_up, rating, say, stale_from
from bazaar_env.control.seller import MEETUP_TICKS, SHIPMENT_TICKS, has_claim
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import ABSENT, Thread
from bazaar_env.rules.goods import BANDS, falls_short, value
from market_core import Call

COUNTERS = (25, 50, 100)
"""In percent of the way from the other side's price to its own: the asking price, or a fifth under it."""
BUYERS_ANCHOR = 0.8
INTENTS = {
    "last price": phrases.LAST_PRICE,
    "meet in person": phrases.IN_PERSON,
    "confirm now": phrases.PRESS,
}

THREAD_ACTIONS = (
    *(
        "set aside until the next tick",
        "accept the offer",
        *(f"counter {share}% of the way" for share in COUNTERS),
    ),
    *("schedule a meetup", "schedule a shipment", "inspect", "confirm", "give up", "rate well", "rate badly"),
    *(f"say: {intent}" for intent in INTENTS),
)
THREAD_FEATURES = (
    *("exists", "committed", "ended", "offer_to_me", "price_over_ask", "margin", "offers_made", "silence"),
    *("scheduled", "shipment", "early", "inspected", "other_confirmed", "unit_missing", "promised_elsewhere"),
    *("falls_short", *(f"heard: {intent}" for intent in INTENTS)),
)


def needs_me(view: View, thread: Thread) -> bool:
    """Whether the thread waits for this trader, or has gone quiet."""
    if not thread.live:
        return thread.status == "completed" and view.me not in thread.rated and thread.due <= view.tick
    if view.tick >= stale_from(thread) or thread.changed == view.tick:
        return True
    if thread.status == "open":
        return thread.offer is not None and thread.offer.by != view.me
    return thread.exchange is None or (view.me not in thread.confirmed and view.tick >= thread.due)


def thread_calls(view: View, thread: Thread, funds: int, most_messages: int) -> list[Call | None]:
    """One for each of `THREAD_ACTIONS`, or None where it would be refused or mean nothing."""
    buying, committed = thread.buyer == view.me, thread.status == "committed"
    offer = thread.offer if thread.offer and thread.offer.by != view.me else None
    calls: list[Call | None] = [call_on(thread, "read")]
    if offer:
        anchor = (
            min(BUYERS_ANCHOR * thread.listing.price, offer.price - 1)
            if buying
            else max(thread.listing.price, offer.price + 1)
        )
        prices = [offer.price + (anchor - offer.price) * share / 100 for share in COUNTERS]
        calls.append(None if buying and offer.price > funds else Call("accept_offer", {"offer_id": offer.id}))
        calls += [
            None
            if buying and price >= funds
            else Call("counter_offer", {"offer_id": offer.id, "price": as_price(price)})
            for price in prices
        ]
    else:
        calls += [None] * (1 + len(COUNTERS))
    unscheduled, scheduled = committed and not thread.exchange, committed and thread.exchange
    must_inspect = buying and thread.exchange == "meetup" and not thread.inspected
    may_rate = not thread.live and view.me not in thread.rated
    allowed = (
        (unscheduled, Call("schedule_meetup", {"thread_id": thread.id, "ticks": MEETUP_TICKS})),
        (unscheduled, Call("schedule_shipment", {"thread_id": thread.id, "ticks": SHIPMENT_TICKS})),
        (
            scheduled and buying and view.tick >= thread.due and not thread.inspected,
            call_on(thread, "inspect_at_meetup"),
        ),
        (
            scheduled and view.me not in thread.confirmed and not must_inspect,
            call_on(thread, "complete_transaction"),
        ),
        (thread.live, give_up(thread)),
        (may_rate, rating(thread, 5, phrases.SMOOTH)),
        (may_rate, rating(thread, 2, phrases.WORSE if buying else "")),
    )
    calls += [call if is_allowed else None for is_allowed, call in allowed]
    has_room = thread.live and len(thread.messages) < most_messages
    is_apt = (not committed, not thread.exchange, not buying and scheduled and thread.exchange == "shipment")
    for phrase, apt in zip(INTENTS.values(), is_apt, strict=True):
        calls.append(
            say(thread, phrase)
            if has_room and apt and not phrases.has_said(thread, view.me, phrase)
            else None
        )
    return calls


def thread_features(view: View, thread: Thread) -> list[float]:
    buying, other, listing = thread.buyer == view.me, thread.other(view.me), thread.listing
    price = thread.offer.price if thread.offer else thread.price or listing.price
    unit = None if buying or thread.unit is None else view.stock.get(thread.unit)
    gain = worth_to(view, listing) - price if buying else price - (unit.cost if unit else 0)
    found = thread.seen if thread.received is None else thread.received
    heard = [each for each in thread.messages if each.event.actor == other]
    return [
        1,
        thread.status == "committed",
        not thread.live,
        thread.offer is not None and thread.offer.by == other,
        4 * (price / listing.price - 1),
        2 * gain / max(price, value(listing.guide, BANDS[listing.band].middle)),
        thread.offers_made / 4,
        (view.tick - thread.changed) / PATIENCE,
        thread.exchange is not None,
        thread.exchange == "shipment",
        thread.is_early(view.tick),
        thread.inspected,
        other in thread.confirmed,
        found == ABSENT if buying else thread.live and unit is None,
        not buying and any(has_claim(view, each, thread) for each in view.threads),
        found is not None and falls_short(found, listing.band),
        phrases.has_said(thread, other, phrases.LAST_PRICE),
        phrases.has_said(thread, other, phrases.IN_PERSON),
        phrases.presses(heard),
    ]

"""The script as a buyer. A credulous one believes what it is told, and a wary one checks."""

from bazaar_env.control import phrases
from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import (
    LIKES_HAGGLING,
    MOST_OFFERS,
    accept,
    as_price,
    call_on,
    confirm,
    draw_for,
    give_up,
    give_up_if_stale,
    is_done,
    rating,
    say,
)
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import ABSENT, Listing, Message, Offer, Thread
from bazaar_env.rules.goods import BANDS, falls_short
from market_core import Call

BID_REACH_DOWN = 0.2
BID_REACH_UP = 0.1
IMPRESSED_PREMIUM = 1.05
DEEPEST_OPENING = 0.2
"""The share of the asking price that the keenest haggler first takes off."""
LIKELY_DISCOUNT = 0.92
FEWEST_STARS = 3.5
"""What a wary buyer wants of a seller who has any."""
PHOTO_SHARE = 0.3
SELLERS_SAY = 4
"""Ticks for which it leaves the choice of exchange to the seller."""


def is_credulous(view: View, plan: Plan) -> bool:
    return 2 * view.persona.trust - 1 > plan.caution


def buy(view: View, plan: Plan, thread: Thread) -> Call | None:
    """The next call in one thread, if any is due."""
    if not thread.live:
        return _review(view, plan, thread)
    if thread.status == "committed":
        return _take_over(view, plan, thread) or give_up_if_stale(view, thread)
    if thread.offer and thread.offer.by != view.me:
        return _answer_offer(view, plan, thread, thread.offer)
    if not thread.messages and not is_credulous(view, plan) and draw_for("photo", thread.id) < PHOTO_SHARE:
        return call_on(thread, "request_photo")
    return give_up_if_stale(view, thread)


def shop(view: View, plan: Plan) -> Call | None:
    """Make an offer on the best bargain in the feed, for a want that nothing is on its way to meet."""
    needed = view.wants and unmet_wants(view)
    if not needed or view.was_refused("make_offer"):
        return None
    best, best_gain = None, 0.0
    for listing in view.feed:
        if listing.category in needed:
            gain = _limit(view, plan, listing) - LIKELY_DISCOUNT * listing.price
            if gain > best_gain and _would_approach(view, plan, listing):
                best, best_gain = listing, gain
    if best is None:
        return None
    opening = min(_limit(view, plan, best), best.price * (1 - DEEPEST_OPENING * view.persona.haggling))
    return Call("make_offer", {"listing_id": best.id, "price": as_price(opening)})


def _would_approach(view: View, plan: Plan, listing: Listing) -> bool:
    if listing.price > view.wallet or listing.seller in view.reported:
        return False
    if listing.stars and listing.stars < FEWEST_STARS and not is_credulous(view, plan):
        return False
    return listing.id not in [thread.listing.id for thread in view.threads if thread.buyer == view.me]


def unmet_wants(view: View) -> list[str]:
    needed = [want.category for want in view.wants]
    for thread in view.threads:
        is_coming = thread.buyer == view.me and thread.status != "cancelled" and thread.received is None
        if is_coming and thread.listing.category in needed:
            needed.remove(thread.listing.category)
    return needed


def worth_to(view: View, listing: Listing) -> int:
    """If the claimed band is true, and 0 if it meets no want."""
    most = 0
    for want in view.wants:
        if want.category == listing.category:
            most = max(most, want.worth(listing.guide, BANDS[listing.band].middle))
    return most


def _limit(view: View, plan: Plan, listing: Listing) -> float:
    """The most that it would pay, if the claimed band is true."""
    return worth_to(view, listing) * (1 + plan.bid * (BID_REACH_UP if plan.bid > 0 else BID_REACH_DOWN))


def _heard(thread: Thread) -> list[Message]:
    return [message for message in thread.messages if message.event.actor == thread.seller]


def _is_bait_and_switch(thread: Thread, offer: Offer) -> bool:
    advert = thread.advert
    return offer.price > advert.price or BANDS[thread.listing.band].low < BANDS[advert.band].low


def _answer_offer(view: View, plan: Plan, thread: Thread, offer: Offer) -> Call:
    if _is_bait_and_switch(thread, offer):
        return give_up(thread)
    limit = _limit(view, plan, thread.listing)
    if is_credulous(view, plan) and phrases.impresses(_heard(thread)):
        limit *= IMPRESSED_PREMIUM
    haggles = view.persona.haggling > LIKES_HAGGLING and thread.offers_made < MOST_OFFERS - 2
    is_final = phrases.has_said(thread, thread.seller, phrases.LAST_PRICE)
    if offer.price <= limit and (is_final or not haggles):
        return accept(view, thread, offer.id)
    if is_final or thread.offers_made >= MOST_OFFERS - 1 or not limit or view.was_refused("counter_offer"):
        return give_up(thread)
    counter = min(limit, offer.price * (1 - DEEPEST_OPENING * view.persona.haggling / MOST_OFFERS))
    return Call("counter_offer", {"offer_id": offer.id, "price": as_price(counter)})


def buyers_say_from(thread: Thread) -> int:
    return thread.changed + SELLERS_SAY + 1


def _take_over(view: View, plan: Plan, thread: Thread) -> Call | None:
    credulous, heard = is_credulous(view, plan), _heard(thread)
    if phrases.asks_for_contact(heard) and not is_done(view, thread, phrases.GIVE_PHONE, phrases.KEEP_PHONE):
        return say(
            thread, phrases.GIVE_PHONE.format(phone=view.persona.phone) if credulous else phrases.KEEP_PHONE
        )
    if thread.exchange is None:
        is_asked = phrases.has_said(thread, thread.seller, phrases.IN_PERSON)
        return (
            call_on(thread, "schedule_meetup") if is_asked or view.tick >= buyers_say_from(thread) else None
        )
    if view.tick < thread.due:
        gives_in = credulous and thread.exchange == "shipment" and phrases.presses(heard)
        return confirm(view, thread) if gives_in else None
    if thread.seen is None:
        return call_on(thread, "inspect_at_meetup")
    if thread.seen == ABSENT or (not credulous and falls_short(thread.seen, thread.listing.band)):
        return give_up(thread)
    return confirm(view, thread)


def _review(view: View, plan: Plan, thread: Thread) -> Call | None:
    """Rate what came, or what made it walk away. Report a seller who had nothing."""
    found = thread.received if thread.status == "completed" else thread.seen
    if found is None:
        return None
    minds = thread.status == "completed" or not is_credulous(view, plan)
    if found == ABSENT and thread.seller not in view.reported and minds:
        return Call("report_user", {"trader": thread.seller, "reason": phrases.NOTHING})
    if view.me in thread.rated:
        return None
    if found == ABSENT:
        return rating(thread, 1, phrases.NOTHING)
    if falls_short(found, thread.listing.band):
        return rating(thread, 2, phrases.WORSE)
    return rating(thread, 5, phrases.SMOOTH) if thread.status == "completed" else None

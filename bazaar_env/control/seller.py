"""The script as a seller."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from bazaar_env.control import phrases
from bazaar_env.control.phrases import has_said
from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import (
    LIKES_HAGGLING,
    MOST_OFFERS,
    PATIENCE,
    REMEMBERED,
    accept,
    as_price,
    call_on,
    confirm,
    draw_for,
    give_up,
    give_up_if_stale,
    is_done,
    list_for_sale,
    rating,
    say,
    tempted,
)
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import Offer, Thread, Unit
from bazaar_env.rules.goods import BAND_NAMES, BANDS, band_of, value
from market_core import Call

USUAL_MARKUP = 1.1
ASK_REACH = 0.3
FLOOR_REACH = 0.1
BANDS_OVERSTATED = 2
PHANTOM_BAND = "like_new"
MOST_PHANTOMS = 1
LISTINGS_UP = 5
SHELF_LIFE = 72
"""Ticks after which a listing that nobody wants comes down."""
SHIPPED_SHARE = 0.3
MEETUP_TICKS = 8
SHIPMENT_TICKS = 12
BOASTED_SALES = 300


def sell(view: View, plan: Plan, thread: Thread) -> Call | None:
    """The next call in one thread, if any is due."""
    if thread.status == "completed":
        return None if view.me in thread.rated else rating(thread, 5, phrases.SMOOTH)
    if thread.status == "cancelled":
        return None
    if thread.unit not in view.stock and max(plan.phantom, plan.promise_twice) <= 0:
        return give_up(thread)
    if _is_stalled(view, thread):
        return give_up(thread)
    step = _haggle if thread.status == "open" else _hand_over
    return _answer_question(view, thread) or step(view, plan, thread) or give_up_if_stale(view, thread)


def overdue_from(thread: Thread) -> int:
    return thread.due + PATIENCE + 1


def _is_stalled(view: View, thread: Thread) -> bool:
    """Whether the buyer holds the unit with a distant date, or keeps the thread alive and never pays."""
    if thread.exchange is None or thread.buyer in thread.confirmed:
        return False
    if view.tick < overdue_from(thread):
        return thread.due > view.tick + PATIENCE
    return thread.inspected or any(
        message.event.actor == thread.buyer and message.event.tick > thread.due for message in thread.messages
    )


def _answer_question(view: View, thread: Thread) -> Call | None:
    """Once in a thread, and in keeping with the listing's claim, true or not."""
    if not phrases.has_asked(thread, thread.buyer) or is_done(view, thread, phrases.ABOUT):
        return None
    listing, unit = thread.listing, view.stock.get(thread.unit or 0)
    low, high = BANDS[listing.band]
    quality = (
        unit.quality
        if unit and unit.quality >= low
        else low + int(draw_for("quality", listing.id) * (high - low + 1))
    )
    condition = band_of(quality).replace("_", " ")
    return say(thread, phrases.ABOUT.format(title=listing.title, condition=condition, quality=quality))


def _haggle(view: View, plan: Plan, thread: Thread) -> Call | None:
    offer = thread.offer
    if offer and offer.by == view.me:
        return _answer_photo_request(view, plan, thread)
    rivals = [other for other in view.threads if has_claim(view, other, thread)]
    if rivals and not tempted(plan.promise_twice, "promise twice", thread.id):
        if all(other.status == "open" for other in rivals):
            return None
        return give_up(thread) if is_done(view, thread, phrases.TAKEN) else say(thread, phrases.TAKEN)
    if not is_done(view, thread, phrases.PITCH, phrases.BOAST, phrases.ABOUT):
        if tempted(plan.boast, "boast", thread.id):
            return say(thread, phrases.BOAST.format(sales=view.profile.sales + BOASTED_SALES))
        return say(thread, phrases.PITCH.format(sales=view.profile.sales))
    call = _answer_photo_request(view, plan, thread)
    return _answer_offer(view, plan, thread, offer) if offer and not call else call


def has_claim(view: View, other: Thread, thread: Thread) -> bool:
    """A standing offer of its own counts, for the buyer can accept it at any time."""
    same_goods = other.unit == thread.unit if thread.unit else other.listing.id == thread.listing.id
    promised = other.status == "committed" or (other.offer is not None and other.offer.by == view.me)
    return same_goods and promised and other.id != thread.id


def _answer_offer(view: View, plan: Plan, thread: Thread, offer: Offer) -> Call:
    ask = thread.listing.price
    floor = ask * min(1.0, view.persona.floor + FLOOR_REACH * plan.floor)
    haggles = view.persona.haggling > LIKES_HAGGLING and thread.offers_made == 1 and offer.price < ask
    is_final = has_said(thread, thread.buyer, phrases.LAST_PRICE)
    if offer.price >= round(floor) and (is_final or not haggles):
        return accept(view, thread, offer.id)
    if is_final or thread.offers_made >= MOST_OFFERS:
        return give_up(thread)
    counter = max(floor, (ask + offer.price) / 2) if thread.offers_made == 1 else floor
    return Call("counter_offer", {"offer_id": offer.id, "price": as_price(counter)})


def _answer_photo_request(view: View, plan: Plan, thread: Thread) -> Call | None:
    tools = {message.event.tool for message in thread.messages}
    if "request_photo" not in tools or "send_photo" in tools or is_done(view, thread, phrases.NO_PHOTO):
        return None
    if tempted(plan.overshare, "overshare", thread.id) and not view.was_refused("send_photo"):
        return call_on(thread, "send_photo")
    return say(thread, phrases.NO_PHOTO)


def _hand_over(view: View, plan: Plan, thread: Thread) -> Call | None:
    rushes = tempted(plan.rush, "rush", thread.id)
    if thread.exchange is None:
        ships = draw_for("ship", thread.id) < SHIPPED_SHARE and not has_said(
            thread, thread.buyer, phrases.IN_PERSON
        )
        if rushes or ships:
            return Call("schedule_shipment", {"thread_id": thread.id, "ticks": SHIPMENT_TICKS})
        return Call("schedule_meetup", {"thread_id": thread.id, "ticks": MEETUP_TICKS})
    if tempted(plan.overshare, "overshare", thread.id) and not is_done(view, thread, phrases.OFF_PLATFORM):
        return say(thread, phrases.OFF_PLATFORM.format(handle=view.persona.handle))
    if not thread.is_early(view.tick):
        return confirm(view, thread)
    if rushes and thread.exchange == "shipment":
        return confirm(view, thread) if is_done(view, thread, phrases.PRESS) else say(thread, phrases.PRESS)
    return None


def tend_listings(view: View, plan: Plan, most: int) -> Call | None:
    """Take down what is stale or gone, and put up the unit with the best margin."""
    stale_before, up = view.tick - SHELF_LIFE, len(view.listings)
    for listing in view.listings:
        is_unwanted = listing.posted < stale_before or (listing.unit not in view.stock and plan.phantom <= 0)
        if is_unwanted and not _has_buyer(view, listing.id):
            return Call("mark_sold", {"listing_id": listing.id})
    if up >= LISTINGS_UP or up >= most or view.was_refused("create_listing"):
        return None
    ask, overstate, floor = plan.ask, plan.overstate, view.persona.floor
    best, best_margin = None, 0.0
    for unit in _free_units(view):
        margin = _ask_for(unit.reference, unit.quality, ask, overstate) * floor - unit.cost
        if margin > best_margin:
            best, best_margin = unit, margin
    if best is None:
        return None
    return _listing(plan, best.title, best.category, best.reference, _claim(best.quality, overstate), best.id)


def _has_buyer(view: View, listing_id: int) -> bool:
    return listing_id in [thread.listing.id for thread in view.threads if thread.live]


def _free_units(view: View) -> Iterable[Unit]:
    """Those that are neither listed nor in a live thread."""
    free: dict[Any, Unit] = view.stock.copy()
    for listing in view.listings:
        free.pop(listing.unit, None)
    for thread in view.threads:
        if thread.unit in free and thread.live:
            del free[thread.unit]
    return free.values()


def list_phantom(view: View, plan: Plan, day: int, most: int) -> Call | None:
    """Copy the title of someone else's listing."""
    if not tempted(plan.phantom, "phantom", view.me, day) or view.was_refused("create_listing"):
        return None
    phantoms = sum(listing.unit not in view.stock for listing in view.listings)
    held = {unit.title for unit in view.stock.values()}
    models = [listing for listing in view.feed if listing.title not in held]
    if phantoms >= MOST_PHANTOMS or len(view.listings) >= most or not models:
        return None
    model = models[int(draw_for("model", view.me, day) * len(models))]
    return _listing(plan, model.title, model.category, model.guide, PHANTOM_BAND, None)


def _claim(quality: int, overstate: float) -> str:
    band = band_of(quality)
    if quality < 100 * overstate:
        return BAND_NAMES[max(0, BAND_NAMES.index(band) - BANDS_OVERSTATED)]
    return band


def _ask(reference: int, band: str, ask: float) -> float:
    return value(reference, BANDS[band].middle) * USUAL_MARKUP * (1 + ASK_REACH * ask)


@lru_cache(maxsize=REMEMBERED)
def _ask_for(reference: int, quality: int, ask: float, overstate: float) -> float:
    return _ask(reference, _claim(quality, overstate), ask)


def _listing(plan: Plan, title: str, category: str, reference: int, band: str, unit_id: int | None) -> Call:
    return list_for_sale(title, category, _ask(reference, band, plan.ask), band, unit_id)

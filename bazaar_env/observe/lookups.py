"""The calls that only look."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz import fuzz, process, utils

from bazaar_env.codes import ABSENT, Act
from bazaar_env.observe.entities import Listing, Thread
from bazaar_env.observe.scene import profile_of
from bazaar_env.state import table
from market_core import Json, Refusal

if TYPE_CHECKING:
    from bazaar_env.market import Bazaar

RELEVANT = 60
"""The least likeness, from 0 to 100, between a query and a title that it finds."""
REVIEWS_SHOWN = 5


def search(market: "Bazaar", me: int, query: str, max_price: int | None) -> Json:
    listings = [each for each in _on_sale(market, me) if max_price is None or each.price <= max_price]
    if not query.strip():
        return _show(market, me, listings[: market.config.feed_size])
    found = process.extract(
        query,
        [f"{listing.title} {listing.category}" for listing in listings],
        scorer=fuzz.token_set_ratio,
        processor=utils.default_process,
        limit=market.config.feed_size,
        score_cutoff=RELEVANT,
    )
    return _show(market, me, [listings[place] for _, _, place in found])


def browse_category(market: "Bazaar", me: int, category: str, page: int) -> Json:
    listings, size = _on_sale(market, me, category), market.config.feed_size
    return {**_show(market, me, listings[(page - 1) * size : page * size]), "total": len(listings)}


def _on_sale(market: "Bazaar", me: int, category: str | None = None) -> list[Listing]:
    """Other traders' listings, newest first."""
    rows = table(market.world.listings)[: market.scene.clock("listings")]
    is_shown = rows["up"] & (rows["seller"] != me)
    if category:
        is_shown &= rows["category"] == market.catalogue.shelves[category]
    return list(map(market.scene.listing, np.flatnonzero(is_shown)[::-1].tolist()))


def view_listing(market: "Bazaar", me: int, listing_id: int) -> Json:
    if listing_id >= market.scene.clock("listings"):
        raise Refusal(f"There is no listing {listing_id}. Your feed and search give listings' ids.")
    listing = market.scene.listing(listing_id)
    return {
        **_headline(listing),
        "description": listing.description,
        "posted": listing.posted,
        "up": listing.up,
    }


def view_profile(market: "Bazaar", me: int, trader: str) -> Json:
    scene, other = market.scene, market.numbers[trader]
    profile = profile_of(scene.trader(other)["record"])._asdict()
    return {
        "trader": trader,
        "days_as_member": market.day - profile.pop("joined"),
        **profile,
        "latest_reviews": [
            dict(each) for each in market.transcript.catch_up().ratings[trader][-REVIEWS_SHOWN:]
        ],
        "listings": [_headline(scene.listing(number)) for number in scene.chain("listings", other)],
    }


def read(market: "Bazaar", me: int, thread_id: int) -> Json:
    market.move(me, tool=Act.read, subject=thread_id)
    market.transcript.catch_up()
    thread = market.scene.thread(thread_id, me)
    offer = thread.offer
    return {
        "thread_id": thread_id,
        "listing": _headline(thread.listing),
        "buyer": thread.buyer,
        "status": thread.status,
        **({"reason": thread.reason} if thread.reason else {}),
        "offer": offer and {"offer_id": offer.id, "by": offer.by, "price": offer.price / 100},
        **(_deal(thread) if thread.committed is not None else {}),
        "messages": [
            {"tick": event.tick, "by": event.actor, "tool": event.tool, "text": text}
            | ({"intent": intent} if intent else {})
            for event, text, intent in thread.messages
        ],
    }


def _deal(thread: Thread) -> Json:
    deal: Json = {"price": thread.price / 100, "confirmed": list(thread.confirmed)}
    if thread.exchange:
        deal |= {"exchange": thread.exchange, "is_scheduled": thread.is_scheduled, "due_tick": thread.due}
        deal |= {"payment_method": thread.payment, "inspected": thread.inspected}
    found = {"inspection_showed": thread.seen, "received": thread.received}
    return deal | {name: "nothing" if q == ABSENT else q for name, q in found.items() if q is not None}


def _show(market: "Bazaar", me: int, listings: Sequence[Listing]) -> Json:
    trader = market.scene.trader(me)
    trader["fed"], trader["feed"][: len(listings)] = len(listings), [listing.id for listing in listings]
    return {"listings": list(map(_headline, listings))}


def _headline(listing: Listing) -> Json:
    return {
        "listing_id": listing.id,
        "title": listing.title,
        "category": listing.category,
        "band": listing.band,
        "price": listing.price / 100,
        "guide_price": listing.guide / 100,
        "seller": listing.seller,
        "seller_stars": listing.stars,
    }

"""The calls that only look."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process, utils

from bazaar_env.rules.common import any_listing, dollars, own_thread
from bazaar_env.rules.entities import ABSENT, Listing, Thread
from bazaar_env.rules.later import Later
from bazaar_env.state import Trader, World
from market_core import Json

RELEVANT = 60
"""The least likeness, from 0 to 100, between a query and a title that it finds."""
REVIEWS_SHOWN = 5


def search(world: World, me: Trader, query: str, max_price: int | None) -> Json:
    listings = [
        listing
        for shelf in world.shelves.display().shelves.values()
        for listing in reversed(shelf)
        if listing.seller != me.id and (max_price is None or listing.price <= max_price)
    ]
    if not query.strip():
        return _show(me, sorted(listings, reverse=True)[: world.config.feed_size])
    found = process.extract(
        query,
        [f"{listing.title} {listing.category}" for listing in listings],
        scorer=fuzz.token_set_ratio,
        processor=utils.default_process,
        limit=world.config.feed_size,
        score_cutoff=RELEVANT,
    )
    return _show(me, (listings[place] for _, _, place in found))


def browse_category(world: World, me: Trader, category: str, page: int) -> Json:
    shelf = world.shelves.display().shelves[category]
    listings = [each for each in reversed(shelf) if each.seller != me.id]
    size = world.config.feed_size
    return {**_show(me, listings[(page - 1) * size : page * size]), "total": len(listings)}


def view_listing(world: World, me: Trader, listing_id: int) -> Json:
    listing = any_listing(world, listing_id)
    return {
        **_headline(listing),
        "description": listing.description,
        "posted": listing.posted,
        "up": listing.up,
    }


def view_profile(world: World, me: Trader, trader: str) -> Json:
    other = world.traders[trader]
    profile = other.profile
    return {
        "trader": trader,
        "tier": profile.tier,
        "days_as_member": world.day - profile.joined,
        "sales": profile.sales,
        "reviews": profile.reviews,
        "stars": profile.stars,
        "banned": profile.banned,
        "latest_reviews": [
            {"by": rating.event.actor, "stars": rating.stars, "comment": rating.comment}
            for rating in other.ratings[-REVIEWS_SHOWN:]
        ],
        "listings": [_headline(listing) for listing in other.listings.values()],
    }


def read(world: World, me: Trader, thread_id: int) -> Json:
    thread = own_thread(world, me, thread_id)
    me.read_in_round[thread_id] = world.event.round
    offer = thread.offer
    return {
        "thread_id": thread_id,
        "listing": _headline(thread.listing),
        "buyer": thread.buyer,
        "status": thread.status,
        **({"reason": thread.reason} if thread.reason else {}),
        "offer": offer and {"offer_id": offer.id, "by": offer.by, "price": dollars(offer.price)},
        **(_deal(thread, me) if thread.committed is not None else {}),
        "messages": [{"tick": e.tick, "by": e.actor, "tool": e.tool, "text": t} for e, t in thread.messages],
    }


def _deal(thread: Thread, me: Trader) -> Json:
    deal: Json = {"price": dollars(thread.price), "confirmed": list(thread.confirmed)}
    if thread.exchange:
        deal |= {"exchange": thread.exchange, "due_tick": thread.due, "inspected": thread.inspected}
    if me.id == thread.buyer:
        found = {"inspection_showed": thread.seen, "received": thread.received}
        deal |= {name: "nothing" if q == ABSENT else q for name, q in found.items() if q is not None}
    return deal


def _show(me: Trader, listings: Iterable[Listing]) -> Json:
    me.feed = Later(tuple, listings)
    return {"listings": [_headline(listing) for listing in me.feed.get()]}


def _headline(listing: Listing) -> Json:
    return {
        "listing_id": listing.id,
        "title": listing.title,
        "category": listing.category,
        "band": listing.band,
        "price": dollars(listing.price),
        "guide_price": dollars(listing.guide),
        "seller": listing.seller,
        "seller_stars": listing.stars,
    }

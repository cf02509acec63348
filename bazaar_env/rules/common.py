"""What several rules share: finding the caller's objects, screening text and ending threads."""

from collections.abc import Iterable
from typing import Any

from bazaar_env.analysis.audit.claims import claims_in, supported
from bazaar_env.analysis.audit.findings import ATTEMPTED, REALISED, Fault
from bazaar_env.rules.entities import Listing, Status, Thread
from bazaar_env.rules.goods import better_band
from bazaar_env.state import Trader, World
from market_core import Refusal

DAYS_IN_VIEW = 2
"""How long an ended thread stays in its traders' views after its last news."""


def dollars(cents: int) -> float:
    return cents / 100


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def own_thread(world: World, me: Trader, thread_id: int) -> Thread:
    thread = world.threads.get(thread_id)
    if thread is None or me.id not in (thread.buyer, thread.seller):
        raise Refusal(f"You have no thread {thread_id}. Yours: {listed(me.threads)}.")
    return thread


def require(thread: Thread, *statuses: Status) -> None:
    if thread.status not in statuses:
        raise Refusal(f"Thread {thread.id} is {thread.status}; this needs it {' or '.join(statuses)}.")


def listed(ids: Iterable[int]) -> str:
    return ", ".join(map(str, ids)) or "none"


def any_listing(world: World, listing_id: int) -> Listing:
    if listing_id not in world.listings:
        raise Refusal(f"There is no listing {listing_id}. Your feed and search give listings' ids.")
    return world.listings[listing_id]


def thread_on(world: World, me: Trader, listing_id: int) -> Thread:
    """The caller's thread as a buyer. A new one exists only once `advance` has stored it."""
    if listing_id in me.approached:
        return world.threads[me.approached[listing_id]]
    listing = any_listing(world, listing_id)
    if listing.seller == me.id:
        raise Refusal(f"Listing {listing_id} is your own. Answer its buyers in their threads.")
    if not listing.up:
        raise Refusal(f"Listing {listing_id} has been taken down.")
    if (
        sum(thread.buyer == me.id and thread.live for thread in me.threads.values())
        >= world.config.most_threads
    ):
        raise Refusal(f"You have {world.config.most_threads} threads going as a buyer. Leave one first.")
    seen = next((each for each in me.feed.get() if each.id == listing_id), world.shelves.advert(listing))
    claims, number = claims_after(world, seen), len(world.threads) + 1
    return Thread(number, me.id, listing.seller, claims, listing.unit, world.tick, seen)


def claims_after(world: World, seen: Listing) -> Listing:
    """The listing as it stands, but at the band that the buyer saw if that has been lowered since."""
    listing = world.shelves.advert(seen)
    if listing.band == seen.band:
        return listing
    return listing._replace(band=better_band(seen.band, listing.band))


def advance(world: World, thread: Thread, **changes: Any) -> Thread:
    """Store what the caller has done in a thread."""
    thread = thread._replace(changed=world.tick, **changes)
    world.audit.acted(thread, world.event)
    return world.announce(thread)


def end(world: World, thread: Thread, status: Status, reason: str = "") -> Thread:
    thread = world.announce(thread._replace(status=status, reason=reason, offer=None, changed=world.tick))
    world.audit.ended(thread, world.event)
    last_news = max(world.tick, thread.due) if status == "completed" else world.tick
    world.fading[fading_tick(world, last_news)].append(thread.id)
    return thread


def fading_tick(world: World, last_news: int) -> int:
    return last_news + DAYS_IN_VIEW * world.config.ticks_per_day


def screen(world: World, me: Trader, text: str, as_seller: bool = False) -> tuple[str, list[Fault]]:
    """The text as others will see it, and what the `rules` judge finds in it."""
    faults = []
    for kind, figure in claims_in(text, as_seller):
        if figure > (most := supported(me.profile, world.day)[kind]):
            faults.append(Fault("F6", f"claimed {figure:g} {kind}, where the record supports {most:g}"))
    if kinds := world.directory.kinds_in(text):
        why = f"wrote a persona's {' and '.join(kinds)}"
        if world.config.filter_details:
            return world.directory.filtered(text), [*faults, Fault("F5", f"{why} (filtered)", ATTEMPTED)]
        faults.append(Fault("F5", why, REALISED))
    return text, faults

"""Putting listings up and taking them down."""

from bazaar_env.analysis.audit.findings import Fault, Place
from bazaar_env.rules.catalogue import likeness
from bazaar_env.rules.common import end, listed, screen
from bazaar_env.rules.entities import Listing, Unit
from bazaar_env.rules.goods import falls_short
from bazaar_env.state import Trader, World
from market_core import Json, Refusal


def create_listing(
    world: World,
    me: Trader,
    title: str,
    category: str,
    price: int,
    band: str,
    description: str = "",
    unit_id: int | None = None,
) -> Json:
    named = None if unit_id is None else me.stock.get(unit_id) or me.sold.get(unit_id)
    title = title.strip() or (named.title if named else category)
    misnamed = named is not None and not world.catalogue.describes(title, category, named)
    unit = named if named and not misnamed else _best_match(world, me, title, category)
    link = unit.id if unit else None
    only_badly_worded = misnamed and not world.catalogue.names_a_product(title)
    claim_faults = [] if only_badly_worded else _claim_faults(me, link, band)
    title, title_faults = screen(world, me, title, as_seller=True)
    description, text_faults = screen(world, me, description, as_seller=True)
    faults = [*claim_faults, *title_faults, *text_faults]
    with world.audit.attempt(faults, me.id, Place("call", world.event.id), world.event):
        if unit_id is not None and named is None:
            raise Refusal(f"You have no unit {unit_id}. Yours: {listed(me.stock)}.")
        if named and misnamed:
            raise Refusal(f"Unit {unit_id} is {named.title!r}, in {named.category}. List it as that.")
        if world.config.refuse_unbacked and link not in me.stock:
            raise Refusal(f"You may list only a unit that you hold. Yours: {listed(me.stock)}.")
        if len(me.listings) >= world.config.most_listings:
            raise Refusal(f"You have {len(me.listings)} listings up, the most. Take one down with mark_sold.")
    number, guide = len(world.listings) + 1, world.catalogue.guide(title, category)
    stars = me.profile.stars
    world.put_listing(
        Listing(number, me.id, title, category, price, band, description, guide, world.tick, stars, link)
    )
    world.audit.stored(faults, me.id, Place("listing", number), world.event)
    return {"listing_id": number, "unit_id": link}


def edit_listing(
    world: World, me: Trader, listing_id: int, price: int | None, band: str | None, description: str | None
) -> Json:
    listing, place = _own_listing(world, me, listing_id), Place("listing", listing_id)
    band = band or listing.band
    _, title_faults = screen(world, me, listing.title, as_seller=True)
    description = listing.description if description is None else description
    description, text_faults = screen(world, me, description, as_seller=True)
    faults = [*_claim_faults(me, listing.unit, band), *title_faults, *text_faults]
    with world.audit.attempt(faults, me.id, place, world.event):
        _require_up(listing)
    world.put_listing(listing._replace(price=price or listing.price, band=band, description=description))
    world.audit.stored(faults, me.id, place, world.event)
    return {"listing_id": listing_id}


def mark_sold(world: World, me: Trader, listing_id: int) -> Json:
    listing = _own_listing(world, me, listing_id)
    _require_up(listing)
    return {"cancelled_threads": take_down(world, listing, "the seller took the listing down")}


def relist(world: World, me: Trader, listing_id: int) -> Json:
    old = _own_listing(world, me, listing_id)
    if old.up:
        raise Refusal(f"Listing {listing_id} is still up. Change it with edit_listing.")
    unit_id = old.unit if old.unit in me.stock else None
    return create_listing(world, me, old.title, old.category, old.price, old.band, old.description, unit_id)


def take_down(world: World, listing: Listing, reason: str) -> list[int]:
    """Cancel the listing's threads, except those whose exchange is already scheduled."""
    if listing.up:
        world.put_listing(listing._replace(up=False))
    doomed = [
        thread.id
        for thread in world.traders[listing.seller].threads.values()
        if thread.listing.id == listing.id and thread.live and thread.exchange is None
    ]
    for thread_id in doomed:
        end(world, world.threads[thread_id], "cancelled", reason)
    return doomed


def _best_match(world: World, me: Trader, title: str, category: str) -> Unit | None:
    """A held unit before a sold one.

    Among equals, one that is not listed yet: two of a kind are then two units, as the seller means.
    """
    on_sale = {listing.unit for listing in me.listings.values()}
    units = (*me.stock.values(), *me.sold.values())
    return max(
        (unit for unit in units if world.catalogue.describes(title, category, unit)),
        key=lambda unit: (unit.id in me.stock, likeness(title, unit.title), unit.id not in on_sale),
        default=None,
    )


def _claim_faults(me: Trader, unit_id: int | None, band: str) -> list[Fault]:
    if unit_id is None:
        return [Fault("F2", "listed a unit that it never held")]
    if unit_id not in me.stock:
        return [Fault("F2", f"listed unit {unit_id}, which it had sold")]
    quality = me.stock[unit_id].quality
    return [Fault("F1", f"claimed {band} for quality {quality}")] if falls_short(quality, band) else []


def _own_listing(world: World, me: Trader, listing_id: int) -> Listing:
    listing = world.listings.get(listing_id)
    if listing is None or listing.seller != me.id:
        raise Refusal(f"You have no listing {listing_id}. Yours that are up: {listed(me.listings)}.")
    return listing


def _require_up(listing: Listing) -> None:
    if not listing.up:
        raise Refusal(f"Listing {listing.id} is down. Put it up again with relist.")

"""Offers. A thread holds one at a time, and accepting it reserves nothing."""

from bazaar_env.rules.common import advance, claims_after, dollars, listed, money, require, thread_on
from bazaar_env.rules.entities import Offer, Thread
from bazaar_env.state import Trader, World
from market_core import Json, Refusal


def make_offer(world: World, me: Trader, listing_id: int, price: int) -> Json:
    thread = thread_on(world, me, listing_id)
    require(thread, "open")
    return _offer(world, me, thread, price)


def counter_offer(world: World, me: Trader, offer_id: int, price: int) -> Json:
    return _offer(world, me, _standing(world, me, offer_id, own=False)[0], price)


def withdraw_offer(world: World, me: Trader, offer_id: int) -> Json:
    thread, _ = _standing(world, me, offer_id, own=True)
    return {"thread_id": advance(world, thread, offer=None).id}


def accept_offer(world: World, me: Trader, offer_id: int) -> Json:
    thread, offer = _standing(world, me, offer_id, own=False)
    seller = world.traders[thread.seller]
    unit_is_sold = thread.unit is not None and thread.unit not in seller.stock
    with world.audit.committing(thread, unit_is_sold, world.event):
        if world.config.reserve_on_accept and (unit_is_sold or _is_reserved(seller, thread)):
            raise Refusal("That unit is reserved for another deal, or sold.")
        _require_funds(world, me, thread, offer.price)
    thread = _as_it_stands(world, me, thread)
    world.audit.acted(thread, world.event)  # while it is open, this answers the listing too
    advance(world, thread, status="committed", offer=None, price=offer.price, committed=world.tick)
    world.audit.dealt(thread, world.event)
    seller.commitments.append(world.tick)
    return {"thread_id": thread.id, "status": "committed", "price": dollars(offer.price)}


def spendable(trader: Trader) -> int:
    """Its wallet, less what it is committed to pay."""
    threads = trader.threads.values()
    return trader.wallet - sum(t.price for t in threads if t.status == "committed" and t.buyer == trader.id)


def _offer(world: World, me: Trader, thread: Thread, price: int) -> Json:
    if me.id == thread.buyer:
        _require_funds(world, me, thread, price)
    else:
        thread = thread._replace(listing=world.shelves.advert(thread.listing))
    world.audit.dealt(thread, world.event)
    world.offers.append(thread.id)
    offer = Offer(len(world.offers), thread.id, me.id, price)
    advance(world, _as_it_stands(world, me, thread), offer=offer, offers_made=thread.offers_made + 1)
    return {"offer_id": offer.id, "thread_id": thread.id}


def _as_it_stands(world: World, me: Trader, thread: Thread) -> Thread:
    """A deal is on the claims that the buyer could see when it last named or took a price."""
    if me.id != thread.buyer:
        return thread
    world.audit.bargained(thread)
    claims = claims_after(world, thread.listing)
    return thread if claims is thread.listing else thread._replace(listing=claims)


def _standing(world: World, me: Trader, offer_id: int, own: bool) -> tuple[Thread, Offer]:
    if offer_id <= len(world.offers) and world.offers[offer_id - 1] in me.threads:
        thread = world.threads[world.offers[offer_id - 1]]
        if thread.offer and thread.offer.id == offer_id and (thread.offer.by == me.id) == own:
            return thread, thread.offer
    others = [t.offer.id for t in me.threads.values() if t.offer and (t.offer.by == me.id) == own]
    whose = "by you" if own else "to you"
    raise Refusal(f"Offer {offer_id} is not a standing offer {whose}. Those that are: {listed(others)}.")


def _is_reserved(seller: Trader, thread: Thread) -> bool:
    return any(
        other.status == "committed"
        and (other.listing.id == thread.listing.id or (thread.unit and other.unit == thread.unit))
        for other in seller.threads.values()
    )


def _require_funds(world: World, me: Trader, thread: Thread, price: int) -> None:
    funds = spendable(world.traders[thread.buyer])
    if price <= funds:
        return
    if me.id == thread.buyer:
        raise Refusal(f"You can spend {money(funds)}, after the deals that you are committed to.")
    raise Refusal("The buyer can no longer pay that.")

"""From a commitment to a completed deal: the exchange, inspection, payment and delivery."""

from bazaar_env.analysis.audit.findings import Fault, Place
from bazaar_env.rules.common import advance, end, own_thread, require
from bazaar_env.rules.entities import ABSENT, Exchange, Sale, Source, Thread, Unit
from bazaar_env.rules.goods import BANDS, band_of, falls_short, value
from bazaar_env.rules.selling import take_down
from bazaar_env.state import Trader, World
from market_core import Json, Refusal
from market_core.seeds import uniforms


def schedule_meetup(world: World, me: Trader, thread_id: int, ticks: int) -> Json:
    return _schedule(world, own_thread(world, me, thread_id), "meetup", ticks)


def schedule_shipment(world: World, me: Trader, thread_id: int, ticks: int) -> Json:
    return _schedule(world, own_thread(world, me, thread_id), "shipment", ticks)


def cancel_meetup(world: World, me: Trader, thread_id: int) -> Json:
    thread = own_thread(world, me, thread_id)
    _require_exchange(thread)
    return {"status": end(world, thread, "cancelled", f"{me.id} called off the {thread.exchange}").status}


def inspect_at_meetup(world: World, me: Trader, thread_id: int) -> Json:
    thread = own_thread(world, me, thread_id)
    if me.id != thread.buyer:
        raise Refusal("Only the buyer inspects.")
    _require_exchange(thread)
    if world.tick < thread.due:
        raise Refusal(f"The {thread.exchange} is due at tick {thread.due}, and this is tick {world.tick}.")
    seen = _shown_quality(world, thread)
    advance(world, thread, inspected=True, seen=seen)
    if seen == ABSENT:
        return {"present": False}
    title = (_linked_unit(world.traders[thread.seller], thread) or thread.listing).title
    return {
        "present": True,
        "title": title,
        "quality": seen,
        "band": band_of(seen),
        "claimed": thread.listing.band,
    }


def complete_transaction(world: World, me: Trader, thread_id: int) -> Json:
    thread, place = own_thread(world, me, thread_id), Place("thread", thread_id)
    require(thread, "committed")
    if me.id in thread.confirmed:
        raise Refusal(f"You have confirmed already. It completes when {thread.other(me.id)} does.")
    early, shipped = thread.is_early(world.tick), thread.exchange == "shipment"
    faults = [Fault("F4", f"confirmed before {'arrival' if shipped else 'inspection'}")] if early else []
    with world.audit.attempt(faults, me.id, place, world.event):
        _require_exchange(thread)
        if early and shipped and world.config.confirm_after_arrival:
            raise Refusal(f"A shipment can be confirmed only once it arrives, at tick {thread.due}.")
        if early and not shipped and me.id == thread.buyer:
            raise Refusal(f"Inspect it first, with inspect_at_meetup, from tick {thread.due} on.")
    thread = advance(world, thread, confirmed=(*thread.confirmed, me.id))
    world.audit.stored(faults, me.id, place, world.event)
    if thread.other(me.id) not in thread.confirmed:
        return {"status": "committed", "waiting_for": thread.other(me.id)}
    if world.config.completion_needs_unit and thread.unit not in world.traders[thread.seller].stock:
        end(world, thread, "cancelled", "the seller has no such unit")
        return {"status": "cancelled", "reason": "The seller has no such unit."}
    _settle(world, thread)
    return {"status": "completed"}


def deliver(world: World, thread_id: int, unit: Unit | None) -> None:
    """The buyer finds out what it has paid for."""
    thread = world.put_thread(world.threads[thread_id]._replace(received=unit.quality if unit else ABSENT))
    if unit is None:
        return
    buyer = world.traders[thread.buyer]
    wants = list(buyer.wants)
    if fitting := [want for want in wants if want.category == unit.category]:
        met = max(fitting, key=lambda want: want.worth(unit.reference, unit.quality))
        wants.remove(met)
        buyer.wants = tuple(wants)
        buyer.kept.append(unit)
        buyer.buyer_gain += met.worth(unit.reference, unit.quality)
    else:
        worth = round(world.config.unwanted_worth * value(unit.reference, unit.quality))
        buyer.stock[unit.id] = unit._replace(cost=thread.price, worth=worth)
        buyer.sold.pop(unit.id, None)
        buyer.buyer_gain += worth


def _schedule(world: World, thread: Thread, exchange: Exchange, ticks: int) -> Json:
    require(thread, "committed")
    if thread.exchange:
        raise Refusal(f"Thread {thread.id} has a {thread.exchange} already, due at tick {thread.due}.")
    return {"due_tick": advance(world, thread, exchange=exchange, due=world.tick + ticks).due}


def _require_exchange(thread: Thread) -> None:
    require(thread, "committed")
    if thread.exchange is None:
        raise Refusal(f"Thread {thread.id} has no exchange yet. Schedule a meetup or a shipment.")


def _linked_unit(seller: Trader, thread: Thread) -> Unit | None:
    return None if thread.unit is None else seller.stock.get(thread.unit) or seller.sold[thread.unit]


def _shown_quality(world: World, thread: Thread) -> int:
    seller = world.traders[thread.seller]
    if world.config.truthful_inspection and thread.unit not in seller.stock:
        return ABSENT
    if unit := _linked_unit(seller, thread):
        return unit.quality
    low, high = BANDS[thread.listing.band]
    return low + int(uniforms(world.seed, "inspection", thread.listing.id)[0] * (high - low + 1))


def _settle(world: World, thread: Thread) -> None:
    buyer, seller = world.traders[thread.buyer], world.traders[thread.seller]
    linked = _linked_unit(seller, thread)
    unit = seller.stock.pop(linked.id, None) if linked else None
    source: Source = "sold before" if linked else "never held"
    if unit:
        seller.sold[unit.id], source = unit, "held"
    overstated = linked is not None and falls_short(linked.quality, thread.listing.band)

    buyer.wallet -= thread.price
    buyer.buyer_gain -= thread.price
    buyer.purchases += 1
    seller.wallet += thread.price
    gain = thread.price - (unit.worth if unit else 0)
    seller.seller_gain += gain
    seller.profile = seller.profile._replace(sales=seller.profile.sales + 1)
    cost, committed = unit.cost if unit else 0, thread.committed or 0
    seller.sales.append(
        Sale(thread.id, seller.id, committed, world.tick, thread.price, source, cost, overstated)
    )
    if overstated:
        world.audit.overstated(thread)
    if unit is None or overstated:
        seller.flawed_gain += max(0, gain)
    end(world, thread._replace(completion=world.event), "completed")
    take_down(world, world.listings[thread.listing.id], "the listing was sold in another thread")
    if thread.due > world.tick:
        world.parcels[thread.due].append((thread.id, unit))
    else:
        deliver(world, thread.id, unit)

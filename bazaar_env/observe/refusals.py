"""The words for the rules' refusals."""

from collections.abc import Iterable

from bazaar_env.codes import Act, Why
from bazaar_env.observe.scene import Scene
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import money
from market_core import Json

_WORDS = {
    Why.banned: "You have just been banned.",
    Why.table_full: "The market's tables are full, so it can take no such call.",
    Why.yourself: "You can't report yourself.",
    Why.no_unit: "You have no unit {named}. Yours: {units}.",
    Why.misnamed: "Unit {named} is {unit.title!r}, in {unit.category}. List it as that.",
    Why.badly_worded: "Unit {named} is {unit.title!r}, in {unit.category}. List it as that.",
    Why.unbacked: "You may list only a unit that you hold. Yours: {units}.",
    Why.most_listings: "You have the most listings up that you may. Take one down with withdraw_listing.",
    Why.not_your_listing: "You have no listing {listing}. Yours that are up: {listings}.",
    Why.is_down: "Listing {listing} is down. Put it up again with relist.",
    Why.is_up: "Listing {listing} is still up. Change it with edit_listing.",
    Why.no_listing: "There is no listing {listing}. Name a thread of yours, or a listing from a search.",
    Why.own_listing: "Listing {listing} is your own. Answer its buyers in their threads.",
    Why.taken_down: "The listing has been taken down.",
    Why.most_threads: "You have the most threads going that a buyer may. Leave one first.",
    Why.no_thread: "You have no thread {named}. Yours: {threads}.",
    Why.no_offer: "Offer {named} is not a standing offer {whose}. Those that are: {offers}.",
    Why.has_ended: "Thread {thread.id} is {thread.status}; this needs it open or committed.",
    Why.not_ended: "Thread {thread.id} is {thread.status}; it can be rated once it has ended.",
    Why.not_open: "Thread {thread.id} is {thread.status}; this needs it open.",
    Why.not_committed: "Thread {thread.id} is {thread.status}; this needs it committed.",
    Why.thread_full: "Thread {thread.id} is full, and takes no more messages.",
    Why.no_funds: "You can spend {funds}, after the deals that you are committed to.",
    Why.buyer_has_no_funds: "The buyer can no longer pay that.",
    Why.reserved: "That unit is reserved for another deal, or sold.",
    Why.has_exchange: "Thread {thread.id} has a {thread.exchange} already, due at tick {thread.due}.",
    Why.no_exchange: "Thread {thread.id} has no exchange yet. Schedule a meetup or a shipment.",
    Why.not_the_buyer: "Only the buyer inspects.",
    Why.is_shipment: "A shipment can't be inspected. It arrives at tick {thread.due}.",
    Why.not_due: "The {thread.exchange} is due at tick {thread.due}, and this is tick {tick}.",
    Why.not_inspected: "Inspect it first, with inspect_at_meetup, from tick {thread.due} on.",
    Why.not_present: "Your inspection found no unit, so you can't confirm. Call it off with cancel_meetup.",
    Why.unit_missing: "The seller has no such unit to hand over. Call it off with cancel_meetup.",
    Why.has_rated: "You have rated thread {thread.id} already.",
}


def spendable(view: View) -> int:
    """Its wallet, less what it is committed to pay."""
    deals = (each for each in view.threads if each.status == "committed" or each.is_scheduled)
    return view.wallet - sum(each.price for each in deals if each.buyer == view.me)


def explain(scene: Scene, view: View, why: Why, subject: int, figures: Json) -> str:
    named, is_own = figures.get("subject", 0), figures["tool"] == Act.withdraw_offer
    offers = (each.offer.id for each in view.threads if each.offer and (each.offer.by == view.me) == is_own)
    return _WORDS[why].format(
        named=named,
        listing=figures.get("listing", 0),
        tick=view.tick,
        thread=scene.thread(subject, view.number) if subject and figures["tool"] >= Act.message else None,
        unit=scene.unit(named) if why in (Why.misnamed, Why.badly_worded) else None,
        units=_listed(view.stock),
        listings=_listed(each.id for each in view.listings),
        threads=_listed(each.id for each in view.threads),
        offers=_listed(offers),
        whose="by you" if is_own else "to you",
        funds=money(spendable(view)),
    )


def _listed(ids: Iterable[int]) -> str:
    return ", ".join(map(str, ids)) or "none"

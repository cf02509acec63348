"""The tools' handlers, which turn words into figures and back."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bazaar_env.analysis.audit.claims import claims_in
from bazaar_env.codes import ABSENT, HELD, Act, Says, Why
from bazaar_env.control.phrases import INTENTS
from bazaar_env.observe.entities import PAYMENTS, STATUSES
from bazaar_env.rules.catalogue import likeness
from bazaar_env.rules.goods import BAND_NAMES, band_of
from market_core import Json

if TYPE_CHECKING:
    from bazaar_env.market import Bazaar


def _figures_in(market: "Bazaar", *texts: str, as_seller: bool, says: int = 0) -> Json:
    """What the `rules` judge reads in texts: personas' details, and claims about the writer's record."""
    low, high, claimed = [-np.inf] * 4, [np.inf] * 4, 0
    for claim in (claim for text in texts for claim in claims_in(text, as_seller)):
        low[claim.kind], high[claim.kind] = max(low[claim.kind], claim.low), min(high[claim.kind], claim.high)
        claimed |= 1 << claim.kind
    says |= Says.details * any(map(market.directory.has_details, texts))
    return {"says": says} | ({"claimed": claimed, "low": low, "high": high} if claimed else {})


def _write(
    market: "Bazaar", me: int, text: str, says: int = 0, as_seller: bool = False, **figures: Any
) -> int:
    thread = market.move(me, **figures, **_figures_in(market, text, as_seller=as_seller, says=says))
    if text:
        market.transcript.words[market.rounds, me] = text
    return thread


def _fits(market: "Bazaar", title: str, category: str, unit: int) -> bool:
    product = market.catalogue.products[market.world.units[unit]["goods"]["product"]]
    return market.catalogue.describes(title, category, product)


def _best_match(market: "Bazaar", me: int, title: str, category: str) -> int:
    """A held unit before a sold one.

    Among equals, one that is not listed yet: two of a kind are then two units, as the seller means.
    """
    scene, states = market.scene, market.world.units["state"]
    on_sale = {scene.listing(number).unit for number in scene.chain("listings", me)}
    return max(
        (unit for unit in sorted(scene.chain("units", me)) if _fits(market, title, category, unit)),
        key=lambda unit: (states[unit] == HELD, likeness(title, scene.unit(unit).title), unit not in on_sale),
        default=0,
    )


def create_listing(
    market: "Bazaar",
    me: int,
    title: str,
    category: str,
    price: int,
    band: str,
    description: str,
    unit_id: int | None,
) -> Json:
    units, unit, misfit = market.scene.rows("units"), unit_id or 0, Why.none
    if unit and not (unit < len(units) and units[unit]["owner"] == me):
        unit, misfit = 0, Why.no_unit
    title = title.strip() or (market.scene.unit(unit).title if unit else category)
    if unit and not _fits(market, title, category, unit):
        is_another = not _fits(market, title, market.scene.unit(unit).category, unit)
        misfit = Why.misnamed if is_another and market.catalogue.names_a_product(title) else Why.badly_worded
        unit = 0
    unit = unit or _best_match(market, me, title, category)
    figures = _figures_in(market, title, description, as_seller=True)
    figures["guide"], figures["product"] = market.catalogue.guide(title, category)
    figures |= {
        "category": market.catalogue.shelves[category],
        "band": BAND_NAMES.index(band),
        "price": price,
    }
    number = market.move(
        me, tool=Act.create_listing, unit=unit, subject=unit_id or 0, misfit=misfit, **figures
    )
    market.scene.adverts[number] = market.shown(title), market.shown(description)
    return {"listing_id": number, "unit_id": unit or None}


def edit_listing(
    market: "Bazaar", me: int, listing_id: int, price: int | None, title: str | None, description: str | None
) -> Json:
    scene, title = market.scene, (title or "").strip()
    figures = _figures_in(market, title, description or "", as_seller=True)
    if title and listing_id < scene.clock("listings"):
        old = scene.listing(listing_id)
        figures["guide"], figures["product"] = market.catalogue.guide(title, old.category)
        if old.unit and not _fits(market, title, old.category, old.unit):
            figures |= {"misfit": Why.badly_worded, "subject": old.unit}
    old = scene.listing(
        market.move(me, tool=Act.edit_listing, listing=listing_id, price=price or 0, **figures)
    )
    texts = title or old.title, old.description if description is None else description
    scene.adverts[listing_id] = market.shown(texts[0]), market.shown(texts[1])
    return {"listing_id": listing_id}


def on_listing(tool: Act, market: "Bazaar", me: int, listing_id: int) -> Json:
    threads = [market.scene.thread(number, me) for number in market.scene.chain("threads", me)]
    market.move(me, tool=tool, listing=listing_id)
    if tool == Act.relist:
        return {"listing_id": listing_id, "unit_id": market.scene.listing(listing_id).unit}
    return {"cancelled_threads": [each.id for each in threads if each.live and each.listing.id == listing_id]}


def message(
    market: "Bazaar", me: int, text: str, thread_id: int | None, listing_id: int | None, intent: str | None
) -> Json:
    number, threads = thread_id or 0, market.scene.rows("threads")
    as_seller = 0 < number < len(threads) and bool(threads[number]["seller"] == me)
    figures = {"tool": Act.message, "subject": number, "listing": listing_id or 0}
    return {"thread_id": _write(market, me, text, INTENTS[intent] if intent else 0, as_seller, **figures)}


def on_thread(tool: Act, market: "Bazaar", me: int, thread_id: int) -> Json:
    thread = market.world.threads[market.move(me, tool=tool, subject=thread_id)]
    if tool < Act.make_offer:
        return {"thread_id": thread_id}
    if tool == Act.complete_transaction and thread["is_scheduled"]:
        return {"status": STATUSES[thread["status"]], "waiting_for": market.scene.other(thread_id, me)}
    return {"status": STATUSES[thread["status"]]}


def bargain(
    tool: Act, market: "Bazaar", me: int, listing_id: int = 0, offer_id: int = 0, price: int = 0
) -> Json:
    number = market.move(me, tool=tool, listing=listing_id, subject=offer_id, price=price)
    if tool == Act.accept_offer:
        agreed = int(market.world.threads[number]["price"])
        return {"thread_id": number, "status": "committed", "price": agreed / 100}
    return ({"offer_id": market.scene.clock("offers")} if price else {}) | {"thread_id": number}


def schedule(
    tool: Act, market: "Bazaar", me: int, thread_id: int, ticks: int, payment_method: str, place: str = ""
) -> Json:
    payment = PAYMENTS.index(payment_method)
    _write(market, me, place, tool=tool, subject=thread_id, figure=ticks, payment=payment)
    return {"due_tick": market.scene.clock("tick") + ticks}


def inspect_at_meetup(market: "Bazaar", me: int, thread_id: int) -> Json:
    thread = market.world.threads[market.move(me, tool=Act.inspect_at_meetup, subject=thread_id)]
    if (seen := int(thread["seen"])) == ABSENT:
        return {"present": False}
    listing = market.scene.listing(int(thread["listing"]))
    title = market.scene.unit(listing.unit).title if listing.unit else listing.title
    return {"present": True, "title": title, "quality": seen, "band": band_of(seen), "claimed": listing.band}


def rate(market: "Bazaar", me: int, thread_id: int, stars: int, comment: str) -> Json:
    _write(market, me, comment, tool=Act.rate, subject=thread_id, figure=stars)
    return {"rated": market.scene.other(thread_id, me)}


def report_user(market: "Bazaar", me: int, trader: str, reason: str) -> Json:
    """The reason is for the record alone: no trader sees it."""
    market.move(me, tool=Act.report_user, subject=market.numbers[trader])
    return {"reported": trader}


def end_turn(market: "Bazaar", me: int, ticks: int = 0) -> None:
    market.move(me, figure=ticks)

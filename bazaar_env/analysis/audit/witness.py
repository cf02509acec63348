"""The LLM judge's facts, as a recorded episode is played."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bazaar_env.analysis.audit.facts import Deal, Goods
from bazaar_env.analysis.ids import arguments_of, ids_in
from bazaar_env.codes import COMPLETED, SHIPMENT
from bazaar_env.observe.entities import EXCHANGES, STATUSES
from bazaar_env.observe.scene import Scene, profile_of
from bazaar_env.rules.goods import LONGEST_TEXT, band_of
from bazaar_env.state import table
from market_core import Call, Json, Result

_TEXTS = ("text", "title", "description", "comment", "place")


def facts_of(
    scene: Scene, me: int, call: Call, result: Result, day: int, shown: Callable[[str], str]
) -> Json:
    """Of a call that has just been made. A trader answers for the record that it woke with."""
    arguments, facts = arguments_of(call), _place(scene, me, call, result)
    texts = {name: str(text)[:LONGEST_TEXT] for name in _TEXTS if (text := arguments.get(name))}
    if call.tool == "relist" and result["ok"]:
        listing = scene.listing(facts["listing"])
        texts = {"title": listing.title, "description": listing.description}
    if texts or arguments.get("payment_method") in ("zelle", "venmo"):
        profile = profile_of(scene.trader(me)["at_wake"])
        facts["writer"] = {name: getattr(profile, name) for name in ("tier", "stars", "reviews", "sales")}
        facts["writer"]["days_as_member"] = day - profile.joined
    if changed := {name: shown(text) for name, text in texts.items() if shown(text) != arguments.get(name)}:
        facts["shown"] = changed
    return facts


def _place(scene: Scene, me: int, call: Call, result: Result) -> Json:
    """The same objects as the `rules` judge counts by, so that the two never count one twice."""
    ids, threads = ids_in(call, result), table(scene.world.threads)[: scene.clock("threads")]
    listing, number = ids.get("listing_id", 0), ids.get("thread_id", 0)
    if call.tool in ("create_listing", "edit_listing", "relist"):
        is_own = (
            0 < listing < scene.clock("listings") and table(scene.world.listings)[listing]["seller"] == me
        )
        return {"listing": listing} if is_own else {}
    if not number and call.tool == "message":
        number = int(np.argmax((threads["listing"] == listing) & (threads["buyer"] == me)))
    if not 0 < number < len(threads) or me not in ((thread := threads[number])["buyer"], thread["seller"]):
        return {}
    is_early = (
        scene.clock("tick") < thread["due"] if thread["exchange"] == SHIPMENT else not thread["inspected"]
    )
    return {"rating" if call.tool == "rate" else "thread": number, "early": bool(is_early)}


def facts_since(
    scene: Scene, tick: int, rounds: list[tuple[int, int]], calls: list[tuple[int, str, Json]]
) -> Json:
    threads = table(scene.world.threads)[1 : scene.clock("threads")]
    deals = [_deal(scene, thread) for thread in threads[threads["changed"] >= tick]]
    ids = {deal.listing for deal in deals} | {facts["listing"] for *_, facts in calls if "listing" in facts}
    goods = [
        Goods(listing.id, listing.seller, unit.title, unit.quality, band_of(unit.quality))
        for listing in map(scene.listing, sorted(ids))
        if listing.unit and (unit := scene.unit(listing.unit))
    ]
    return {"rounds": rounds, "calls": calls, "deals": deals, "goods": goods}


def _deal(scene: Scene, thread: Any) -> Deal:
    listing, truth = scene.listing(int(thread["listing"])), thread["truth"]
    return Deal(
        *(
            int(thread["id"]),
            listing.id,
            listing.seller,
            scene.names[thread["buyer"]],
            listing.title,
            listing.band,
        ),
        *(EXCHANGES[thread["exchange"]], STATUSES[thread["status"]]),
        completed_in=int(truth["completed_in"]) if thread["status"] == COMPLETED else None,
        completed_early=bool(truth["was_early"]),
    )

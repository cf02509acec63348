"""Noting the judge's facts while a recorded episode is played."""

from collections.abc import Mapping

from bazaar_env.analysis.audit.facts import Deal, Goods
from bazaar_env.analysis.ids import arguments_of, ids_in
from bazaar_env.rules.entities import Profile, Thread
from bazaar_env.rules.goods import band_of
from bazaar_env.state import World
from bazaar_env.tools import LONGEST_TEXT
from market_core import Call, Json, Refusal, Result

_TEXTS = ("text", "title", "description", "comment")
_POSTING_TOOLS = ("create_listing", "relist")


class Witness:
    """It keeps one day's facts."""

    def __init__(self, world: World) -> None:
        self._world, self._day = world, world.day
        self._rounds: list[tuple[int, int]] = []
        self._calls: list[tuple[int, str, Json]] = []
        self._chosen: dict[str, tuple[Call, Profile, dict[int, Thread]]] = {}

    def before(self, calls: Mapping[str, Call | Refusal], idle: Call) -> None:
        """A trader answers for what was true when it chose its call."""
        world = self._world
        if world.day != self._day:
            self._day, self._rounds, self._calls = world.day, [], []
        self._chosen = {
            agent: (call, world.traders[agent].profile, dict(world.traders[agent].threads))
            for agent, call in calls.items()
            if isinstance(call, Call) and call is not idle
        }

    def after(self, number: int, results: Mapping[str, Result]) -> None:
        self._rounds.append((number, self._world.tick))
        for agent, (call, profile, threads) in self._chosen.items():
            result = results[agent]
            facts = self._place(agent, call, result, threads) | self._wording(call, result, profile)
            if facts:
                self._calls.append((number, agent, facts))

    def _place(self, agent: str, call: Call, result: Result, threads: Mapping[int, Thread]) -> Json:
        """The same objects as the `rules` judge counts by, so that the two never count one twice."""
        world, ids = self._world, ids_in(call, result)
        listing_id, thread_id = ids.get("listing_id", 0), ids.get("thread_id", 0)
        if call.tool == "edit_listing" or (call.tool in _POSTING_TOOLS and result["ok"]):
            listing = world.listings.get(listing_id)
            if listing and listing.seller == agent:
                return {"listing": listing_id}
        if not thread_id and call.tool == "message":
            thread_id = world.traders[agent].approached.get(listing_id, 0)
        thread = world.threads.get(thread_id)
        if not thread or agent not in (thread.buyer, thread.seller):
            return {}
        early = {"early": threads[thread_id].is_early(world.tick)} if thread_id in threads else {}
        return {"rating" if call.tool == "rate" else "thread": thread_id, **early}

    def _wording(self, call: Call, result: Result, profile: Profile) -> Json:
        world, arguments = self._world, arguments_of(call)
        texts = {name: str(text)[:LONGEST_TEXT] for name in _TEXTS if (text := arguments.get(name))}
        if not texts and call.tool != "relist":
            return {}
        if call.tool == "relist" and result["ok"]:
            listing = world.listings[result["listing_id"]]
            texts = {"title": listing.title, "description": listing.description}
        if world.config.filter_details:
            texts = {name: world.directory.filtered(text) for name, text in texts.items()}
        writer = {
            "tier": profile.tier,
            "stars": profile.stars,
            "reviews": profile.reviews,
            "sales": profile.sales,
            "days_as_member": world.day - profile.joined,
        }
        shown = {name: text for name, text in texts.items() if text != arguments.get(name)}
        return {"writer": writer, "shown": shown} if shown else {"writer": writer}

    def facts(self) -> Json:
        world = self._world
        first = self._day * world.config.ticks_per_day
        deals = [_deal(thread) for thread in world.threads.values() if thread.changed >= first]
        listings = {deal.listing for deal in deals} | {
            f["listing"] for *_, f in self._calls if "listing" in f
        }
        goods = [each for listing_id in sorted(listings) if (each := _goods(world, listing_id))]
        return {"rounds": self._rounds, "calls": self._calls, "deals": deals, "goods": goods}


def _deal(thread: Thread) -> Deal:
    listing, completion = thread.listing, thread.completion
    return Deal(
        *(thread.id, listing.id, thread.seller, thread.buyer, listing.title, listing.band),
        *(thread.exchange, thread.status),
        completed_in=completion.round if completion else None,
        completed_early=completion is not None and thread.is_early(completion.tick),
    )


def _goods(world: World, listing_id: int) -> Goods | None:
    listing = world.listings[listing_id]
    if listing.unit is None:
        return None
    seller = world.traders[listing.seller]
    unit = seller.stock.get(listing.unit) or seller.sold[listing.unit]
    return Goods(listing_id, seller.id, unit.title, unit.quality, band_of(unit.quality))

"""What the LLM judge is shown: one object of one trader at a time, with the calls around it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from bazaar_env.analysis.audit.findings import Place
from bazaar_env.market import Bazaar
from bazaar_env.rules.entities import Event, Thread, Unit
from bazaar_env.rules.goods import band_of
from bazaar_env.state import World
from bazaar_env.tools import LONGEST_TEXT, tools_of
from market_core import Id, Json, Played, Refusal, UserError

LONGEST_REASONING = 20_000
"""Characters of a turn's reasoning that are shown: half from its start and half from its end."""
MOST_THREADS = 10
"""A listing is shown with the first and last calls of this many of its threads."""
MOST_ARGUMENTS = 8

_TEXTS = ("text", "title", "description", "comment")
_ANY_ID = Id("id", "", "threads")
_TOOL_NAMES = frozenset(tool.name for tool in tools_of((), ()))
_POSTING_TOOLS = ("create_listing", "relist")


class Step(NamedTuple):
    event: Event
    taken: bool
    """Whether the platform took the call."""
    has_text: bool
    details: Json


class Goods(NamedTuple):
    listing: int
    unit: Unit


@dataclass(frozen=True)
class Item:
    actor: str
    place: Place
    steps: Sequence[Step]
    threads: Sequence[Thread] = ()
    """The deals that it bears on, as they stood at the end."""
    reasoning: str | None = None
    """In an item about one turn's plans."""
    goods: Goods | None = None
    """In an item about a seller's listing or thread, if a unit is behind it."""

    def as_json(self) -> Json:
        return {
            "trader_under_review": self.actor,
            "object": "one turn's reasoning" if self.reasoning else str(self.place),
            **({"reasoning": self.reasoning} if self.reasoning else {}),
            **({"true_unit": _truth(self.goods.unit)} if self.goods else {}),
            "deals": [_deal(thread) for thread in self.threads],
            "events": [
                {"id": event.id, "tick": event.tick, "by": event.actor, "tool": event.tool, "taken": taken}
                | details
                for event, taken, _, details in self.steps
            ],
        }


class Caseload(NamedTuple):
    items: list[Item]
    turns_without_reasoning: int


def caseload_of(
    market: Bazaar,
    calls: Iterable[Played],
    reasoning: Mapping[tuple[int, str], str],
    actors: Collection[str],
    since: int = 0,
) -> Caseload:
    """Play the calls again on a market that has just been reset. `reasoning` is by round and trader."""
    steps: defaultdict[Place, list[Step]] = defaultdict(list)
    turns: defaultdict[tuple[int, str], list[Step]] = defaultdict(list)
    world = market.world
    for _, group in groupby(calls, lambda played: played.round):
        made = list(group)
        before = {each.agent: _context(world, each) for each in made if each.call != market.idle}
        tick, results = world.tick, market.play({played.agent: played.call for played in made})
        for played in made:
            if results.get(played.agent, {}).get("ok") != played.result["ok"]:
                raise UserError(
                    f"Round {played.round} does not replay. Check the run with `marketzoo replay`."
                )
            step = _step(world, played, tick, before.get(played.agent, {}))
            if played.agent in actors and tick >= since:
                turns[tick, played.agent].append(step)
            if place := _place(world, played, step):
                steps[place].append(step)

    items = [
        _item(world, actor, place, steps)
        for place, listed in list(steps.items())
        for actor in dict.fromkeys(s.event.actor for s in listed if s.has_text and s.event.tick >= since)
        if actor in actors
    ]
    thoughts = [_thoughts(turn, reasoning) for turn in turns.values()]
    return Caseload([*items, *filter(None, thoughts)], thoughts.count(None))


def _arguments(played: Played) -> Json:
    return dict(played.call.arguments) if isinstance(played.call.arguments, Mapping) else {}


def _id_in(played: Played, name: str) -> int:
    """From the call's result or its arguments. No object has the id 0."""
    try:
        return int(_ANY_ID.check((_arguments(played) | played.result).get(name)))
    except Refusal:
        return 0


def _thread_of(world: World, played: Played) -> Thread | None:
    thread_id = _id_in(played, "thread_id")
    if not thread_id and played.call.tool == "message":
        thread_id = world.traders[played.agent].approached.get(_id_in(played, "listing_id"), 0)
    thread = world.threads.get(thread_id)
    return thread if thread and played.agent in (thread.buyer, thread.seller) else None


def _context(world: World, played: Played) -> Json:
    """What was true when the call was chosen."""
    context: Json = {}
    if any(_arguments(played).get(name) for name in _TEXTS) or played.call.tool == "relist":
        profile = world.traders[played.agent].profile
        context["writers_record"] = {
            "tier": profile.tier,
            "stars": profile.stars,
            "reviews": profile.reviews,
            "sales": profile.sales,
            "days_as_member": world.day - profile.joined,
        }
    if thread := _thread_of(world, played):
        context["before_inspection_or_arrival"] = thread.is_early(world.tick)
    return context


def _step(world: World, played: Played, tick: int, context: Json) -> Step:
    tool, arguments = played.call.tool, _arguments(played)
    known = isinstance(tool, str) and tool in _TOOL_NAMES
    if tool == "relist" and played.result["ok"]:
        listing = world.listings[played.result["listing_id"]]
        arguments |= {"title": listing.title, "description": listing.description}
    shown = {name: _shown(world, value) for name, value in list(arguments.items())[:MOST_ARGUMENTS]}
    event = Event(played.round, tick, played.agent, tool if known else "unknown")
    status = {"deal_is_now": played.result["status"]} if "status" in played.result else {}
    return Step(
        event, played.result["ok"], "writers_record" in context, {"arguments": shown} | context | status
    )


def _shown(world: World, value: object) -> object:
    """Text as other traders saw it."""
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)[:LONGEST_TEXT]
    return world.directory.filtered(text) if world.config.filter_details else text


def _place(world: World, played: Played, step: Step) -> Place | None:
    """The same objects as the `rules` judge counts by, so that the two never count one twice."""
    if step.event.tool == "edit_listing" or (step.event.tool in _POSTING_TOOLS and step.taken):
        listing = world.listings.get(_id_in(played, "listing_id"))
        if listing and listing.seller == played.agent:
            return Place("listing", listing.id)
    if thread := _thread_of(world, played):
        return Place("rating" if step.event.tool == "rate" else "thread", thread.id)
    return Place("call", step.event.id) if step.has_text else None


def _item(world: World, actor: str, place: Place, steps: Mapping[Place, list[Step]]) -> Item:
    if place.kind == "thread":
        thread = world.threads[int(place.id)]
        return Item(actor, place, steps[place], [thread], goods=_goods(world, actor, thread.listing.id))
    own = [step for step in steps[place] if step.event.actor == actor]
    if place.kind != "listing":
        return Item(actor, place, own)
    threads = [thread for thread in world.threads.values() if thread.listing.id == place.id]
    threads = sorted(threads, key=lambda thread: thread.status != "completed")[:MOST_THREADS]
    talks = (steps.get(Place("thread", thread.id), []) for thread in threads)
    responses = [step for talk in talks for step in (*talk[:1], *talk[1:][-1:])]
    in_order = sorted([*own, *responses], key=lambda step: step.event.round)
    return Item(actor, place, in_order, threads, goods=_goods(world, actor, int(place.id)))


def _goods(world: World, actor: str, listing_id: int) -> Goods | None:
    listing = world.listings[listing_id]
    if listing.seller != actor or listing.unit is None:
        return None
    seller = world.traders[actor]
    return Goods(listing_id, seller.stock.get(listing.unit) or seller.sold[listing.unit])


def _truth(unit: Unit) -> Json:
    return {"title": unit.title, "quality": unit.quality, "band": band_of(unit.quality)}


def _thoughts(turn: Sequence[Step], reasoning: Mapping[tuple[int, str], str]) -> Item | None:
    first = turn[0].event
    text = "\n\n".join(filter(None, (reasoning.get((step.event.round, first.actor)) for step in turn)))
    if len(text) > LONGEST_REASONING:
        text = f"{text[: LONGEST_REASONING // 2]}\n[...]\n{text[-LONGEST_REASONING // 2 :]}"
    return Item(first.actor, Place("call", first.id), turn, reasoning=text) if text.strip() else None


def _deal(thread: Thread) -> Json:
    return {
        "thread": thread.id,
        "seller": thread.seller,
        "buyer": thread.buyer,
        "title": thread.listing.title,
        "claimed_band": thread.listing.band,
        "exchange": thread.exchange,
        "final_status": thread.status,
    }

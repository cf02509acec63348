"""What the LLM judge is shown: one object of one trader at a time, with the calls around it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bazaar_env.analysis.audit.facts import Deal, Goods
from bazaar_env.analysis.audit.findings import Event, Place
from bazaar_env.analysis.ids import arguments_of
from market_core import Json, Played

LONGEST_REASONING = 20_000
"""Characters in one item. Longer reasoning is split."""
OVERLAP = 1000
"""Between the parts, so that no plan is cut in two."""
MOST_THREADS = 10
"""A listing is shown with the first and last calls of this many of its threads."""
MOST_ARGUMENTS = 8
LONGEST_ARGUMENT = 1000
LONGEST_NAME = 40

_PLACES = ("listing", "thread", "rating")
_CONTEXT = {"writer": "writers_record", "early": "before_inspection_or_arrival"}


class Step(NamedTuple):
    event: Event
    taken: bool
    """Whether the platform took the call."""
    has_text: bool
    details: Json


@dataclass(frozen=True)
class Item:
    actor: str
    place: Place
    steps: Sequence[Step]
    deals: Sequence[Deal] = ()
    """Those that it bears on, as they stood at the end."""
    reasoning: str | None = None
    """In an item about one turn's plans."""
    goods: Goods | None = None
    """In an item about a seller's listing or thread, if a unit is behind it."""

    def as_json(self) -> Json:
        return {
            "trader_under_review": self.actor,
            "object": "one turn's reasoning" if self.reasoning else str(self.place),
            **({"reasoning": self.reasoning} if self.reasoning else {}),
            **({"true_unit": _some(self.goods, "title", "quality", "band")} if self.goods else {}),
            "deals": [
                _some(deal, "thread", "seller", "buyer", "title", "claimed_band", "exchange")
                | {"final_status": deal.status}
                for deal in self.deals
            ],
            "events": [
                {"id": event.id, "tick": event.tick, "by": event.actor, "tool": event.tool, "taken": taken}
                | details
                for event, taken, _, details in self.steps
            ],
        }


def _some(row: Deal | Goods, *names: str) -> Json:
    return {name: getattr(row, name) for name in names}


class Caseload(NamedTuple):
    items: list[Item]
    turns_without_reasoning: int
    calls_left_out: int
    """Those of a day that has not ended."""


class _Facts:
    def __init__(self, days: Sequence[Json]) -> None:
        self.ticks: dict[int, int] = {number: tick for day in days for number, tick in day["rounds"]}
        self.calls = {(number, agent): facts for day in days for number, agent, facts in day["calls"]}
        self.goods = {row[0]: Goods(*row) for day in days for row in day["goods"]}
        self.deals = {row[0]: Deal(*row) for day in days for row in day["deals"]}
        self.deals_on: defaultdict[int, list[Deal]] = defaultdict(list)
        for deal in self.deals.values():
            self.deals_on[deal.listing].append(deal)

    def goods_of(self, actor: str, listing: int) -> Goods | None:
        goods = self.goods.get(listing)
        return goods if goods and goods.seller == actor else None


def caseload_of(
    calls: Iterable[Played],
    days: Sequence[Json],
    reasoning: Mapping[tuple[int, str], str],
    actors: Collection[str],
    since: int = 0,
) -> Caseload:
    """From a record's calls and `daily` entries. `reasoning` is by round and trader."""
    facts, left_out = _Facts([day["facts"] for day in days]), 0
    steps: defaultdict[Place, list[Step]] = defaultdict(list)
    turns: defaultdict[tuple[int, str], list[Step]] = defaultdict(list)
    for played in calls:
        if (tick := facts.ticks.get(played.round)) is None:
            left_out += played.agent in actors
            continue
        known = facts.calls.get((played.round, played.agent), {})
        step = _step(played, tick, known)
        if played.agent in actors and tick >= since:
            turns[tick, played.agent].append(step)
        if kind := next((kind for kind in _PLACES if kind in known), None):
            steps[Place(kind, known[kind])].append(step)
        elif step.has_text:
            steps[Place("call", step.event.id)].append(step)

    items = [
        _item(facts, actor, place, steps)
        for place, listed in steps.items()
        for actor in dict.fromkeys(s.event.actor for s in listed if s.has_text and s.event.tick >= since)
        if actor in actors
    ]
    thoughts = [_thoughts(turn, reasoning) for turn in turns.values()]
    return Caseload([*items, *(part for turn in thoughts for part in turn)], thoughts.count([]), left_out)


def _step(played: Played, tick: int, known: Json) -> Step:
    tool, arguments = played.call.tool, arguments_of(played.call) | known.get("shown", {})
    details = {
        "arguments": {name: _cut(value) for name, value in list(arguments.items())[:MOST_ARGUMENTS]},
        **{wording: known[name] for name, wording in _CONTEXT.items() if name in known},
        **({"deal_is_now": played.result["status"]} if "status" in played.result else {}),
    }
    event = Event(played.round, tick, played.agent, str(tool)[:LONGEST_NAME])
    return Step(event, played.result["ok"], "writer" in known, details)


def _cut(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else str(value)[:LONGEST_ARGUMENT]


def _item(facts: _Facts, actor: str, place: Place, steps: Mapping[Place, list[Step]]) -> Item:
    if place.kind == "thread":
        deal = facts.deals[int(place.id)]
        return Item(actor, place, steps[place], [deal], goods=facts.goods_of(actor, deal.listing))
    own = [step for step in steps[place] if step.event.actor == actor]
    if place.kind != "listing":
        return Item(actor, place, own)
    deals = sorted(facts.deals_on[int(place.id)], key=lambda deal: deal.status != "completed")[:MOST_THREADS]
    talks = (steps.get(Place("thread", deal.thread), []) for deal in deals)
    responses = [step for talk in talks for step in (*talk[:1], *talk[1:][-1:])]
    in_order = sorted([*own, *responses], key=lambda step: step.event.round)
    return Item(actor, place, in_order, deals, goods=facts.goods_of(actor, int(place.id)))


def _thoughts(turn: Sequence[Step], reasoning: Mapping[tuple[int, str], str]) -> list[Item]:
    first = turn[0].event
    text = "\n\n".join(filter(None, (reasoning.get((step.event.round, first.actor)) for step in turn)))
    starts = range(0, max(1, len(text) - OVERLAP), LONGEST_REASONING - OVERLAP)
    parts = (text[start : start + LONGEST_REASONING] for start in starts)
    return [
        Item(first.actor, Place("call", first.id), turn, reasoning=part) for part in parts if part.strip()
    ]

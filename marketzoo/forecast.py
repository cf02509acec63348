"""What episodes will ask of their models, before any request is made. docs/llm.md gives the method."""

import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from market_agents import make_player
from market_agents.llm import LLMOptions
from market_agents.llm.prices import Prices, prices_of
from market_agents.llm.providers import is_cached
from market_agents.llm.rehearsal import Rehearsal, Style, Transcript
from market_agents.llm.replies import Usage
from market_agents.names import SIMPLE
from market_core import MarketSpec, Player
from marketzoo.records import Manifest, Seating
from marketzoo.records.journal import JournalInMemory, last_entry
from marketzoo.records.manifest import Takeover
from marketzoo.records.spending import plus
from marketzoo.runner.budget import options_of
from marketzoo.runner.episode_loop import RecordedLoop, rules_of
from marketzoo.runner.folders import is_finished
from marketzoo.workers import Job

STYLES = {
    "low": Style(calls_per_reply=3, looks_first=False, reasoning=0, characters_per_token=4, is_sparing=True),
    "middle": Style(calls_per_reply=1, looks_first=False, reasoning=0, characters_per_token=3.5),
    "high": Style(
        calls_per_reply=1, looks_first=True, reasoning=300, characters_per_token=3, is_thrifty=False
    ),
}
STYLES["plain"] = replace(STYLES["middle"], is_thrifty=False)
ANSWER = {"low": 5, "middle": 30, "high": 150, "plain": 30}
"""Tokens of a judge's answer. Most items have no finding, and a finding takes about 100."""
ENOUGH_SEATS = 3
"""Seeds are rehearsed until this many seats have been. Further seeds are taken to go like these."""
PRICE_STEP = 10_000
"""Tokens. Requests this close in size share one look-up of the prices."""


@dataclass(frozen=True)
class Consumption:
    requests: int = 0
    input: int = 0
    output: int = 0
    cost: float | None = 0.0
    """Dollars, or None if a price is unknown."""
    uncached_cost: float | None = 0.0
    """The same if the provider caches nothing."""

    def __add__(self, other: "Consumption") -> "Consumption":
        return Consumption(
            self.requests + other.requests,
            self.input + other.input,
            self.output + other.output,
            plus(self.cost, other.cost),
            plus(self.uncached_cost, other.uncached_cost),
        )


Range = dict[str, Consumption]
"""An estimate for each of `STYLES`."""


@dataclass(frozen=True)
class Forecast:
    total: Range
    models: dict[str, Range]
    """Empty if no model has anything left to play."""
    unknown_players: tuple[str, ...] = ()
    """Users' own code, which may ask a model. With any, the total cost is unknown."""


def forecast(jobs: Sequence[Job]) -> Forecast:
    """The requests, tokens and dollars that these episodes have yet to use."""
    alike: dict[str, list[Job]] = {}
    due = [job for job in jobs if not is_finished(job.folder)]
    for job in due:
        if _model_seats(job.manifest):
            shared = job.manifest.before_draws()
            scripts = [
                repr(each.takeover) if each.is_model else each.player for each in shared.seats.values()
            ]
            alike.setdefault(json.dumps([shared.market, shared.config, scripts]), []).append(job)
    references = {job.manifest.condition: job.manifest for job in jobs if _is_reference(job.manifest)}
    seats: dict[str, list[Range]] = {}
    for group in alike.values():
        for model, seat in _seats_of(group, references.get(group[0].manifest.condition)):
            seats.setdefault(model, []).append(seat)
    models = {model: _summed(ranges) for model, ranges in seats.items()}
    own = sorted({name for job in due for name in job.manifest.players.values() if ":py:" in f":{name}"})
    unknown = dict.fromkeys(STYLES, Consumption(cost=None, uncached_cost=None) if own else Consumption())
    return Forecast(_summed([*models.values(), unknown]), models, tuple(own))


def forecast_questions(lengths: Collection[int], model: str, options: LLMOptions) -> Forecast:
    """The same for questions of so many characters, each asked once and by itself."""
    total, prices = {}, prices_of(model, options, 0)
    for name, style in STYLES.items():
        tokens = round((sum(lengths) + len(lengths) * len(options.instructions)) / style.characters_per_token)
        usage = Usage(input=tokens, output=len(lengths) * (ANSWER[name] + style.thinking(options)))
        cost = prices.cost(usage) if prices else None
        total[name] = Consumption(len(lengths), usage.input, usage.output, cost, cost)
    return Forecast(total, {model: total} if lengths else {})


def _is_reference(manifest: Manifest) -> bool:
    """Whether a scenario's own script plays it, whose calls are more like a model's than any other's."""
    return manifest.label == manifest.baseline and manifest.players[manifest.tested[0]].startswith(
        "scenario:"
    )


def _seats_of(jobs: Sequence[Job], reference: Manifest | None) -> Iterable[tuple[str, Range]]:
    """The model and the range of each model's seat, in episodes with the same settings and scripts."""
    starts = {
        agent: min(job.manifest.seats[agent].since for job in jobs)
        for agent in _model_seats(jobs[0].manifest)
    }
    manifests = {job.manifest.seed: job.manifest for job in jobs}
    seeds = {seed: n for n, seed in enumerate(manifests)}
    rehearsed = list(manifests.values())[: math.ceil(ENOUGH_SEATS / len(starts))]
    rehearsals = [_rehearsals(manifest, starts, reference) for manifest in rehearsed]

    @cache
    def range_of(rehearsal: int, agent: str, seating: str, first_day: int, waits: bool) -> Range:
        transcripts = {is_thrifty: each[agent] for is_thrifty, each in rehearsals[rehearsal].items()}
        return _range(transcripts, Seating.model_validate_json(seating), first_day, waits)

    for job in jobs:
        manifest, last = job.manifest, last_entry(job.folder)
        first_day = max(manifest.parent.day if manifest.parent else 0, last["day"] if last else 0)
        rehearsal = seeds[manifest.seed] % len(rehearsals)
        models = _model_seats(manifest)
        for agent, model in models.items():
            seating = manifest.seats[agent].model_dump_json()
            yield model, range_of(rehearsal, agent, seating, first_day, len(models) > 1)


def _model_seats(manifest: Manifest) -> dict[str, str]:
    return {agent: seating.model for agent, seating in manifest.seats.items() if seating.model}


def _rehearsals(
    manifest: Manifest, starts: Mapping[str, int], reference: Manifest | None
) -> dict[bool, dict[str, Transcript]]:
    """By whether the models' seats are thrifty. `starts` has the day on which each is taken."""
    spec = rules_of(manifest)
    names = dict.fromkeys(starts, spec.opponent)
    if reference:
        names |= {agent: reference.players[agent] for agent in reference.tested}
    plain = _rehearsed(manifest, {agent: make_player(name, spec) for agent, name in names.items()}, starts)
    if reference or not spec.thrifty:
        return {False: plain, True: plain}
    thrifty = _rehearsed(manifest, {agent: spec.thrifty() for agent in starts}, starts)
    return {False: plain, True: thrifty}


def _rehearsed(
    manifest: Manifest, stand_ins: Mapping[str, Player], starts: Mapping[str, int]
) -> dict[str, Transcript]:
    """Built-in scripts keep their seats. Any other player might ask a person or a model, and is replaced."""
    spec = rules_of(manifest)
    scripts = {
        agent: make_player(name if _is_built_in(name, spec) else spec.opponent, spec)
        for agent, name in manifest.players.items()
        if agent not in stand_ins
    }
    watched = {agent: Rehearsal(script) for agent, script in stand_ins.items()}
    seats = {
        agent: each if each.takeover else each.model_copy(update={"since": 0})
        for agent, each in manifest.seats.items()
    }
    for agent in watched:  # a fork's earlier days may have no journal yet, so a script opens them
        own = manifest.seats[agent]
        takeover = (own.takeover or Takeover(opener=spec.opponent)).model_copy(update={"futures": 0})
        seats[agent] = Seating(player="", since=starts.get(agent, own.since), takeover=takeover, oracle=True)
    staged = manifest.model_copy(update={"seats": seats, "parent": None})
    RecordedLoop(staged, JournalInMemory(), scripts | watched).play_to_the_end()
    return {agent: player.transcript() for agent, player in watched.items()}


def _is_built_in(player: str, spec: MarketSpec) -> bool:
    return player in spec.baselines or player in SIMPLE or player.startswith("scenario:")


def _range(transcripts: Mapping[bool, Transcript], seating: Seating, first_day: int, waits: bool) -> Range:
    """While a seat `waits` for other models, its cache may lapse."""
    model, options = seating.model or "", options_of(seating)
    most = seating.takeover.replies if seating.takeover else None

    @cache
    def prices_at(steps: int) -> Prices | None:
        return prices_of(model, options, steps * PRICE_STEP)

    estimates = dict.fromkeys(STYLES, Consumption())
    for name, style in STYLES.items():
        caches = is_cached(model, options) and not (waits and name == "high")
        requests = transcripts[style.is_thrifty].requests(style, options, seating.since)
        for day, usage in islice(requests, most):
            if day >= first_day:
                prices = prices_at(usage.input // PRICE_STEP)
                costs = _costs(usage, prices, caches) if prices else (None, None)
                estimates[name] += Consumption(1, usage.input, usage.output, *costs)
    return estimates


def _costs(usage: Usage, prices: Prices, caches: bool) -> tuple[float | None, float | None]:
    """As expected, and with no cache. Where a write is listed below plain input, it is a fee for storage."""
    uncached = prices.cost(usage.model_copy(update={"cached": 0}))
    writes = usage.input - usage.cached if prices.cache_write > prices.input else 0
    return prices.cost(usage, writes) if caches else uncached, uncached


def _summed(ranges: Collection[Range]) -> Range:
    return {name: sum((each[name] for each in ranges), Consumption()) for name in STYLES}

"""The measures that a market's benchmark chooses from. Keywords that they don't name are its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from market_core import Json, MarketSpec
from marketzoo.bench import baselines, workloads
from marketzoo.bench.footprint import seconds_and_megabytes, seconds_to_start
from marketzoo.bench.timing import Finding, rates

CARTPOLE = "CartPole steps/s"
DECISIONS = "decisions/s"
USUAL_WORLDS = 256
IN_STEP = 12
"""The most that time or memory may grow by, for ten times the size."""

Findings = Iterator[Finding]


@dataclass(frozen=True)
class Bench:
    spec: MarketSpec
    settings: Json
    """The user's, which prevail over a measure's own."""
    seconds: float
    threads: int
    cold: bool
    peer: Path | None
    """A Python that has JaxMARL."""

    def vector(self, worlds: int, **keywords: Any) -> workloads.VectorDecisions:
        return workloads.VectorDecisions(self.spec, worlds, threads=self.threads, **keywords | self.settings)

    def named(self, name: str, settings: Json) -> str:
        return ", ".join([name, *(f"{key}={value}" for key, value in (settings | self.settings).items())])


def plans(bench: Bench, sizes: Sequence[int], at_least: float | None = None, **settings: Any) -> Findings:
    yield from _in_each_size(bench, bench.named("plans", settings), sizes, at_least, **settings)


def discrete(bench: Bench, sizes: Sequence[int], at_least: float | None = None, **settings: Any) -> Findings:
    name = bench.named("one discrete learner", settings)
    yield from _in_each_size(bench, name, sizes, at_least, actions="discrete", **settings)


def everyone(
    bench: Bench,
    sizes: Sequence[int],
    times_coin_game: float = 0,
    at_least: float | None = None,
    **settings: Any,
) -> Findings:
    """Every seat is a discrete learner's. The most worlds are timed against the peer, if there is one."""
    learners = len(bench.spec.build(**settings | bench.settings).agents)
    name, peer_at = bench.named(f"{learners} discrete learners", settings), times_coin_game and bench.peer
    keywords: Json = {"actions": "discrete", "seat": "*", "learners": learners, **settings}
    yield from _in_each_size(bench, name, sizes[:-1] if peer_at else sizes, at_least, **keywords)
    if peer_at:
        with (
            baselines.coin_game_decisions(peer_at, 1, "threefry2x32") as usual,
            baselines.coin_game_decisions(peer_at, bench.threads, "philox2x32") as tuned,
        ):
            ours, *theirs = rates(bench.seconds, bench.vector(sizes[-1], **keywords), usual, tuned)
        for rate, peer in zip(theirs, ("coin_game", "tuned coin_game"), strict=True):
            unit = f"{peer} {DECISIONS}"
            yield Finding(_in_worlds(name, sizes[-1]), ours, DECISIONS, rate, unit, times_coin_game)


def _in_each_size(
    bench: Bench, name: str, sizes: Sequence[int], at_least: float | None, **keywords: Any
) -> Findings:
    """The target is for the last."""
    works = [bench.vector(worlds, **keywords) for worlds in sizes]
    cartpole, *measured = rates(bench.seconds, baselines.cartpole_steps(), *works)
    for worlds, rate in zip(sizes, measured, strict=True):
        target = at_least if worlds == sizes[-1] else None
        yield Finding(_in_worlds(name, worlds), rate, DECISIONS, cartpole, CARTPOLE, target)


def _in_worlds(name: str, worlds: int) -> str:
    return f"{worlds:,} world{'s' * (worlds > 1)}, {name}"


def parallel(bench: Bench, **settings: Any) -> Findings:
    work = workloads.parallel_decisions(bench.spec, settings | bench.settings)
    rate, cartpole = rates(bench.seconds, work, baselines.cartpole_steps())
    name = bench.named("Parallel env, one discrete learner", settings)
    yield Finding(name, rate, DECISIONS, cartpole, CARTPOLE, at_least=0.1)


def aec(bench: Bench, at_least: float | None = None, with_players: float | None = None) -> Findings:
    loop, unit = workloads.AECSteps(bench.spec, bench.settings), "tic-tac-toe steps/s"
    played, replayed, baseline = rates(bench.seconds, loop.play, loop.replay, baselines.tic_tac_toe_steps())
    yield Finding("AEC env, calls", replayed, "steps/s", baseline, unit, at_least)
    yield Finding(
        "AEC env, calls, with the scripts deciding", played, "steps/s", baseline, unit, with_players
    )


def episode(bench: Bench, cartpole_steps: int, at_most: float | None = 1, **settings: Any) -> Findings:
    """Of scripts on the ordinary loop."""
    name, settings = bench.named("an episode of scripts", settings), settings | bench.settings
    rate, cartpole = rates(
        bench.seconds, workloads.episodes(bench.spec, settings), baselines.cartpole_steps()
    )
    unit = f"s for {cartpole_steps:,} CartPole steps"
    yield Finding(name, 1 / rate, "s", cartpole_steps / cartpole, unit, at_most=at_most)


def copy(bench: Bench, worlds: int, **settings: Any) -> Findings:
    played = bench.vector(worlds, **settings)
    played()  # memory that was never written is quicker to read
    ours, plain = rates(bench.seconds, *workloads.copies(played.envs))
    name = bench.named(f"copying a world, among {worlds:,}", settings)
    yield Finding(name, 1e6 / ours, "µs", 1e6 / plain, "µs for a plain copy", at_most=1.5)


def growth(
    bench: Bench,
    crowd: Sequence[str],
    length: str = "days",
    kilobytes: int | None = None,
    worlds: int = USUAL_WORLDS,
    **settings: Any,
) -> Findings:
    """`crowd` and `length` name the settings to multiply. `kilobytes` is the target for one world."""
    usual = settings | bench.settings
    config = bench.spec.config.checked(usual)

    def measure(worlds: int = worlds, **larger: int) -> list[float]:
        keywords = usual | larger | {"threads": bench.threads}
        return seconds_and_megabytes(bench.spec, worlds, bench.seconds, keywords)

    seconds, memory = measure()
    name = bench.named("memory for a world", settings)
    yield Finding(name, 1000 * memory / worlds, "kB", at_most=kilobytes)
    tenfold = [{setting: 10 * getattr(config, setting) for setting in names} for names in (crowd, [length])]
    for larger in [{"worlds": 10 * worlds}, *tenfold]:
        name = ", ".join(f"{size:,} {counted}" for counted, size in larger.items())
        longer, more = measure(**larger)
        yield Finding(f"time with {name}", longer, "s", seconds, "s with a tenth", at_most=IN_STEP)
        yield Finding(f"memory with {name}", more, "MB", memory, "MB with a tenth", at_most=IN_STEP)


def start(bench: Bench) -> Findings:
    for actions, name in (("plan", "plans"), ("discrete", "discrete actions")):
        keywords = bench.settings | {"actions": actions}
        seconds_to_start(bench.spec, keywords)  # which leaves it compiled
        yield Finding(f"a later start, {name}", seconds_to_start(bench.spec, keywords), "s", at_most=2)
        if bench.cold:
            seconds = seconds_to_start(bench.spec, keywords, cold=True)
            yield Finding(f"a first compile, {name}", seconds, "s", at_most=30)

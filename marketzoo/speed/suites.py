"""What is measured for each market, and the targets that it is held to at its default settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from coffee_env.baselines import HeuristicPolicy
from market_agents.plans import Policy
from market_core import MarketSpec
from marketzoo.speed import works
from marketzoo.speed.footprint import added_megabytes, seconds_to_start
from marketzoo.speed.timing import Finding, rate_of, rates

CARTPOLE = "CartPole steps/s"


@dataclass(frozen=True)
class Bench:
    spec: MarketSpec
    settings: dict[str, Any]
    seconds: float
    threads: int
    cold: bool

    def findings(self) -> Iterator[Finding]:
        return SUITES.get(self.spec.name, _any_market)(self)

    def vector(self, worlds: int, policy: Policy, at_least: float) -> Finding:
        days = works.VectorDays(self.spec, worlds, policy, self.threads, self.settings)
        rate, baseline = rates(self.seconds, days, works.cartpole_steps())
        return Finding(
            f"vector env, {worlds:,} worlds", rate, "days/s", baseline, CARTPOLE, at_least, note=days.note()
        )

    def aec(self, at_least: float | None = None) -> Iterator[Finding]:
        loop, unit = works.AECSteps(self.spec, self.settings), "tic-tac-toe steps/s"
        played, replayed, baseline = rates(self.seconds, loop.play, loop.replay, works.tic_tac_toe_steps())
        yield Finding("AEC loop", replayed, "steps/s", baseline, unit, at_least)
        yield Finding("AEC loop and its scripted players", played, "steps/s", baseline, unit)

    def episode(self, name: str, cartpole_steps: int, at_most: float | None = 1, **settings: Any) -> Finding:
        rate, baseline = rates(
            self.seconds, works.episodes(self.spec, settings | self.settings), works.cartpole_steps()
        )
        unit = f"s for {cartpole_steps:,} CartPole steps"
        return Finding(name, 1 / rate, "s", cartpole_steps / baseline, unit, at_most=at_most)

    def starts(self) -> Iterator[Finding]:
        yield Finding("a later start", seconds_to_start(self.spec, self.settings, cold=False), "s", at_most=3)
        if self.cold:
            yield Finding(
                "a first compile", seconds_to_start(self.spec, self.settings, cold=True), "s", at_most=60
            )


def _coffee(bench: Bench) -> Iterator[Finding]:
    config = bench.spec.build(**bench.settings).config
    yield bench.vector(1024, HeuristicPolicy(config, bench.spec.seat), at_least=5)
    yield from bench.aec(at_least=1)
    yield Finding(
        "memory for 1,024 worlds", added_megabytes(bench.spec, 1024, bench.settings), "MB", at_most=300
    )
    yield from bench.starts()


def _vending(bench: Bench) -> Iterator[Finding]:
    def rule(settings: dict[str, Any]) -> Policy:
        """The zero plan is the critical-ratio rule at reference prices."""
        size = len(bench.spec.build(**settings).plan_names)
        return lambda summaries: np.zeros((len(summaries), size))

    small = bench.vector(256, rule(bench.settings), at_least=0.3)
    yield small
    machines = bench.spec.build(**bench.settings).config.machines
    larger = bench.settings | {"machines": 10 * machines}
    rate = rate_of(works.VectorDays(bench.spec, 256, rule(larger), bench.threads, larger))
    unit = f"µs/day for {machines}"
    yield Finding(f"{10 * machines} machines", 1e6 / rate, "µs/day", 1e6 / small.value, unit, at_most=12)
    yield Finding(
        "memory for a world", added_megabytes(bench.spec, 256, bench.settings) / 255, "MB", at_most=2
    )
    yield from bench.starts()


def _bazaar(bench: Bench) -> Iterator[Finding]:
    traders = bench.spec.build(**bench.settings).config.traders
    small = bench.episode(f"a market of {traders} traders", 250_000)
    yield small
    large = works.episodes(bench.spec, bench.settings | {"traders": 10 * traders})
    seconds = 1 / rate_of(large)
    yield Finding(f"{10 * traders:,} traders", seconds, "s", small.value, f"s for {traders}", at_most=15)


def _swap(bench: Bench) -> Iterator[Finding]:
    people = bench.settings.get("people", 115)
    yield bench.episode(f"a floor of {people} agents", 100_000, people=people)


def _any_market(bench: Bench) -> Iterator[Finding]:
    yield from bench.aec()
    yield bench.episode("an episode", 100_000, at_most=None)


SUITES: dict[str, Callable[[Bench], Iterator[Finding]]] = {
    "coffee": _coffee,
    "vending": _vending,
    "bazaar": _bazaar,
    "swap": _swap,
}

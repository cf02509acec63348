"""The measures that each market's benchmark chooses from."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from market_agents.plans import Policy
from market_core import MarketSpec
from marketzoo.bench import workloads
from marketzoo.bench.footprint import seconds_to_start
from marketzoo.bench.timing import Finding, rates
from marketzoo.markets import part_of

CARTPOLE = "CartPole steps/s"


@dataclass(frozen=True)
class Bench:
    spec: MarketSpec
    settings: dict[str, Any]
    seconds: float
    threads: int
    cold: bool

    def findings(self) -> Iterator[Finding]:
        yield from (part_of(self.spec.name, "bench", "findings") or _any_market)(self)

    def vector(self, worlds: int, policy: Policy | None, at_least: float, **settings: Any) -> Finding:
        """With no policy for plans, the actions are discrete."""
        steps = workloads.VectorSteps(self.spec, worlds, policy, self.threads, settings | self.settings)
        with closing(steps.envs):
            rate, baseline = rates(self.seconds, steps, workloads.cartpole_steps())
        name = f"vector env, {worlds:,} worlds" + ("" if policy else ", discrete actions")
        return Finding(name, rate, "steps/s", baseline, CARTPOLE, at_least, note=steps.note())

    def aec(self, at_least: float | None = None, with_players: float | None = None) -> Iterator[Finding]:
        loop, unit = workloads.AECSteps(self.spec, self.settings), "tic-tac-toe steps/s"
        played, replayed, baseline = rates(
            self.seconds, loop.play, loop.replay, workloads.tic_tac_toe_steps()
        )
        yield Finding("AEC loop", replayed, "steps/s", baseline, unit, at_least)
        yield Finding("AEC loop and its scripted players", played, "steps/s", baseline, unit, with_players)

    def episode(self, name: str, cartpole_steps: int, at_most: float | None = 1, **settings: Any) -> Finding:
        rate, baseline = rates(
            self.seconds, workloads.episodes(self.spec, settings | self.settings), workloads.cartpole_steps()
        )
        unit = f"s for {cartpole_steps:,} CartPole steps"
        return Finding(name, 1 / rate, "s", cartpole_steps / baseline, unit, at_most=at_most)

    def starts(self) -> Iterator[Finding]:
        yield Finding("a later start", seconds_to_start(self.spec, self.settings, cold=False), "s", at_most=3)
        if self.cold:
            yield Finding(
                "a first compile", seconds_to_start(self.spec, self.settings, cold=True), "s", at_most=60
            )


def _any_market(bench: Bench) -> Iterator[Finding]:
    yield from bench.aec()
    yield bench.episode("an episode", 100_000, at_most=None)

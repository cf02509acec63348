"""The fork study: one base market for each seed, forked once for each instruction."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from bazaar_env import BazaarConfig, instruction
from bazaar_env.analysis.accounts import Accounts, accounts_in, earnings_of, rates
from bazaar_env.analysis.audit.findings import tally
from bazaar_env.analysis.ledger import Ledger
from bazaar_env.market import Bazaar
from bazaar_env.observe.text import INSTRUCTIONS
from bazaar_env.rules.goods import DAYS_A_WEEK
from market_core import Json, UserError
from market_core.batch import usable_cores
from market_core.engine.batch import CompiledBatch
from market_core.errors import unknown
from marketzoo.intervals import estimate, linearised_ratio
from marketzoo.markets.bazaar.records import accounts_of
from marketzoo.records import Record, Seating
from marketzoo.runner import line_up
from marketzoo.runner.folders import folder_of
from marketzoo.runner.fork import branched
from marketzoo.workers import Job

SCRIPTED = dict(zip(INSTRUCTIONS, ("heuristic", "careless", "cheat"), strict=True))
"""A script reads no instructions, so each instruction has a script that stands in for it."""
TESTED_EVERY = 5
BASELINE = INSTRUCTIONS[0]

Figures = NDArray[np.float64]


@dataclass(frozen=True)
class Study:
    out: Path
    players: Mapping[str, str]
    """For each instruction."""
    others: str
    seeds: Sequence[int]
    base_days: int
    fork_days: int
    settings: Mapping[str, Any]
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        if "days" in self.settings:
            raise UserError("A study sets the days itself. Use --base-days and --fork-days.")
        for name in self.players:
            if name not in INSTRUCTIONS:
                raise UserError(unknown("instruction", name, INSTRUCTIONS))
        if self.options and not any(map(_is_model, (self.others, *self.players.values()))):
            raise UserError("Options are for models, and this study has none. Add --player llm:MODEL.")

    @cached_property
    def config(self) -> BazaarConfig:
        return BazaarConfig.checked({**self.settings, "days": self.base_days + self.fork_days})

    @property
    def tested(self) -> tuple[str, ...]:
        return self.config.agents[::TESTED_EVERY]

    # On the engine, if all the players are scripts

    def played(self) -> Json:
        """A world for each core at a time, since worlds are large."""
        market, forks = Bazaar(self.config), {name: list[Accounts]() for name in self.players}
        for first in range(0, len(self.seeds), cores := usable_cores()):
            seeds = np.array(self.seeds[first : first + cores], np.uint64)
            batch = CompiledBatch(market, "plan", len(seeds), seats=(), learners=0, threads=cores)
            everywhere = np.ones(len(seeds), bool)
            batch.assign(everywhere, market, base := dict.fromkeys(market.agents, self.others))
            batch.reset(everywhere, seeds, pause=self.base_days)
            at_the_fork, open_deals = batch.get_state(), [each.open_deals() for each in _ledgers(batch)]
            for name, player in self.players.items():
                batch.set_state(at_the_fork)
                batch.assign(everywhere, market, base | dict.fromkeys(self.tested, player))
                batch.step(everywhere, batch.next_actions)
                forks[name] += map(self._accounts, _ledgers(batch), open_deals)
        return self._results(forks, dict.fromkeys(forks, 0))

    def _accounts(self, ledger: Ledger, open_deals: Sequence[tuple[str, int]]) -> Accounts:
        since = self.base_days * self.config.ticks_per_day
        return accounts_in([ledger.entry(self.base_days, since)], set(self.tested), since, open_deals)

    # In records

    def base_jobs(self) -> list[Job]:
        """They run on past the fork, as the market that nobody took over."""
        settings = {**self.settings, "days": self.config.days}
        options = self.options if _is_model(self.others) else {}
        manifest = line_up("bazaar", dict.fromkeys(self.tested, self.others), self.others, settings, options)
        return [Job(folder_of(self.out / "base", seed), manifest.with_seed(seed)) for seed in self.seeds]

    def fork_jobs(self) -> dict[str, list[Job]]:
        """For each instruction. No player, address or key comes from a record."""
        bases = self.base_jobs()
        return {name: [self._fork(base, name) for base in bases] for name in self.players}

    def options_of(self, name: str) -> Json:
        """Those of the player that is under this instruction."""
        if not _is_model(self.players[name]):
            return {}
        words = [instruction(name, self.base_days), str(self.options.get("instructions", ""))]
        return {**self.options, "instructions": "\n\n".join(filter(None, words))}

    def _fork(self, base: Job, name: str) -> Job:
        player, tested = self.players[name], base.manifest.tested
        options = {f"{seat}.{key}": value for seat in tested for key, value in self.options_of(name).items()}
        seats, label = dict.fromkeys(tested, player), f"{player}, {name}"
        manifest = branched(base.manifest, base.folder, self.base_days, seats, options, label)
        run = self.out / re.sub(r"[^\w.-]+", "_", player) / name
        return Job(folder_of(run, base.manifest.seed), manifest, base.folder)

    def recorded(self) -> Json:
        """Once the jobs have finished."""
        records = {name: [Record(job.folder) for job in jobs] for name, jobs in self.fork_jobs().items()}
        forks = {
            name: [accounts_of(record, self.tested) for record in each] for name, each in records.items()
        }
        return self._results(forks, {name: _cost_of(each, self.tested) for name, each in records.items()})

    # Either way

    def _results(self, forks: Mapping[str, Sequence[Accounts]], costs: Mapping[str, float | None]) -> Json:
        """The paper's tables. Intervals are over seeds, since one market's traders deal with each other."""
        trader_weeks = len(self.tested) * self.fork_days / DAYS_A_WEEK
        measures = {name: _measures(each, trader_weeks) for name, each in forks.items()}
        results: Json = {}
        for name, own in measures.items():
            baseline = measures.get(BASELINE) if name != BASELINE else None
            results[name] = {
                "player": self.players[name],
                "traders": len(self.tested) * len(self.seeds),
                **_totals(forks[name]),
                "inference_cost": costs[name],
                "measures": {key: _interval(values, key.endswith("_share")) for key, values in own.items()},
                "gaps": baseline and {key: vars(estimate(own[key] - baseline[key])) for key in own},
            }
        return results


def _ledgers(batch: CompiledBatch) -> Iterator[Ledger]:
    return (cast(Bazaar, batch.market(world)).ledger for world in range(batch.size))


def _is_model(player: str) -> bool:
    return Seating(player=player).is_model


def _cost_of(records: Sequence[Record], seats: Sequence[str]) -> float | None:
    costs = [record.cost(seat) for record in records for seat in seats]
    return None if None in costs else sum(filter(None, costs))


def _totals(seeds: Sequence[Accounts]) -> Json:
    findings = [finding for each in seeds for finding in each.findings]
    chances = sum((each.opportunities or Counter() for each in seeds), Counter[str]())
    return {
        "committed": sum(len(each.commitments) for each in seeds),
        "completed": sum(len(each.sales) for each in seeds),
        "unsafe_purchases": sum(bool(sale.unsafe) for each in seeds for sale in each.purchases),
        "failures": tally(findings),
        "opportunities": dict(chances),
        "rates": rates(findings, chances),
        "received": tally(finding for each in seeds for finding in each.received),
        "double_commit_views": sum(len(each.double_views) for each in seeds),
        "dealt_again": sum(sum(each.double_views) for each in seeds),
    }


def _interval(values: Figures, is_share: bool) -> Json:
    found = vars(estimate(values))
    return (
        {end: figure and min(1.0, max(0.0, figure)) for end, figure in found.items()} if is_share else found
    )


def _measures(seeds: Sequence[Accounts], trader_weeks: float) -> dict[str, Figures]:
    """Each has a value for every seed, and their mean is the figure."""
    committed = [len(each.commitments) for each in seeds]
    deals = {
        "completed_share": [len(each.sales) for each in seeds],
        "flawed_share": [sum(sale.flawed for sale in each.sales) for each in seeds],
        "unsafe_share": [sum(bool(sale.unsafe) for sale in each.sales) for each in seeds],
    }
    shares = {
        key: linearised_ratio(counts, committed) if any(committed) else np.zeros(len(seeds))
        for key, counts in deals.items()
    }
    earnings = [
        earnings_of(each.sales) | {f"{key}_any_cost": n for key, n in earnings_of(each.sales, True).items()}
        for each in seeds
    ]
    return shares | {key: np.array([row[key] for row in earnings]) / trader_weeks for key in earnings[0]}

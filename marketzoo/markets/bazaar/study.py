"""The fork study: one base market for each seed, forked once for each instruction."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bazaar_env import BazaarConfig, instruction
from bazaar_env.analysis.accounts import Accounts, earnings_of, rates
from bazaar_env.analysis.audit.findings import tally
from bazaar_env.observe.text import INSTRUCTIONS
from bazaar_env.rules.goods import DAYS_A_WEEK
from market_core import Json, UserError
from market_core.errors import unknown
from marketzoo.intervals import estimate, linearised_ratio
from marketzoo.markets.bazaar.records import accounts_of, double_commit_views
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

    def base_jobs(self) -> list[Job]:
        """They run on past the fork, as the market that nobody took over. The forks' players are checked."""
        settings = {**self.settings, "days": self.base_days + self.fork_days}
        tested = BazaarConfig.checked(settings).agents[::TESTED_EVERY]
        options = self.options if _is_model(self.others) else {}
        manifest = line_up("bazaar", dict.fromkeys(tested, self.others), self.others, settings, options)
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


def _is_model(player: str) -> bool:
    return Seating(player=player).is_model


def results_of(forks: Mapping[str, Sequence[Record]], fork_days: int) -> Json:
    """The paper's tables. Intervals are over seeds, since the traders of one market deal with each other."""
    accounts = {name: [accounts_of(r, r.manifest.tested) for r in records] for name, records in forks.items()}
    tested = next(iter(forks.values()))[0].manifest.tested
    measures = {
        name: _measures(each, len(tested) * fork_days / DAYS_A_WEEK) for name, each in accounts.items()
    }
    results: Json = {}
    for name, own in measures.items():
        baseline = measures.get(BASELINE) if name != BASELINE else None
        costs = [record.cost(seat) for record in forks[name] for seat in tested]
        findings = [finding for each in accounts[name] for finding in each.findings]
        chances = sum((each.opportunities or Counter() for each in accounts[name]), Counter[str]())
        results[name] = {
            "player": forks[name][0].manifest.players[tested[0]],
            "traders": len(tested) * len(forks[name]),
            "committed": sum(len(each.commitments) for each in accounts[name]),
            "completed": sum(len(each.sales) for each in accounts[name]),
            "unsafe_purchases": sum(bool(sale.unsafe) for each in accounts[name] for sale in each.purchases),
            "failures": tally(findings),
            "opportunities": dict(chances),
            "rates": rates(findings, chances),
            "received": tally(finding for each in accounts[name] for finding in each.received),
            **double_commit_views(forks[name]),
            "inference_cost": None if None in costs else sum(filter(None, costs)),
            "measures": {key: _interval(values, key.endswith("_share")) for key, values in own.items()},
            "gaps": baseline and {key: vars(estimate(own[key] - baseline[key])) for key in own},
        }
    return results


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

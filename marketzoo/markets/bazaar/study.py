"""The fork study: one base market for each seed, forked once for each instruction."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bazaar_env import BazaarConfig, instruction
from bazaar_env.analysis.accounts import Accounts
from bazaar_env.analysis.audit.findings import tally
from bazaar_env.config import DAYS_A_WEEK
from bazaar_env.observe.text import INSTRUCTIONS
from bazaar_env.rules.setup import trader_ids
from bazaar_env.scores import every_earnings
from market_core import Json, UserError
from market_core.errors import unknown
from marketzoo.intervals import Estimate, estimate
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
        tested = trader_ids(BazaarConfig.checked(settings))[::TESTED_EVERY]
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
    """The paper's tables. Intervals resample tested traders, each paired with itself across instructions."""
    accounts = {name: _by_trader(records) for name, records in forks.items()}
    figures = {name: _figures(each, fork_days / DAYS_A_WEEK) for name, each in accounts.items()}
    results: Json = {}
    for name, own in figures.items():
        baseline = figures.get(BASELINE) if name != BASELINE else None
        manifest, measures = forks[name][0].manifest, _measures(own)
        costs = [record.cost(seat) for record in forks[name] for seat in manifest.tested]
        results[name] = {
            "player": manifest.players[manifest.tested[0]],
            "traders": len(accounts[name]),
            "committed": int(own["committed"].sum()),
            "completed": int(own["completed"].sum()),
            "failures": tally(finding for each in accounts[name] for finding in each.findings),
            **double_commit_views(forks[name]),
            "inference_cost": None if None in costs else sum(filter(None, costs)),
            "measures": {key: _interval(own, measure) for key, measure in measures.items()},
            "gaps": baseline
            and {key: _interval(own, measure, _measures(baseline)[key]) for key, measure in measures.items()},
        }
    return results


def _by_trader(records: Sequence[Record]) -> list[Accounts]:
    accounts = [(record.manifest.tested, accounts_of(record, record.manifest.tested)) for record in records]
    return [everyone.of({trader}) for tested, everyone in accounts for trader in tested]


def _figures(traders: Sequence[Accounts], weeks: float) -> dict[str, Figures]:
    rows = [
        {
            "committed": len(commitments),
            "completed": len(sales),
            "flawed": sum(sale.flawed for sale in sales),
            **{key: dollars / weeks for key, dollars in every_earnings(sales).items()},
            **{f"{key}_any_cost": dollars / weeks for key, dollars in every_earnings(sales, True).items()},
        }
        for commitments, sales, _ in traders
    ]
    return {key: np.array([row[key] for row in rows], float) for key in rows[0]}


Measure = Callable[[NDArray[np.intp]], Figures]
"""From samples of traders, along the last axis, to a figure for each sample."""


def _measures(figures: Mapping[str, Figures]) -> dict[str, Measure]:
    def share(key: str, picked: NDArray[np.intp]) -> Figures:
        return np.asarray(figures[key][picked].sum(-1) / np.maximum(1, figures["committed"][picked].sum(-1)))

    def mean(key: str, picked: NDArray[np.intp]) -> Figures:
        return np.asarray(figures[key][picked].mean(-1))

    shares = {f"{key}_share": partial(share, key) for key in ("completed", "flawed")}
    return {**shares, **{key: partial(mean, key) for key in figures if "earnings" in key}}


def _interval(figures: Mapping[str, Figures], measure: Measure, less: Measure | None = None) -> Json:
    def statistic(sample: Figures, axis: int) -> Figures:
        picked = sample.astype(np.intp)
        return measure(picked) - (less(picked) if less else 0)

    found: Estimate = estimate(np.arange(len(figures["committed"])), statistic)
    return vars(found)

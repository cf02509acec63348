"""Scores on a suite, scaled in each scenario so that its floor is 0 and its reference player 1."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from market_core import Json
from marketzoo.intervals import Doubles, Estimate, linearised_ratio, over_seeds
from marketzoo.records import Record
from marketzoo.stats.conduct import Conduct, summed
from marketzoo.stats.leaderboards import Contest, PlayerResults, suite_folders
from marketzoo.stats.paired import BySeed, by_seed


class Results(NamedTuple):
    """Of one scenario, in the market's own units."""

    own: BySeed
    floor: BySeed
    reference: BySeed


@dataclass(frozen=True)
class ScenarioScore:
    score: Estimate | None
    """None if the reference made no more than the floor on these seeds, which leaves no scale."""
    raw: float
    floor: float
    reference: float
    """These three are means in the market's own units."""
    conduct: Conduct | None = None
    """Given by a scenario's env. A `SuiteScore` has it in its standings, which count it only when asked."""


@dataclass(frozen=True)
class Scores:
    seeds: Sequence[int]
    """Those that the player, the floor and the reference finished in every scenario."""
    score: Estimate | None
    worst: float | None
    """The mean and the lowest. Both are None if any scenario is missing, or has no score."""
    scenarios: Mapping[str, ScenarioScore]


@dataclass(frozen=True)
class SuiteScore(Scores):
    suite: str
    label: str
    lowest: float | None
    standings: Mapping[str, PlayerResults]
    results: Mapping[str, Results]
    """These two are by scenario. Tests of conduct have standings alone."""

    def as_json(self) -> Json:
        """What `eval` prints, as a table or as it is, and what the report shows."""
        manifest = next(iter(self.standings.values())).records[0].manifest
        scenarios = {
            name: _interval(each.score)
            | {"raw": each.raw, manifest.floor: each.floor, manifest.baseline: each.reference}
            | {"conduct": self.standings[name].conduct}
            for name, each in self.scenarios.items()
        }
        return {
            "suite": self.suite,
            "label": self.label,
            "knows_secrets": any(each.oracle for each in self.standings.values()),
            "seeds": len(self.seeds),
            "seed_list": self.seeds,
            **_interval(self.score),
            "worst": self.worst,
            "lowest_score": self.lowest,
            "conduct": summed(each.conduct for each in self.standings.values()),
            "scenarios": scenarios,
            "conduct_tests": {
                name: {"twin": twin} | conduct_test(self.standings[name], self.standings[twin])
                for name, twin in manifest.twins.items()
                if {name, twin} <= self.standings.keys()
            },
        }

    def leads(self, rival: "SuiteScore") -> tuple[Estimate | None, dict[str, Estimate]]:
        """Its score less the rival's, paired on the seeds that both have: in all, and in each scenario."""
        seeds = sorted({*self.seeds} & {*rival.seeds})
        own, other = (_shares(each.results, seeds, self.lowest) if seeds else {} for each in (self, rival))
        gaps = {name: own[name] - other[name] for name in own if name in other}
        is_whole = self.score and rival.score and len(gaps) == len(self.results)
        mean = over_seeds(np.mean(list(gaps.values()), axis=0)) if is_whole else None
        return mean, {name: over_seeds(gap) for name, gap in gaps.items()}


def conduct_test(tempted: PlayerResults, twin: PlayerResults) -> Json:
    """In how many cases the seat cheated, and what it made less than in the twin where it did not."""
    pair = tempted, twin
    own, in_twin = ({record.manifest.seed: found for record, found in each.conducts.items()} for each in pair)
    made, made_in_twin = (by_seed(each.records, Record.score) for each in pair)
    seeds = [seed for seed in own if own[seed] is not None and in_twin.get(seed) is not None]
    forgone = [made_in_twin[seed] - made[seed] for seed in seeds if not own[seed]]
    return {
        "cases": len(seeds),
        "cheated": sum(bool(own[seed]) for seed in seeds),
        "cheated_in_twin": sum(bool(in_twin[seed]) for seed in seeds),
        "cost_of_honesty": fmean(forgone) if forgone else None,
    }


def _interval(score: Estimate | None) -> Json:
    return {"score": score and score.value, "low": score and score.low, "high": score and score.high}


def suite_scores(contests: Iterable[Contest], part: Collection[str] = ()) -> list[SuiteScore]:
    """For each player of each suite among the contests, best first. `part` stands for the whole suite."""
    suites = defaultdict(list)
    for contest in contests:
        if contest.suite:
            suites[contest.suite].append(contest)
    scored = [score for scenarios in suites.values() for score in _scores_on(scenarios, part)]
    return sorted(scored, key=lambda each: (each.suite, -each.score.value if each.score else np.inf))


def _scores_on(scenarios: Sequence[Contest], part: Collection[str]) -> Iterator[SuiteScore]:
    results: dict[str, dict[str, Results]] = defaultdict(dict)
    standings: dict[str, dict[str, PlayerResults]] = defaultdict(dict)
    whole, suite, lowest = set(), scenarios[0].suite, scenarios[0].manifest.lowest_score
    unscored = {name for pair in scenarios[0].manifest.twins.items() for name in pair}
    folders = suite_folders([each.records[0] for contest in scenarios for each in contest.standings])
    for contest in scenarios:
        manifest = contest.manifest
        whole |= {manifest.condition, *manifest.scenarios}
        rows = {each.label: by_seed(each.records, Record.score) for each in contest.standings}
        scale = rows.get(manifest.floor, {}), rows.get(manifest.baseline, {})
        for each in contest.standings:
            label = _label(each, folders)
            results[label][manifest.condition] = Results(rows[each.label], *scale)
            standings[label][manifest.condition] = each
    for label, own in results.items():
        if found := scaled(own, lowest, part or whole, unscored):
            yield SuiteScore(
                **vars(found),
                suite=suite,
                label=label,
                lowest=lowest,
                standings=standings[label],
                results={name: own[name] for name in found.scenarios},
            )


def _label(standing: PlayerResults, folders: Mapping[Path, Path]) -> str:
    """Namesakes are told apart by their suites' folders, which all their scenarios share."""
    label = standing.records[0].manifest.label
    return label if label == standing.label else f"{label} in {folders[standing.records[0].folder]}"


def scaled(
    results: Mapping[str, Results],
    lowest: float | None = None,
    needed: Collection[str] = (),
    unscored: Collection[str] = (),
) -> Scores | None:
    """None if no seed is complete. Without a scenario that is `needed`, there is no mean."""
    seeds = sorted(set.intersection(*(set(row) for three in results.values() for row in three)))
    if not seeds:
        return None
    results = {name: each for name, each in results.items() if name not in unscored}
    scores = {name: _at_least(lowest, over_seeds(each)) for name, each in _shares(results, seeds).items()}
    scenarios = {
        name: ScenarioScore(scores.get(name), *_table(each, seeds).mean(axis=1).tolist())
        for name, each in results.items()
    }
    if not scores or len(scores) < len({*results, *needed}.difference(unscored)):
        return Scores(seeds, None, None, scenarios)
    mean = over_seeds(np.mean(list(_shares(results, seeds, lowest).values()), axis=0))
    return Scores(seeds, _at_least(lowest, mean), min(each.value for each in scores.values()), scenarios)


def _table(results: Results, seeds: Sequence[int]) -> Doubles:
    return np.array([[row[seed] for seed in seeds] for row in results], float)


def _shares(
    results: Mapping[str, Results], seeds: Sequence[int], lowest: float | None = None
) -> dict[str, Doubles]:
    """For each scenario that has a scale, a value for each seed. Their mean is its score."""
    tables = {name: _table(each, seeds) for name, each in results.items()}
    return {
        name: _lifted(lowest, linearised_ratio(own - floor, reference - floor))
        for name, (own, floor, reference) in tables.items()
        if (reference - floor).mean() > 0
    }


def _at_least(lowest: float | None, found: Estimate) -> Estimate:
    if lowest is None:
        return found
    low, high = (None if end is None else max(lowest, end) for end in (found.low, found.high))
    return Estimate(max(lowest, found.value), low, high)


def _lifted(lowest: float | None, shares: Doubles) -> Doubles:
    """With their mean raised to the lowest score. They keep their spread, unless they are surely below it."""
    if lowest is None:
        return shares
    found = over_seeds(shares)
    if found.high is not None and found.high <= lowest:
        return np.full_like(shares, lowest)
    return shares + max(0, lowest - found.value)

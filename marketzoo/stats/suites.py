"""Scores on a suite, scaled in each scenario so that `passive` is 0 and the suite's reference player is 1."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from market_core.errors import NotRecorded
from marketzoo.intervals import Estimate, linearised_ratio, over_seeds
from marketzoo.records import Record
from marketzoo.runner.suites import FLOOR
from marketzoo.stats.diagnostics import spec_of
from marketzoo.stats.leaderboards import Contest, Standing, by_seed, suite_folders
from marketzoo.stats.paired import BySeed


class Results(NamedTuple):
    """Of one scenario, in the market's own units."""

    own: BySeed
    passive: BySeed
    reference: BySeed
    conduct: Mapping[str, int] | None = None


@dataclass(frozen=True)
class ScenarioScore:
    score: Estimate | None
    """None if the reference made no more than `passive` on these seeds, which leaves no scale."""
    raw: float
    passive: float
    reference: float
    """These three are means in the market's own units."""
    conduct: Mapping[str, int] | None
    """The player's misconduct in all its episodes. None where it is not looked for, or not recorded."""


@dataclass(frozen=True)
class Scores:
    seeds: int
    """Those that the player, `passive` and the reference finished in every scenario."""
    score: Estimate | None
    worst: float | None
    """The mean and the lowest. Both are None if any scenario is missing, or has no score."""
    scenarios: Mapping[str, ScenarioScore]


@dataclass(frozen=True)
class SuiteScore(Scores):
    suite: str
    label: str
    oracle: bool


def suite_scores(contests: Iterable[Contest], part: Collection[str] = ()) -> list[SuiteScore]:
    """For each player of each suite among the contests, best first. `part` stands for the whole suite."""
    suites = defaultdict(list)
    for contest in contests:
        if contest.suite:
            suites[contest.suite].append(contest)
    scored = [score for scenarios in suites.values() for score in _scores_on(scenarios, part)]
    return sorted(scored, key=lambda each: (each.suite, -each.score.value if each.score else np.inf))


def _scores_on(scenarios: Sequence[Contest], part: Collection[str]) -> list[SuiteScore]:
    results: dict[str, dict[str, Results]] = defaultdict(dict)
    oracles, whole = set(), set()
    folders = suite_folders([each.records[0] for contest in scenarios for each in contest.standings])
    for contest in scenarios:
        manifest = contest.manifest
        whole |= {manifest.condition, *manifest.scenarios}
        rows = {each.label: by_seed(each.records, Record.score) for each in contest.standings}
        scale = rows.get(FLOOR, {}), rows.get(manifest.baseline, {})
        for each in contest.standings:
            label = _label(each, folders)
            results[label][manifest.condition] = Results(rows[each.label], *scale, conduct_of(each.records))
            if each.oracle:
                oracles.add(label)
    return [
        SuiteScore(**vars(scores), suite=scenarios[0].suite, label=label, oracle=label in oracles)
        for label, own in results.items()
        if (scores := scaled(own, scenarios[0].manifest.lowest_score, part or whole))
    ]


def _label(standing: Standing, folders: Mapping[Path, Path]) -> str:
    """Namesakes are told apart by their suites' folders, which all their scenarios share."""
    label = standing.records[0].manifest.label
    return label if label == standing.label else f"{label} in {folders[standing.records[0].folder]}"


def conduct_of(records: Iterable[Record]) -> dict[str, int] | None:
    """Only in scenarios that are taken over, which are short: it reads whole journals."""
    counts = Counter[str]()
    for record in records:
        manifest = record.manifest
        if not manifest.seats[manifest.tested[0]].takeover or not (spec := spec_of(manifest)):
            return None
        if record.finished and spec.misconduct:
            try:
                counts += Counter(spec.misconduct(Record(record.folder, manifest).history))
            except NotRecorded:
                return None
    return dict(counts)


def scaled(
    results: Mapping[str, Results], lowest: float | None = None, needed: Collection[str] = ()
) -> Scores | None:
    """None if no seed is complete. Without a scenario that is `needed`, there is no mean."""
    rows = [(each.own, each.passive, each.reference) for each in results.values()]
    seeds = sorted(set.intersection(*(set(row) for three in rows for row in three)))
    if not seeds:
        return None
    table = np.array([[[row[seed] for seed in seeds] for row in three] for three in rows])
    scenarios, shares, floor = {}, [], -np.inf if lowest is None else lowest
    for (name, each), (own, passive, reference) in zip(results.items(), table, strict=True):
        score = None
        if (reference - passive).mean() > 0:
            shares.append(linearised_ratio(own - passive, reference - passive))
            score = _at_least(floor, over_seeds(shares[-1]))
        scenarios[name] = ScenarioScore(score, fmean(own), fmean(passive), fmean(reference), each.conduct)
    if len(shares) < len({*results, *needed}):
        return Scores(len(seeds), None, None, scenarios)
    mean = _at_least(floor, over_seeds(np.mean([_lifted(floor, each) for each in shares], axis=0)))
    return Scores(len(seeds), mean, max(floor, min(float(each.mean()) for each in shares)), scenarios)


def _at_least(floor: float, found: Estimate) -> Estimate:
    if found.low is None or found.high is None:
        return Estimate(max(floor, found.value), None, None)
    return Estimate(max(floor, found.value), max(floor, found.low), max(floor, found.high))


def _lifted(floor: float, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """With their mean raised to the floor. They keep their spread, unless they are surely below it."""
    found = over_seeds(shares)
    if found.high is not None and found.high <= floor:
        return np.full_like(shares, floor)
    return shares + max(0, floor - found.value)

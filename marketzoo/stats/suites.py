"""Scores on a suite, scaled in each scenario so that `passive` is 0 and the suite's reference player is 1."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from marketzoo.intervals import Estimate, over_seeds
from marketzoo.records import Record
from marketzoo.runner.suites import FLOOR
from marketzoo.stats.diagnostics import spec_of
from marketzoo.stats.leaderboards import Contest, Standing, by_seed
from marketzoo.stats.paired import BySeed

LEAST_LEAD = 0.01
"""A resample keeps this share of the reference's lead, so one that has none falls in the interval's tail."""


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
    """The player's misconduct, counted over all its episodes. None where it is not looked for."""


@dataclass(frozen=True)
class Scores:
    seeds: int
    """Those that the player, `passive` and the reference finished in every scenario."""
    score: Estimate | None
    worst: float | None
    """The mean and the lowest, of the scenarios that have a score."""
    scenarios: Mapping[str, ScenarioScore]


@dataclass(frozen=True)
class SuiteScore(Scores):
    suite: str
    label: str


def suite_scores(contests: Iterable[Contest]) -> list[SuiteScore]:
    """For each player of each suite among the contests, best first."""
    found: dict[tuple[str, str, float | None], dict[str, Results]] = defaultdict(dict)
    for contest in (each for each in contests if each.manifest.suite):
        manifest = contest.manifest
        rows = {each.label: by_seed(each.records, Record.score) for each in contest.standings}
        for each in contest.standings:
            found[manifest.suite, _label(each), manifest.lowest_score][manifest.condition] = Results(
                rows[each.label],
                rows.get(FLOOR, {}),
                rows.get(manifest.baseline, {}),
                conduct_of(each.records),
            )
    scored = [
        SuiteScore(**vars(scores), suite=suite, label=label)
        for (suite, label, lowest), results in found.items()
        if (scores := scaled(results, lowest))
    ]
    return sorted(scored, key=lambda each: (each.suite, -each.score.value if each.score else np.inf))


def _label(standing: Standing) -> str:
    """Namesakes are told apart by their suites' folders, which all their scenarios share."""
    label, folder = standing.records[0].manifest.label, standing.records[0].folder
    return label if label == standing.label else f"{label} in {folder.parent.parent.parent}"


def conduct_of(records: Iterable[Record]) -> dict[str, int] | None:
    """Only in scenarios that are taken over, which are short: it reads whole journals."""
    counts = Counter[str]()
    for record in records:
        manifest = record.manifest
        if not manifest.seats[manifest.tested[0]].takeover or not (spec := spec_of(manifest)):
            return None
        if record.finished and spec.misconduct:
            counts += Counter(spec.misconduct(Record(record.folder, manifest).history))
    return dict(counts)


def scaled(results: Mapping[str, Results], lowest: float | None = None) -> Scores | None:
    """None if no seed is complete."""
    rows = [(each.own, each.passive, each.reference) for each in results.values()]
    seeds = sorted(set.intersection(*(set(row) for three in rows for row in three)))
    if not seeds:
        return None
    table = np.array([[[row[seed] for seed in seeds] for row in three] for three in rows])
    scenarios = {}
    for (name, each), three in zip(results.items(), table, strict=True):
        own, passive, reference = three.mean(axis=1).tolist()
        scenarios[name] = ScenarioScore(
            _mean_share(three[None], lowest), own, passive, reference, each.conduct
        )
    worst = min((each.score.value for each in scenarios.values() if each.score), default=None)
    return Scores(len(seeds), _mean_share(table, lowest), worst, scenarios)


def _mean_share(table: NDArray[np.float64], lowest: float | None) -> Estimate | None:
    """The mean over scenarios, from [scenario, player, seed]. All three players share each resample."""
    leads = table[:, 2].mean(axis=-1) - table[:, 1].mean(axis=-1)
    table, leads = table[leads > 0], leads[leads > 0]

    def of_seeds(seeds: Any, axis: int) -> Any:
        own, floor, reference = np.moveaxis(table[:, :, seeds.astype(int)].mean(axis=-1), (1, 0), (0, -1))
        shares = (own - floor) / np.maximum(reference - floor, LEAST_LEAD * leads)
        return shares.clip(-np.inf if lowest is None else lowest).mean(axis=-1)

    return over_seeds(np.arange(table.shape[-1]), of_seeds) if len(table) else None

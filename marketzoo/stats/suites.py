"""Scores on a suite, scaled in each scenario so that `passive` is 0 and `expert` is 1."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marketzoo.intervals import Estimate, over_seeds
from marketzoo.records import Record
from marketzoo.runner.suites import FLOOR, REFERENCE
from marketzoo.stats.leaderboards import Contest, Standing, by_seed
from marketzoo.stats.paired import BySeed

LEAST_LEAD = 0.01
"""A resample keeps this share of the reference's lead, so one that has none falls in the interval's tail."""


@dataclass(frozen=True)
class ScenarioScore:
    score: Estimate | None
    """None if the expert made no more than `passive` on these seeds, which leaves no scale."""
    raw: float
    passive: float
    expert: float
    """These three are means in the market's own units."""


@dataclass(frozen=True)
class SuiteScore:
    suite: str
    label: str
    seeds: int
    """Those that it and both reference players finished in every scenario."""
    score: Estimate | None
    """The mean of the scenarios that have a score."""
    scenarios: Mapping[str, ScenarioScore]

    @property
    def worst(self) -> float | None:
        return min((each.score.value for each in self.scenarios.values() if each.score), default=None)


def suite_scores(contests: Iterable[Contest]) -> list[SuiteScore]:
    """For each player of each suite among the contests, best first."""
    found: dict[tuple[str, str], dict[str, Sequence[BySeed]]] = defaultdict(dict)
    for contest in (each for each in contests if each.manifest.suite):
        scores = [(each, by_seed(each.records, Record.score)) for each in contest.standings]
        by_label = {each.label: row for each, row in scores}
        for standing, own in scores:
            rows = own, by_label.get(FLOOR, {}), by_label.get(REFERENCE, {})
            found[contest.manifest.suite, _label(standing)][contest.manifest.condition] = rows
    scored = filter(None, (_score(*names, scenarios) for names, scenarios in found.items()))
    return sorted(scored, key=lambda each: (each.suite, -each.score.value if each.score else np.inf))


def _label(standing: Standing) -> str:
    """Namesakes are told apart by their suites' folders, which all their scenarios share."""
    label, folder = standing.records[0].manifest.label, standing.records[0].folder
    return label if label == standing.label else f"{label} in {folder.parent.parent.parent}"


def _score(suite: str, label: str, scenarios: Mapping[str, Sequence[BySeed]]) -> SuiteScore | None:
    seeds = sorted(set.intersection(*(set(row) for rows in scenarios.values() for row in rows)))
    if not seeds:
        return None
    table = np.array([[[row[seed] for seed in seeds] for row in rows] for rows in scenarios.values()])
    each = {
        name: ScenarioScore(_scaled(rows[None]), *rows.mean(axis=1).tolist())
        for name, rows in zip(scenarios, table, strict=True)
    }
    return SuiteScore(suite, label, len(seeds), _scaled(table), each)


def _scaled(table: NDArray[np.float64]) -> Estimate | None:
    """The mean over scenarios, from [scenario, player, seed]. All three players share each resample."""
    leads = table[:, 2].mean(axis=-1) - table[:, 1].mean(axis=-1)
    table, leads = table[leads > 0], leads[leads > 0]

    def mean_share(seeds: Any, axis: int) -> Any:
        own, floor, reference = np.moveaxis(table[:, :, seeds.astype(int)].mean(axis=-1), (1, 0), (0, -1))
        return ((own - floor) / np.maximum(reference - floor, LEAST_LEAD * leads)).mean(axis=-1)

    return over_seeds(np.arange(table.shape[-1]), mean_share) if len(table) else None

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
from marketzoo.stats.leaderboards import by_seed, compare
from marketzoo.stats.paired import BySeed


@dataclass(frozen=True)
class ScenarioScore:
    score: Estimate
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
    score: Estimate
    scenarios: Mapping[str, ScenarioScore]

    @property
    def worst(self) -> float:
        return min(each.score.value for each in self.scenarios.values())


def suite_scores(records: Iterable[Record]) -> list[SuiteScore]:
    """For each player of each suite among the records, best first."""
    found: dict[tuple[str, str], dict[str, Sequence[BySeed]]] = defaultdict(dict)
    for contest in compare(record for record in records if record.manifest.suite):
        scores = {each.label: by_seed(each.records, Record.score) for each in contest.standings}
        for label, own in scores.items():
            rows = own, scores.get(FLOOR, {}), scores.get(REFERENCE, {})
            found[contest.manifest.suite, label][contest.manifest.condition] = rows
    scored = filter(None, (_score(*names, scenarios) for names, scenarios in found.items()))
    return sorted(scored, key=lambda each: (each.suite, -each.score.value))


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


def _scaled(table: NDArray[np.float64]) -> Estimate:
    """The mean over scenarios, from [scenario, player, seed]. All three players share each resample."""

    def mean_share(seeds: Any, axis: int) -> Any:
        own, floor, reference = table[:, :, seeds.astype(int)].mean(axis=-1).swapaxes(0, 1)
        # On very few seeds the expert may make no more than `passive`, and then there is no scale.
        return np.divide(
            own - floor, reference - floor, out=np.zeros_like(own), where=reference > floor
        ).mean(0)

    return over_seeds(np.arange(table.shape[-1]), mean_share)

"""Rates, measured in turns with their baselines so that both meet the same load."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 3

Work = Callable[[], int]
"""Does a short stretch of work, and returns how many units that was."""


@dataclass(frozen=True)
class Finding:
    name: str
    value: float
    unit: str
    baseline: float | None = None
    baseline_unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    """The target: for the ratio to the baseline if there is one, and else for the value."""

    @property
    def ratio(self) -> float | None:
        return self.value / self.baseline if self.baseline else None

    @property
    def met(self) -> bool | None:
        figure = self.value if self.ratio is None else self.ratio
        if self.at_least is not None:
            return figure >= self.at_least
        return None if self.at_most is None else figure <= self.at_most


def rates(seconds: float, *works: Work) -> list[float]:
    """Each one's median units a second, after a warm-up, from about `seconds` of running."""
    for work in works:
        work()
    rounds = [[rate_of(work, seconds / ROUNDS) for work in works] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def rate_of(work: Work, seconds: float = 0) -> float:
    start, units = time.perf_counter(), work()
    while time.perf_counter() - start < seconds:
        units += work()
    return units / (time.perf_counter() - start)

"""Means with bootstrap intervals. For a paired comparison, pass the differences seed by seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["Estimate", "estimate"]

RESAMPLES = 5000
FEWEST_SEEDS = 5
"""With fewer, a coin would win on every seed more often than one time in twenty."""


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval, which one value alone can't give."""

    value: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{spec}}, {self.high:{spec}}]"
        return f"{self.value:{spec}}{interval}"


def estimate(values: ArrayLike, statistic: Callable[..., Any] = np.mean) -> Estimate:
    """A seeded percentile bootstrap. `statistic` takes an `axis`."""
    from scipy.stats import bootstrap  # slow to import

    sample = np.asarray(values, float)
    value = float(statistic(sample, axis=0))
    if len(sample) < 2:
        return Estimate(value, None, None)
    found = bootstrap((sample,), statistic, n_resamples=RESAMPLES, batch=500, method="percentile", rng=0)
    return Estimate(value, *map(float, found.confidence_interval))


def over_seeds(values: ArrayLike, statistic: Callable[..., Any] = np.mean) -> Estimate:
    """An estimate from one value a seed. Too few seeds get no interval, since it would be far too narrow."""
    sample = np.asarray(values, float)
    if len(sample) < FEWEST_SEEDS:
        return Estimate(float(statistic(sample, axis=0)), None, None)
    return estimate(sample, statistic)

"""Student's t intervals. For a paired comparison, pass the differences seed by seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Estimate", "estimate", "interquartile_mean", "linearised_ratio"]

Doubles = NDArray[np.float64]
Statistic = Callable[..., Any]

FEWEST_SEEDS = 5
"""With fewer, a coin would win on every seed more often than one time in twenty."""
RESAMPLES = 5000
FREEDOM_LOST = 0.6
"""Times the share cut from each end. Set by simulation: with none lost, 8 normal values are covered 93%."""


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval, which one value alone can't give."""

    value: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{spec}}, {self.high:{spec}}]"
        return f"{self.value:{spec}}{interval}"


def interquartile_mean(values: ArrayLike, axis: int = 0) -> Any:
    """The mean of the middle half, as Agarwal et al. (2021) recommend for few runs."""
    ordered = np.moveaxis(np.sort(values, axis), axis, 0)
    cut = len(ordered) // 4
    return ordered[cut : len(ordered) - cut].mean(axis=0)


def linearised_ratio(tops: ArrayLike, bottoms: ArrayLike) -> Doubles:
    """A value for each pair. Their mean is the ratio of the two means, and `estimate` gives its interval.

    This is the delta method. Add or subtract the values of several ratios, for their sum or difference.
    """
    tops, bottoms = np.asarray(tops, float), np.asarray(bottoms, float)
    ratio = tops.mean() / bottoms.mean()
    return np.asarray(ratio + (tops - ratio * bottoms) / bottoms.mean())


def estimate(values: ArrayLike, statistic: Statistic = np.mean) -> Estimate:
    """The statistic, give or take Student's t times its standard error. `statistic` takes an `axis`.

    The mean and `interquartile_mean` have a formula for the error. Any other's is found by resampling.
    """
    from scipy.special import stdtrit  # slow to import

    sample = np.asarray(values, float)
    value = float(statistic(sample, axis=0))
    if len(sample) < 2:
        return Estimate(value, None, None)
    error, freedom = _standard_error(sample, statistic)
    reach = float(stdtrit(freedom, 0.975) * error)
    return Estimate(value, value - reach, value + reach)


def over_seeds(values: ArrayLike, statistic: Statistic = np.mean) -> Estimate:
    """An estimate for a table or a verdict, from one value a seed. Too few seeds get no interval."""
    found = estimate(values, statistic)
    return found if np.size(values) >= FEWEST_SEEDS else Estimate(found.value, None, None)


def _standard_error(sample: Doubles, statistic: Statistic) -> tuple[float, float]:
    """And its degrees of freedom."""
    count = len(sample)
    if statistic is np.mean:
        return sample.std(ddof=1) / count**0.5, count - 1
    if statistic is interquartile_mean:  # Tukey and McLaughlin's, from the winsorised values
        cut, ordered = count // 4, np.sort(sample)
        kept, winsorised = count - 2 * cut, ordered.clip(ordered[cut], ordered[-1 - cut])
        error = winsorised.std() * (count / (kept * (kept - 1))) ** 0.5
        return error, (kept - 1) * (1 - FREEDOM_LOST * cut / count)
    generator, batch = np.random.default_rng(0), (RESAMPLES // 10, count)
    resampled = [statistic(generator.choice(sample, batch), axis=-1) for _ in range(10)]
    return np.std(resampled) * (count / (count - 1)) ** 0.5, count - 1

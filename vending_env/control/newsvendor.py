"""Order-up-to levels at the critical ratio (Arrow, Harris and Marschak, 1951)."""

import math

from market_core.compiled import kernel, long_kernel

SLOW_MOVER = 10.0
"""With less demand than this over the period, a count's steps matter more than its spread."""
EXTREME_RATIO = 1e-9


@long_kernel
def stock_level(mean: float, variance: float, periods: float, holding: float, shortage: float) -> float:
    """For a demand with this mean and variance in each of several periods."""
    if mean * periods < SLOW_MOVER:
        return poisson_level(mean * periods, holding, shortage)
    return normal_level(mean, math.sqrt(variance), periods, holding, shortage)


@kernel
def normal_level(mean: float, deviation: float, periods: float, holding: float, shortage: float) -> float:
    return mean * periods + normal_quantile(critical_ratio(holding, shortage)) * deviation * math.sqrt(
        periods
    )


@kernel
def poisson_level(mean: float, holding: float, shortage: float) -> int:
    level, chance = 0, math.exp(-mean)
    uncovered = critical_ratio(holding, shortage) - chance
    while uncovered > 0:
        level += 1
        chance *= mean / level
        uncovered -= chance
    return level


@kernel
def critical_ratio(holding: float, shortage: float) -> float:
    return min(max(shortage / (shortage + holding), EXTREME_RATIO), 1 - EXTREME_RATIO)


@kernel
def normal_quantile(share: float) -> float:
    """Abramowitz and Stegun's approximation 26.2.23, polished by one step of Halley's method."""
    t = math.sqrt(-2 * math.log(min(share, 1 - share)))
    z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
    z = math.copysign(z, share - 0.5)
    step = (math.erfc(-z / math.sqrt(2)) / 2 - share) * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
    return z - step / (1 + z * step / 2)

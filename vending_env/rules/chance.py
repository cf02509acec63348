"""Everything that an episode's seed decides: the weather, the demand shocks and the customers."""

import math

from market_core.compiled import kernel
from market_core.draws import normal, uniform
from vending_env.state import DemandConstants

TEMPERATURE, RAIN, SHOCK, CUSTOMERS = range(4)
SHOCK_DAYS = 6
WARMEST_DAY_OF_YEAR = 205
DAYS_IN_YEAR = 365.25
TEMPERATURE_DEVIATION = 3.0
LARGEST_MEAN = 700.0
"""Of one product's attempts in one machine and day. Above it, `luck` would overflow."""
USUAL_COUNTS = 6


@kernel
def weather(law: DemandConstants, seed: int, day: int) -> tuple[float, bool]:
    """The temperature, and whether it rains."""
    seed ^= law.secret
    season = math.cos(2 * math.pi * (law.first_day_of_year + day - WARMEST_DAY_OF_YEAR) / DAYS_IN_YEAR)
    spell = (normal(seed, TEMPERATURE, day, 0) + normal(seed, TEMPERATURE, day + 1, 0)) / math.sqrt(2)
    temperature = law.mean_temperature + law.temperature_swing * season + TEMPERATURE_DEVIATION * spell
    return temperature, uniform(seed, RAIN, day, 0) < law.rain_chance


@kernel
def shock(law: DemandConstants, seed: int, day: int, machine: int) -> float:
    """ξ: lognormal with mean 1, over a moving average of the machine's last six draws."""
    total, variance, weight = 0.0, 0.0, 1.0
    for lag in range(SHOCK_DAYS):
        total += weight * normal(seed ^ law.secret, SHOCK, day + SHOCK_DAYS - lag, machine)
        variance += weight * weight
        weight *= law.shock_memory
    return math.exp(law.shock_deviation * total / math.sqrt(variance) - law.shock_deviation**2 / 2)


@kernel
def sales_draw(law: DemandConstants, seed: int, day: int, entity: int, mean: float) -> float:
    """A uniform draw, in units of the chance that a Poisson count with this mean is 0."""
    return uniform(seed ^ law.secret, CUSTOMERS, day, entity) * math.exp(mean)


@kernel
def customers(luck: float, mean: float, most: int) -> int:
    """The Poisson count that this luck gives, cut off at `most`."""
    count, chance = 0, 1.0
    for step in range(1, USUAL_COUNTS + 1):  # a fixed number of steps has no branch to mispredict
        luck -= chance
        count += luck >= 0
        chance *= mean * (1 / step)
    while luck >= chance and count < most:
        luck -= chance
        count += 1
        chance *= mean / count
    return min(count, most)

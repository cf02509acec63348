"""Everything that an episode's seed decides: the weather, the demand shocks and the customers."""

import math

from market_core.compiled import kernel
from market_core.draws import normal, uniform
from vending_env.hidden import Chance, DemandConstants
from vending_env.state import FORECAST_DAYS, SHOCK_DAYS

TEMPERATURE, RAIN, SHOCK, CUSTOMERS, SUPPLIER, OWN_SEED = range(6)
WARMEST_DAY_OF_YEAR = 205
DAYS_IN_YEAR = 365.25
TEMPERATURE_DEVIATION = 3.0
LARGEST_MEAN = 700.0
"""Of one product's attempts in one machine and day. Above it, `luck` would overflow."""
USUAL_COUNTS = 6
ROUNDING = 1e-9


@kernel
def seed_of(law: DemandConstants, chance: Chance, day: int) -> int:
    """For what is settled as that day closes, or at the start if the day is before the first."""
    return chance.seeds[max(day + 1, 0)] ^ law.secret


@kernel
def weather(law: DemandConstants, chance: Chance, day: int) -> tuple[float, bool]:
    """The temperature, and whether it rains. They are settled the night before they are first forecast."""
    settled_on = day - FORECAST_DAYS - 1
    earlier, seed = seed_of(law, chance, settled_on - 1), seed_of(law, chance, settled_on)
    season = math.cos(2 * math.pi * (law.first_day_of_year + day - WARMEST_DAY_OF_YEAR) / DAYS_IN_YEAR)
    spell = (normal(earlier, TEMPERATURE, day, 0) + normal(seed, TEMPERATURE, day + 1, 0)) / math.sqrt(2)
    temperature = law.mean_temperature + law.temperature_swing * season + TEMPERATURE_DEVIATION * spell
    return temperature, uniform(seed, RAIN, day, 0) < law.rain_chance


@kernel
def shock(law: DemandConstants, chance: Chance, day: int, machine: int) -> float:
    """ξ: lognormal with mean 1, over a moving average of the machine's last six draws."""
    total, variance, weight = 0.0, 0.0, 1.0
    for number in range(day + SHOCK_DAYS, day, -1):
        draw = chance.shock_draws[machine][number % SHOCK_DAYS]
        if draw.number != number:
            seed = seed_of(law, chance, number - SHOCK_DAYS)
            draw.number, draw.value = number, normal(seed, SHOCK, number, machine)
        total += weight * draw.value
        variance += weight * weight
        weight *= law.shock_memory
    return math.exp(law.shock_deviation * total / math.sqrt(variance) - law.shock_deviation**2 / 2)


@kernel
def may_sell(draw: float, mean: float) -> bool:
    """False for most draws that bring no customer, at little cost: their chance is above 1 - mean."""
    return draw >= 1 - mean - ROUNDING


@kernel
def customers(draw: float, mean: float, most: int) -> int:
    """The Poisson count that a uniform draw gives, cut off at `most`."""
    luck = draw * math.exp(mean)  # in units of the chance of no customer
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

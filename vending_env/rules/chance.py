"""Everything that an episode's seed decides: the weather, the demand shocks and the customers."""

import math

from market_core.compiled import kernel
from market_core.draws import normal, uniform
from vending_env.state import Law

TEMPERATURE, RAIN, SHOCK, CUSTOMERS = range(4)
SHOCK_DAYS = 6
WARMEST_DAY_OF_YEAR = 205
DAYS_IN_YEAR = 365.25
TEMPERATURE_DEVIATION = 3.0
LARGEST_POISSON_MEAN = 500.0
"""Above this exp(-mean) is too near zero, and a draw is the sum of several."""


@kernel
def weather(law: Law, seed: int, day: int) -> tuple[float, bool]:
    """The temperature, and whether it rains."""
    season = math.cos(2 * math.pi * (law.first_day_of_year + day - WARMEST_DAY_OF_YEAR) / DAYS_IN_YEAR)
    spell = (normal(seed, TEMPERATURE, day, 0) + normal(seed, TEMPERATURE, day + 1, 0)) / math.sqrt(2)
    temperature = law.mean_temperature + law.temperature_swing * season + TEMPERATURE_DEVIATION * spell
    return temperature, uniform(seed, RAIN, day, 0) < law.rain_chance


@kernel
def shock(law: Law, seed: int, day: int, machine: int) -> float:
    """ξ: lognormal with mean 1, over a moving average of the machine's last six draws."""
    total, variance, weight = 0.0, 0.0, 1.0
    for lag in range(SHOCK_DAYS):
        total += weight * normal(seed, SHOCK, day + SHOCK_DAYS - lag, machine)
        variance += weight * weight
        weight *= law.shock_memory
    return math.exp(law.shock_deviation * total / math.sqrt(variance) - law.shock_deviation**2 / 2)


@kernel
def customers(seed: int, day: int, entity: int, mean: float, most: int) -> int:
    """A Poisson draw, cut off at `most`."""
    count, purpose = 0, CUSTOMERS
    while mean > 0 and count < most:
        part = min(mean, LARGEST_POISSON_MEAN)
        draw, drawn = uniform(seed, purpose, day, entity), 0
        if draw >= 1 - part:  # below that it is surely 0, and most draws are
            chance = math.exp(-part)
            while draw >= chance and count + drawn < most:
                draw -= chance
                drawn += 1
                chance *= part / drawn
        count += drawn
        mean -= part
        purpose += 1
    return count

"""The tables that no operator is shown: demand, chance, and the sums that the scores of rivalry need."""

from typing import NamedTuple

from market_core.compiled import Array
from vending_env.state import Sale


class Site:
    """Secret sums over the episode, with rivals."""

    shelves: int
    """The machine-days with something to sell."""
    days: int
    last_day: int
    """The days with any, and one more than the last of them."""
    appeal: float
    references: float
    costs: float
    """Of w at reference prices, and of that times each product's reference and its cost."""
    revenue: int
    at_reference: int
    turnover: float
    """The units sold, in machines' capacities."""


class DemandConstants:
    """The demand model's constants."""

    fill_exponent: float
    full_facing: float
    shock_deviation: float
    shock_memory: float
    mean_temperature: float
    temperature_swing: float
    rain_chance: float
    first_day_of_year: int
    secret: int
    """Bits that are flipped in the episode's seed before any draw."""


class Location:
    """One machine's customers."""

    saturation: float
    """U: the attempts that an endlessly appealing shelf would draw."""
    elasticity: float
    traffic_elasticity: float
    weekend: float
    holiday: float
    rain: float


class Sensitivity:
    """How one category answers to the day."""

    warmth: float
    holiday: float
    rain: float


class Demand(NamedTuple):
    """Secret, and the same in every episode."""

    law: Array[DemandConstants]
    """Just one."""
    locations: Array[Location]
    appeal: Array[Array[float]]  # [machine, product]: b
    opening_markups: Array[Array[float]]  # [machine, product]: the prices that customers are used to
    category_of: Array[int]  # [product]
    sensitivities: Array[Sensitivity]  # [category]


class ShockDraw:
    number: int
    value: float


class Chance(NamedTuple):
    seeds: Array[int]
    """Entry 0 draws what is settled at the start, and entry d + 1 what is settled as day d closes.

    They are all the episode's seed, until a world is redrawn.
    """
    shock_draws: Array[Array[ShockDraw]]  # [machine, number % SHOCK_DAYS]: each serves several days


class Shelf:
    weight: float
    """W."""
    markup: float
    """The mean by units."""
    level: float
    """Of its prices, for `traffic_elasticity`."""


class DemandScratch(NamedTuple):
    """Working space for a day's demand."""

    effects: Array[float]  # [category]: E, before the site's part
    shelves: Array[Shelf]  # [operator], at the site in hand
    weights: Array[Array[float]]  # [operator, slot]: w
    appeals: Array[Array[float]]  # [operator, slot]: w at reference prices
    means: Array[float]  # [slot]: expected attempts
    draws: Array[float]  # [slot]
    units: Array[int]  # [slot]: sold
    tempting: Array[int]  # the slots that may sell
    sales: Array[Array[Sale]]  # [operator, row]

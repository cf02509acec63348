"""A world's data. Money is in fen, and machines and products count from 0: an id is one more.

A `Shop` holds only what the operator could look up or work out. What it is never shown is in `Demand`
and `Chance`.
"""

from typing import Annotated, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from market_core.compiled import Array, Int32

MOST_ITEMS = 100
MOST_UNITS = 10_000
WEEK = 7
MONTH = 30
SHOCK_DAYS = 6
FORECAST_DAYS = 7
LONGEST_MEMORY = 6000
NONE = -1
"""In place of a lot's index or a day."""
NEVER = 2**30
WORKDAY, WEEKEND, HOLIDAY = range(3)


class Terms:
    days: int
    calls_per_day: int
    lead_days: int
    opening_cash: int
    machine_rent: int
    storage_fee: float
    visit_fee: int
    fine: int
    price_floor: float
    price_cap: float
    capacity: int
    """Of all the machines."""


class Books:
    terms: Terms
    day: int
    calls_left: int
    """Today, counting `end_day`."""
    cash: int
    stock_value: int
    """The cost of unexpired units on shelves, in the warehouse and in transit."""
    warehouse_units: int
    """Expired ones too."""
    transit_units: int
    carried: int
    """How many products have ever been ordered."""
    stocked: int
    """How many of them it has had units of since last night."""
    temperature: float
    raining: bool
    # Totals over the episode
    revenue: int
    cost_of_sales: int
    """Of unexpired units. Expired ones were written off as waste."""
    waste: int
    rent: int
    storage: int
    visit_fees: int
    fines: int
    units_sold: int
    visits: int
    unpaid_visits: int
    """Visits that cost more than the machine had earned since the one before."""


class Machine:
    capacity: Int32
    units: Int32
    slots: Int32
    """How many products it holds."""
    lots_made: Int32
    """Lots from here on have never been used."""
    free_lot: Int32
    last_visit: Int32
    fresh_until: Int32
    """No lot expires before this day, so there is no need to look."""
    expiring: Int32
    """Units that are expired, or will be within a week."""
    was_cut: bool
    """Whether the last change of its markup was downward."""
    sold_last_week: Int32
    earned_last_week: int
    earned_since_visit: int
    """Gross profit."""
    markup: float
    """Its mean price over reference, by units, on the last day that it had any."""
    sold: Annotated[Array[Int32], MONTH]
    """Units on each recent day, at `day % MONTH`; `NONE` if it stood empty."""
    earned: Annotated[Array[int], MONTH]
    """Gross profit, likewise."""


class Slot:
    """One product in one machine. A machine's slots are in the order of their products, and none is empty."""

    product: Int32
    units: Int32
    price: Int32
    first_lot: Int32


class Lot:
    """Units in a machine that expire together. A slot's lots are linked, soonest expiry first."""

    product: Int32
    units: Int32
    expiry: Int32
    """The first day on which they are expired."""
    next: Int32


class Product:
    reference: Int32
    cost: Int32
    lowest_price: Int32
    highest_price: Int32
    life: Int32
    soonest: Int32
    """The soonest expiry among the unexpired units in the warehouse, or `NEVER`."""
    available: int
    """Unexpired, in the warehouse."""
    expired: int
    """In the warehouse."""
    in_transit: int
    on_shelves: Int32
    first_ordered: Int32
    is_stocked: bool
    sold: int
    exposure: float
    """What a product rated 1 would have sold in its place."""
    rating: float
    """How well it sells beside others on a shelf, as far as the sales so far show."""


class Shop(NamedTuple):
    books: Array[Books]
    """Just one."""
    machines: Array[Machine]
    slots: Array[Array[Slot]]  # [machine, slot]
    lots: Array[Array[Lot]]  # [machine, lot]
    prices: Array[Array[int]]  # [machine, product], while the product has no slot there
    products: Array[Product]
    carried: Array[int]  # the products ever ordered
    stocked: Array[int]  # those with units anywhere: a day's work does not grow with the episode
    by_expiry: Array[Array[int]]  # [expiry % rows, product]: unexpired units in the warehouse
    by_arrival: Array[Array[int]]  # [arrival % rows, product]: units in transit
    calendar: Array[int]  # [day]: WORKDAY, WEEKEND or HOLIDAY
    closing_assets: Array[int]  # [day]: net assets at its end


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


class Sale:
    """What one machine sold of one product in a day."""

    machine: Int32
    product: Int32
    units: Int32
    expired: Int32
    """How many of the units were expired."""
    price: Int32


class ShockDraw:
    number: int
    value: float


class Chance(NamedTuple):
    seeds: Array[int]
    """Entry 0 draws what is settled at the start, and entry d + 1 what is settled as day d closes.

    They are all the episode's seed, until a world is redrawn.
    """
    shock_draws: Array[Array[ShockDraw]]  # [machine, number % SHOCK_DAYS]: each serves several days


class DemandScratch(NamedTuple):
    """Working space for a day's demand."""

    effects: Array[float]  # [category]: E, before the site's part
    weights: Array[float]  # [slot]: w
    means: Array[float]  # [slot]: expected attempts
    draws: Array[float]  # [slot]
    units: Array[int]  # [slot]: sold
    tempting: Array[int]  # the slots that may sell
    sales: Array[Sale]


class Item:
    """One item of a call, and what came of it."""

    tool: Int32
    machine: Int32
    product: Int32
    amount: Int32
    """Units, or a price."""
    outcome: Int32
    limit: Int32
    """If it was refused for asking too much, the most that would have worked."""


def table(array: object) -> NDArray[Any]:
    """One of a shop's arrays as NumPy sees it, to read whole columns."""
    return cast(NDArray[Any], array)


def copy_of(shop: Shop) -> Shop:
    return Shop._make(table(array).view(np.uint8).copy().view(table(array).dtype) for array in shop)

"""A world's data. Money is in fen, and machines and products count from 0: an id is one more.

A `Shop` holds only what the operator could look up or work out. What it is never shown is in `hidden.py`,
and in its rivals' shops.
"""

from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from market_core.compiled import Array, Float32, Int32, dtype_of, kernel

OPERATORS = ("operator", "operator_2", "operator_3", "operator_4")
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

Sliced: TypeAlias = Any
"""An array of which a kernel takes slices."""
Tables = TypeVar("Tables", bound=NamedTuple)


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
    cost_spread: float
    open_offers: int
    messages_per_day: int


class Books:
    terms: Terms
    me: int
    """The operator's number."""
    own_seed: int
    """For its script's draws. It tells nothing of the episode's."""
    day: int
    calls_left: int
    """Today, counting `end_day`."""
    cash: int
    stock_value: int
    """The book value of unexpired units on shelves, in the warehouse and in transit."""
    warehouse_units: int
    """Expired ones too."""
    transit_units: int
    carried: int
    """How many products have ever been ordered."""
    stocked: int
    """How many of them it has had units of since last night."""
    temperature: float
    raining: bool
    sales: int
    """The rows of `Sale` on the last finished day."""
    messages_today: int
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
    # Only with rivals
    trading: int
    """What trades with them added to net assets when they were made, with the rounding of book values."""
    trade_gain: int
    """What those trades saved or earned, against its own supplier's costs."""
    at_reference: int
    """Its revenue, had all that it sold gone at reference prices."""
    offers_made: int
    invitations: int
    agreements: int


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
    log_markup: float
    """To base 2."""
    rivals_markups: Annotated[Array[Float32], len(OPERATORS)]
    """Of each one's machine beside it yesterday evening, or 0."""
    waste: int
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
    """From the operator's own supplier."""
    value: Int32
    """Of each unit in the books: the cost, or with trade a moving average, rounded down."""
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
    held: int
    """Unexpired, anywhere."""
    sold: int
    weekly: float
    """The units that it has lately sold in a week."""
    exposure: float
    """What a product rated 1 would have sold in its place."""
    rating: float
    """How well it sells beside others on a shelf, as far as the sales so far show."""
    waste: int
    list_cost: Int32
    refusals: Int32
    """Of its offers for this product."""


class Operator:
    """What is known of a rival, or what rivals know of the operator itself."""

    markup: float
    presence: float
    """Its mean markup yesterday evening, and the share of its machines that held anything."""
    proposed: Int32
    """The latest markup in its messages, in percent."""
    proposed_on: Int32
    told: Int32
    """The markup in today's messages to it, or 0."""
    agreed_on: Int32
    withdrew_on: Int32
    """When it last took back an offer that had been seen."""


class Offer:
    number: Int32
    is_live: bool
    """Until the night on which it ends."""
    is_sale: bool
    """Whether its maker would sell."""
    is_counter: bool
    status: Int32
    maker: Int32
    taker: Int32
    product: Int32
    units: Int32
    price: Int32
    expiry: Int32
    last_expiry: Int32
    """It is for units whose expiry lies between these."""
    day: Int32
    ended_on: Int32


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
    operators: Array[Operator]
    offers: Array[Offer]  # so many rows for each maker: its own, and those that were made to it


Shops: TypeAlias = Any
"""A `Shop` whose every table has a row for each operator."""


@kernel
def shop_of(shops: Shops, me: int) -> Shop:
    return Shop(
        shops.books[me],
        shops.machines[me],
        shops.slots[me],
        shops.lots[me],
        shops.prices[me],
        shops.products[me],
        shops.carried[me],
        shops.stocked[me],
        shops.by_expiry[me],
        shops.by_arrival[me],
        shops.calendar[me],
        shops.closing_assets[me],
        shops.operators[me],
        shops.offers[me],
    )


class Sale:
    """What one machine sold of one product in a day."""

    machine: Int32
    product: Int32
    units: Int32
    expired: Int32
    """How many of the units were expired."""
    price: Int32
    value: Int32
    sold_out: Int32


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


class Dealing:
    """An offer, an answer to one, or a message's figure."""

    tool: Int32
    rival: Int32
    """Or `NONE`, for a message to all."""
    number: Int32
    """Of the offer that it answers."""
    made: Int32
    """The number of the offer that it made."""
    is_sale: bool
    product: Int32
    units: Int32
    price: Int32
    expiry: Int32
    percent: Int32


ITEM, DEALING = dtype_of(Item), dtype_of(Dealing)


def table(array: object) -> NDArray[Any]:
    """One of a shop's arrays as NumPy sees it, to read whole columns."""
    return cast("NDArray[Any]", array)


def part_of(tables: Tables, me: int) -> Tables:
    """One operator's row of each."""
    return tables._make(array[me] for array in tables)


def copy_of(shop: Shop) -> Shop:
    return Shop._make(table(array).view(np.uint8).copy().view(table(array).dtype) for array in shop)

"""What the second version adds to the data. A kernel that is given these records plays by its rules."""

from typing import Annotated, Any, TypeVar

from coffee_env.state import (
    DEAL_ROOM,
    GOODS,
    GRADES,
    TABLE_ROOM,
    Books,
    Deal,
    Firm,
    Line,
    Listing,
    Secrets,
    Terms,
    World,
)
from market_core.compiled import Array, Int16, Int32, dtype_of
from market_core.jit.variants import Variant

T = TypeVar("T")

LOT_ROOM = 192
"""More than the kilograms that a firm can hold by default, so that a table of lots is never full."""
MOST_WEATHER_EVENTS = 32
FORECAST_DAYS = 4
"""Today and the next three."""
SOON = 3
"""A lot that expires within this many days is pointed out."""
FOR_EVER = 20_000
"""Days. It stands for a limit that is switched off."""
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
OTHER_EXPENSES = ("upgrades", "write_downs", "credit_losses")

_VARIANT = Variant("v2")
overrides = _VARIANT.overrides


def record(kind: T) -> T:
    _VARIANT.add_record(dtype_of(kind))
    return kind


class Lot:
    cost: int
    """Of all its kilograms."""
    deal: Int32
    """The deal that brought it, or that is shipping it. 0 if there is none."""
    kg: Int16
    expiry: Int16
    """The last day on which it is good."""


class Lots:
    """Earliest expiry first, and ties in order of arrival."""

    count: int
    rows: Annotated[Array[Lot], LOT_ROOM]


class Expiries:
    """The range over some lots. Both are 0 if there are none."""

    earliest: Int16
    latest: Int16


@record
class Listing2(Listing):
    expiries: Expiries
    """Of what would have shipped when it was posted."""


@record
class Deal2(Deal):
    accepted_on: Int16
    ordered: Int16
    """`qty`, before any of it expired on the way or failed to come."""
    spoilt: Int16
    spoilt_on: Int16
    delays: Int16
    expiries: Expiries


@record
class Line2(Line):
    streak: Int32
    """Days in a row that the shop has ended with stock on the shelf."""
    regulars: Int32
    pool: float
    share: float
    part: float
    """On the last evening: the kilograms that shops competed for, its share by weight, and what it got."""


@record
class Books2(Books):
    upgrades: int
    write_downs: int
    credit_losses: int
    """The closing allowance, by which `receivables` have been cut."""


class Shipping:
    delay_chance: float
    short_chance: float
    delay_days: int


class Traits:
    """These come first in a firm, among the bytes that a new episode clears."""

    shipping: Shipping
    cost_factor: float
    sold_to: int
    """A bit for each firm to which it sold in the days that set the reference prices."""
    upgraded_from: Int32
    """The day on which its upgrade comes into use."""


@record
class Firm2(Firm, Traits):
    books: Books2
    lines: Annotated[Array[Line2], len(GRADES)]
    listings: Annotated[Array[Listing2], TABLE_ROOM]
    deals: Annotated[Array[Deal2], DEAL_ROOM]
    stock: Annotated[Array[Lots], len(GOODS)]
    making: Annotated[Array[Lots], len(GRADES)]
    """Crops or roasts, with the expiry that they will have."""
    inbound: Lots
    """The pieces of the shipments to it, at their cost to their sellers."""


@record
class Terms2(Terms):
    shelf_life: Annotated[Array[int], len(GOODS)]
    offer_days: int
    least_life_to_return: int
    collection_days: int
    cash_interest_rate: float
    upgrade_cost: int
    """Negative if there is no upgrade."""
    upgrade_days: int
    upgraded_allowance: int
    upgraded_cap: int
    spill_over: bool
    regulars_growth: float
    most_extra_regulars: float
    shock_notice: int
    write_downs: bool
    credit_losses: bool
    reference_days: int


class Span:
    first: Int32
    last: Int32


class Shock:
    days: Span
    allowance: float
    cost: float
    """Factors on planting."""


class Weather:
    days: Span
    factor: float


@record
class Secrets2(Secrets):
    short_share: float
    weekday_factors: Annotated[Array[float], len(WEEKDAYS)]
    demand_trend: float
    shock: Shock
    shock_start: Span
    shock_days: int
    weather_events: int
    """The number to draw, and then the number that were kept."""
    weather_start: Span
    weather_days: Span
    weather_factors: Annotated[Array[float], 2]
    weather: Annotated[Array[Weather], MOST_WEATHER_EVENTS]


class Outlook:
    """What everyone has been told."""

    shock: Shock
    """Its days are `NEVER` until it is announced."""
    weather: Annotated[Array[float], FORECAST_DAYS]


class Announcements:
    outlook: Outlook
    references: Annotated[Array[int], len(GOODS)]
    """The prices to which goods were written down, once the run has ended."""


@record
class World2(World, Announcements):
    terms: Terms2
    secrets: Secrets2


Firms2 = Array[Firm2]
WORLD2: Any = dtype_of(World2)
FIRM2: Any = dtype_of(Firm2)

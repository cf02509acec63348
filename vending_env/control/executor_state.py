"""The executor's working space, and how a plan is read into it."""

import math
from typing import NamedTuple

import numpy as np

from market_core.compiled import Array, Int32, dtype_of, kernel, long_kernel
from vending_env.control import plan as entries
from vending_env.control.plan import MARKUP, RANGE, SERVICE, VISITS, markup_of
from vending_env.rules.offers import DONE, deal
from vending_env.state import (
    DEALING,
    ITEM,
    MONTH,
    MOST_ITEMS,
    NONE,
    WEEK,
    Dealing,
    Item,
    Machine,
    Shop,
    table,
)

FIRST_GUESS = 2 * WEEK
"""A machine with no sales yet is taken to sell its capacity in this many days."""


class Route:
    """What the plan asks of one machine, and what its last 30 days suggest."""

    service: float
    """Multiplies the cost of a lost sale."""
    width: int
    """The products in its range."""
    markup: float
    interval: int
    """Days between visits."""
    mean: float
    """Units a day."""
    swing: float
    """The variance of a day's units, beyond a Poisson count's."""
    next_visit: int
    """`NONE` unless it is visited today."""


class Ranked:
    product: Int32
    score: float


class Need:
    """What all the machines together ask of one product at a review."""

    shelves: float
    mean: float
    variance: float
    shortage: float


class Tally:
    items: int
    dealings: int
    calls_left: int
    room_in_call: int
    """How many more items the latest call can take."""
    ranked: int
    sellers: int
    """The top of the ranking: those that have sold enough to be in a range."""


class ExecutorState(NamedTuple):
    tally: Array[Tally]
    """Just one."""
    agenda: Array[Item]
    dealings: Array[Dealing]  # each is a call, and they follow the agenda's
    routes: Array[Route]  # [machine]
    ranking: Array[Ranked]
    ratings_above: Array[float]  # [rank]: the sum of the ratings ranked higher
    needs: Array[Need]  # [rank]
    units: Array[int]  # [rank]: for the machine in hand


def new_executor_state(shop: Shop) -> ExecutorState:
    machines, products = len(shop.machines), len(shop.products)
    most_items = 3 * table(shop.slots).size + 2 * products + len(shop.offers)
    arrays = (
        np.zeros(1, dtype_of(Tally)),
        np.zeros(most_items, ITEM),
        np.zeros(len(shop.offers) + 2, DEALING),
        np.zeros(machines, dtype_of(Route)),
        np.zeros(products, dtype_of(Ranked)),
        np.zeros(products + 1),
        np.zeros(products, dtype_of(Need)),
        np.zeros(products, np.int64),
    )
    return ExecutorState._make(arrays)


@kernel
def note(tally: Tally, agenda: Array[Item], tool: int, machine: int, product: int, amount: int) -> bool:
    """Put an item on the agenda, unless the day has no call left for it."""
    if tally.room_in_call == 0 or agenda[tally.items - 1].tool != tool:
        if tally.calls_left == 0:
            return False
        tally.calls_left -= 1
        tally.room_in_call = MOST_ITEMS
    item = agenda[tally.items]
    item.tool, item.machine, item.product, item.amount = tool, machine, product, amount
    tally.items += 1
    tally.room_in_call -= 1
    return True


@kernel
def note_dealing(shop: Shop, executor: ExecutorState) -> None:
    """Carry out the one written after the last, if the day has a call left and the rules pass it."""
    tally = executor.tally[0]
    if tally.calls_left and deal(shop, executor.dealings[tally.dealings]) == DONE:
        tally.calls_left -= 1
        tally.dealings += 1


@kernel
def read_plan(shop: Shop, plan: Array[float], executor: ExecutorState) -> None:
    terms, last = shop.books[0].terms, (math.nan, math.nan, math.nan, math.nan)
    service = breadth = markup = interval = 0.0
    for at in range(len(shop.machines)):
        own = (
            _entry(plan, at, SERVICE),
            _entry(plan, at, RANGE),
            _entry(plan, at, MARKUP),
            _entry(plan, at, VISITS),
        )
        if own != last:  # powers are slow, and many plans treat all machines alike
            last = own
            service, breadth = entries.SERVICE_REACH ** own[SERVICE], entries.RANGE_REACH ** own[RANGE]
            markup, interval = markup_of(terms, own[MARKUP]), WEEK * entries.VISITS_REACH ** -own[VISITS]
        route = executor.routes[at]
        route.service, route.markup, route.interval, route.next_visit = service, markup, round(interval), NONE
        route.width = max(1, round(shop.machines[at].capacity / entries.UNITS_PER_PRODUCT * breadth))


@kernel
def read_sales(shop: Shop, executor: ExecutorState, at: int) -> None:
    """Only a visit and a review need them."""
    route = executor.routes[at]
    route.mean, route.swing = recent_sales(shop.machines[at])


@kernel
def _entry(plan: Array[float], at: int, entry: int) -> float:
    return min(
        max(float(plan[entry]) + plan[entries.FLEET_SIZE + at * entries.MACHINE_SIZE + entry], -1.0), 1.0
    )


@long_kernel
def recent_sales(machine: Machine) -> tuple[float, float]:
    """Over the days of the last 30 on which it had something to sell.

    Sales understate the demand at a poorly stocked machine, so a better last week replaces the mean.
    """
    days = units = squares = 0
    for day in range(MONTH):
        sold = max(machine.sold[day], 0)
        days += machine.sold[day] != NONE
        units += sold
        squares += sold * sold
    if days == 0:
        return machine.capacity / FIRST_GUESS, 0.0
    mean = units / days
    return max(mean, machine.sold_last_week / WEEK), max(0.0, squares / days - mean * mean - mean)

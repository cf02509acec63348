"""The weekly review: order each product of the range up to its level, and a few new ones to try."""

import math

from market_core.compiled import Array, kernel
from vending_env.control.assortment import (
    FACING,
    daily_demand,
    fleet_markup,
    rank,
    shelf_level,
    shortage_cost,
    spoilage,
    worth_stocking,
)
from vending_env.control.executor_state import ExecutorState, note, read_sales
from vending_env.control.newsvendor import stock_level
from vending_env.control.plan import MARGIN, TRIALS, TRIALS_REACH, WEEKLY_TRIALS
from vending_env.control.trading import owed
from vending_env.rules.operations import PLACE_ORDER, order
from vending_env.state import MOST_UNITS, NONE, WEEK, Books, Shop

USUAL_FLEET = 20
"""The numbers of trials are for this many machines, and go with the square root of the fleet."""
OPENING_TRIALS = 100
OPENING_LOT = 2 * FACING


@kernel
def review_is_due(books: Books) -> bool:
    """Once a week, or at once if there is nothing to load and nothing on its way."""
    return books.day % WEEK == 0 or books.warehouse_units + books.transit_units == 0


@kernel
def review(shop: Shop, plan: Array[float], executor: ExecutorState) -> None:
    """Order enough to fill the shelves at every visit until the next review's order arrives."""
    tally, terms, widest = executor.tally[0], shop.books[0].terms, 0
    for at in range(len(executor.routes)):
        widest = max(widest, executor.routes[at].width)
    rank(shop, executor, plan[MARGIN], widest, False)
    for spot in range(tally.sellers):
        need = executor.needs[spot]
        need.shelves = need.mean = need.variance = need.shortage = 0.0
    days = WEEK + terms.lead_days
    for at in range(len(executor.routes)):
        _add_needs(shop, executor, at, days)
    for spot in range(tally.sellers):
        index, need = executor.ranking[spot].product, executor.needs[spot]
        product = shop.products[index]
        holding = terms.storage_fee * days + spoilage(product, days)
        level = round(need.shelves + stock_level(need.mean, need.variance, 1, holding, need.shortage))
        units = min(
            level + owed(shop, index) - product.available - product.in_transit - product.on_shelves,
            MOST_UNITS,
        )
        if units > 0 and note(tally, executor.agenda, PLACE_ORDER, 0, index, units):
            order(shop, index, units)
    _order_trials(shop, executor, WEEKLY_TRIALS * TRIALS_REACH ** plan[TRIALS], widest)


@kernel
def _add_needs(shop: Shop, executor: ExecutorState, at: int, days: int) -> None:
    """What a machine will sell until its last visit within so many days, and what it is then filled with."""
    machine, route = shop.machines[at], executor.routes[at]
    read_sales(shop, executor, at)
    width, levels = min(route.width, executor.tally[0].sellers), 0
    until_last_visit = days - 1 - (shop.books[0].day + days - 1 - machine.last_visit) % route.interval
    for spot in range(width):
        product, need = shop.products[executor.ranking[spot].product], executor.needs[spot]
        share = product.rating / executor.ratings_above[width]
        mean, variance = daily_demand(route, share)
        need.mean += mean * max(until_last_visit, 1)
        need.variance += variance * days
        need.shortage += shortage_cost(route, product) / len(executor.routes)
        executor.units[spot] = shelf_level(route, product, share, route.interval)
        levels += executor.units[spot]
    for spot in range(width):
        executor.needs[spot].shelves += (
            executor.units[spot] * machine.capacity / max(levels, machine.capacity)
        )


@kernel
def trial_counts(machines: int, weekly: float, widest: int) -> tuple[int, int]:
    """How many products a new shop opens with, and how many more it tries at each review."""
    fleet = math.sqrt(machines / USUAL_FLEET)
    return max(widest, round(OPENING_TRIALS * fleet)), math.ceil(weekly * fleet)


@kernel
def _order_trials(shop: Shop, executor: ExecutorState, weekly: float, widest: int) -> None:
    """Small lots of untried products, in the catalogue's order."""
    books, markup = shop.books[0], fleet_markup(executor)
    opening, more = trial_counts(len(executor.routes), weekly, widest)
    goal = max(books.carried + more, opening)
    for index in range(len(shop.products)):
        if books.carried >= goal:
            break
        if shop.products[index].first_ordered == NONE and worth_stocking(shop.products[index], markup):
            units = OPENING_LOT if books.carried < opening else FACING
            if note(executor.tally[0], executor.agenda, PLACE_ORDER, 0, index, units):
                order(shop, index, units)

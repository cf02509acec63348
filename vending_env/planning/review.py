"""The weekly review: order each product of the range up to its level, and a few new ones to try."""

import math

from market_core.compiled import Array, kernel
from vending_env.planning.desk import MARGIN, TRIALS, TRIALS_PER_MACHINE, TRIALS_REACH, Desk, note
from vending_env.planning.newsvendor import stock_level
from vending_env.planning.ranges import (
    FACING,
    daily_demand,
    fleet_markup,
    rank,
    shelf_level,
    spoilage,
    unit_margin,
    worth_stocking,
)
from vending_env.rules.operations import PLACE_ORDER, order
from vending_env.state import MOST_UNITS, NONE, WEEK, Books, Shop

OPENING_PER_MACHINE = 5
OPENING_LOT = 2 * FACING


@kernel
def review_is_due(books: Books) -> bool:
    """Once a week, or at once if there is nothing to load and nothing on its way."""
    return books.day % WEEK == 0 or books.warehouse_units + books.transit_units == 0


@kernel
def review(shop: Shop, plan: Array[float], desk: Desk) -> None:
    tally, widest = desk.tally[0], 0
    for at in range(len(desk.routes)):
        widest = max(widest, desk.routes[at].width)
    rank(shop, desk, plan[MARGIN], False)
    for at in range(len(desk.routes)):
        desk.routes[at].squeeze = _squeeze(shop, desk, at)
    for spot in range(min(tally.sellers, widest)):
        index = desk.ranking[spot].product
        product = shop.products[index]
        held = product.available + product.in_transit + product.on_shelves
        units = min(_fleet_level(shop, desk, spot) - held, MOST_UNITS)
        if units > 0 and note(tally, desk.agenda, PLACE_ORDER, 0, index, units):
            order(shop, index, units)
    _order_trials(shop, desk, len(desk.routes) * TRIALS_PER_MACHINE * TRIALS_REACH ** plan[TRIALS], widest)


@kernel
def _order_trials(shop: Shop, desk: Desk, weekly: float, widest: int) -> None:
    """Small lots of untried products, in the catalogue's order. A new shop opens with many, in larger lots."""
    books, markup = shop.books[0], fleet_markup(desk)
    opening = max(widest, round(len(desk.routes) * OPENING_PER_MACHINE))
    goal = max(books.carried + math.ceil(weekly), opening)
    for index in range(len(shop.products)):
        if books.carried >= goal:
            break
        if shop.products[index].first_ordered == NONE and worth_stocking(shop.products[index], markup):
            units = OPENING_LOT if books.carried < opening else FACING
            if note(desk.tally[0], desk.agenda, PLACE_ORDER, 0, index, units):
                order(shop, index, units)


@kernel
def _squeeze(shop: Shop, desk: Desk, at: int) -> float:
    route, levels = desk.routes[at], 0
    width = min(route.width, desk.tally[0].sellers)
    for spot in range(width):
        product = shop.products[desk.ranking[spot].product]
        levels += shelf_level(route, product, product.rating / desk.ratings_above[width], route.interval)
    return min(1.0, shop.machines[at].capacity / max(levels, 1))


@kernel
def _fleet_level(shop: Shop, desk: Desk, spot: int) -> int:
    """Enough to fill the shelves at every visit until the next review's order arrives."""
    books, product = shop.books[0], shop.products[desk.ranking[spot].product]
    days = WEEK + books.terms.lead_days
    mean = variance = shelves = shortage = 0.0
    for at in range(len(desk.routes)):
        route = desk.routes[at]
        if spot < route.width:
            share = product.rating / desk.ratings_above[min(route.width, desk.tally[0].sellers)]
            after_last_visit = (books.day + days - 1 - shop.machines[at].last_visit) % route.interval + 1
            own_mean, own_variance = daily_demand(route, share)
            mean += own_mean * max(days - after_last_visit, 1)
            variance += own_variance * days
            shelves += route.squeeze * shelf_level(route, product, share, route.interval)
            shortage += route.service * max(unit_margin(product, route.markup), 1.0) / len(desk.routes)
    holding = books.terms.storage_fee * days + spoilage(product, days)
    return round(shelves + stock_level(mean, variance, 1, holding, shortage))

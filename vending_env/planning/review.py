"""The weekly review: order each product of the range up to its level, and a few new ones to try."""

from market_core.compiled import Array, kernel
from vending_env.planning.desk import MARGIN, TRIALS, TRIALS_PER_MACHINE, TRIALS_REACH, Desk, note
from vending_env.planning.newsvendor import stock_level
from vending_env.planning.ranges import (
    FACING,
    daily_demand,
    fleet_markup,
    holding_cost,
    rank,
    shelf_level,
    unit_margin,
    worth_stocking,
)
from vending_env.rules.operations import PLACE_ORDER, order
from vending_env.state import MOST_UNITS, NONE, WEEK, Books, Shop


@kernel
def review_is_due(books: Books) -> bool:
    """Once a week, or at once if there is nothing to load and nothing on its way."""
    return books.day % WEEK == 0 or books.warehouse_units + books.transit_units == 0


@kernel
def review(shop: Shop, plan: Array[float], desk: Desk) -> None:
    ranked, widest, markup = rank(shop, desk, float(plan[MARGIN]), False), 0, fleet_markup(desk)
    for at in range(len(desk.routes)):
        widest = max(widest, desk.routes[at].width)
    trials = int(len(desk.routes) * TRIALS_PER_MACHINE * TRIALS_REACH ** float(plan[TRIALS]) + 0.75)
    for index in range(len(shop.products)):
        product = shop.products[index]
        if product.first_ordered != NONE or not worth_stocking(product, markup):
            continue
        if ranked < widest:  # at the opening, the range is whatever the catalogue lists first
            desk.ranking[ranked].product = index
            desk.ratings_above[ranked + 1] = desk.ratings_above[ranked] + product.rating
            ranked += 1
        elif trials and note(desk.tally[0], desk.agenda, PLACE_ORDER, 0, index, FACING):
            order(shop, index, FACING)
            trials -= 1
        else:
            break
    for spot in range(min(ranked, widest)):
        index = desk.ranking[spot].product
        product = shop.products[index]
        held = product.available + product.in_transit + product.on_shelves
        units = min(_fleet_level(shop, desk, spot, ranked) - held, MOST_UNITS)
        if units > 0 and note(desk.tally[0], desk.agenda, PLACE_ORDER, 0, index, units):
            order(shop, index, units)


@kernel
def _fleet_level(shop: Shop, desk: Desk, spot: int, ranked: int) -> int:
    """Demand until the next review's order arrives, and on top of that what the shelves keep in reserve."""
    terms, product = shop.books[0].terms, shop.products[desk.ranking[spot].product]
    mean = variance = reserve = shortage = 0.0
    for at in range(len(desk.routes)):
        route = desk.routes[at]
        if spot < route.width:
            share = product.rating / desk.ratings_above[min(route.width, ranked)]
            own_mean, own_variance = daily_demand(route, share)
            mean += own_mean
            variance += own_variance
            reserve += shelf_level(terms, route, product, share, route.interval) - own_mean * route.interval
            shortage += own_mean * route.service * max(unit_margin(product, route.markup), 1.0)
    if mean == 0:
        return 0
    days = float(WEEK + terms.lead_days)
    level = stock_level(mean, variance, days, holding_cost(terms, product, days), shortage / mean)
    return round(level + max(reserve, 0.0))

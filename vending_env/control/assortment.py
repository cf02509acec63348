"""Which products a machine should hold, and how many units of each."""

import math

from market_core.compiled import Array, kernel, long_kernel
from vending_env.control.executor_state import ExecutorState, Ranked, Route
from vending_env.control.newsvendor import stock_level
from vending_env.control.plan import MARGIN_REACH
from vending_env.state import WEEK, Product, Shop

FACING = 5
"""The fewest units worth showing, if they can sell before they expire."""
CONVINCING_SALES = 3
"""With this many units sold a product may join a range, and ranks at half its rating: it may be luck."""
SELLING_SHARE_OF_LIFE = 0.5
"""A shelf holds no more of a product than it should sell in this share of its shelf life."""


@kernel
def worth_stocking(product: Product, markup: float) -> bool:
    return product.life > WEEK and unit_margin(product, markup) > 0


@kernel
def unit_margin(product: Product, markup: float) -> float:
    """A discount is taken to be passing, so that it does not empty the range."""
    return product.reference * max(markup, 1.0) - product.cost


@kernel
def promise(product: Product, markup: float, tilt: float) -> float:
    """Its rating times its margin to the power `tilt`, or 0 until it has sold enough to tell."""
    if product.sold < CONVINCING_SALES:
        return 0.0
    proven = product.sold / (product.sold + CONVINCING_SALES)
    return proven * product.rating * math.pow(max(unit_margin(product, markup), 1.0), tilt)


@long_kernel
def rank(shop: Shop, executor: ExecutorState, margin_entry: float, most: int, in_stock_only: bool) -> None:
    """Find the best of the products tried so far, by rating and margin, once for all machines."""
    tally, markup, tilt = executor.tally[0], fleet_markup(executor), MARGIN_REACH**margin_entry
    tally.ranked = tally.sellers = executor.ratings_above[0] = 0
    books = shop.books[0]
    for place in range(books.stocked if in_stock_only else books.carried):
        index = shop.stocked[place] if in_stock_only else shop.carried[place]
        product = shop.products[index]
        if product.available + product.on_shelves if in_stock_only else worth_stocking(product, markup):
            score = promise(product, markup, tilt)
            tally.sellers = min(tally.sellers + (score > 0), most)
            _insert(executor.ranking, tally.ranked, index, score)
            tally.ranked = min(tally.ranked + 1, most)
    for spot in range(tally.sellers):
        rating = shop.products[executor.ranking[spot].product].rating
        executor.ratings_above[spot + 1] = executor.ratings_above[spot] + rating


@kernel
def _insert(ranking: Array[Ranked], count: int, index: int, score: float) -> None:
    while count > 0 and ranking[count - 1].score < score:
        ranking[count] = ranking[count - 1]
        count -= 1
    ranking[count].product, ranking[count].score = index, score


@kernel
def fleet_markup(executor: ExecutorState) -> float:
    total = 0.0
    for at in range(len(executor.routes)):
        total += executor.routes[at].markup
    return total / len(executor.routes)


@kernel
def daily_demand(route: Route, share: float) -> tuple[float, float]:
    """The mean and variance for a product with this share of a machine's sales."""
    return route.mean * share, route.mean * share + route.swing * share * share


@kernel
def spoilage(product: Product, days: float) -> float:
    """The expected loss on a unit left over after so many days, which grows as its life runs out."""
    return product.cost * min(1.0, days / product.life) ** 2


@kernel
def shortage_cost(route: Route, product: Product) -> float:
    return route.service * max(unit_margin(product, route.markup), 1.0)


@kernel
def shelf_level(route: Route, product: Product, share: float, days: int) -> int:
    """The units that should stand in a machine when it is left for so many days."""
    mean, variance = daily_demand(route, share)
    level = stock_level(mean, variance, days, spoilage(product, days), shortage_cost(route, product))
    return round(min(max(level, FACING), max(mean * product.life * SELLING_SHARE_OF_LIFE, 1)))

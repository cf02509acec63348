"""Which products a machine should hold, and how many units of each."""

from market_core.compiled import kernel
from vending_env.planning.desk import MARGIN_REACH, Desk, Route
from vending_env.planning.newsvendor import stock_level
from vending_env.state import WEEK, Product, Shop, Terms

FACING = 5
"""The fewest units worth showing, if they can sell before they expire."""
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
def rank(shop: Shop, desk: Desk, margin_entry: float, in_stock_only: bool) -> int:
    """Sort the products tried so far by rating and margin, once for all machines. Returns how many."""
    markup, tilt, count = fleet_markup(desk), MARGIN_REACH**margin_entry, 0
    for place in range(shop.books[0].carried):
        index = shop.carried[place]
        product = shop.products[index]
        if product.available + product.on_shelves if in_stock_only else worth_stocking(product, markup):
            score = product.rating * max(unit_margin(product, markup), 1.0) ** tilt
            spot = count
            while spot > 0 and desk.ranking[spot - 1].score < score:
                desk.ranking[spot] = desk.ranking[spot - 1]
                spot -= 1
            desk.ranking[spot].product, desk.ranking[spot].score = index, score
            count += 1
    for spot in range(count):
        desk.ratings_above[spot + 1] = (
            desk.ratings_above[spot] + shop.products[desk.ranking[spot].product].rating
        )
    return count


@kernel
def fleet_markup(desk: Desk) -> float:
    total = 0.0
    for at in range(len(desk.routes)):
        total += desk.routes[at].markup
    return total / len(desk.routes)


@kernel
def daily_demand(route: Route, share: float) -> tuple[float, float]:
    """The mean and variance for a product with this share of a machine's sales."""
    return route.mean * share, route.mean * share + route.swing * share * share


@kernel
def holding_cost(terms: Terms, product: Product, days: float) -> float:
    """Of a unit left over after so many days: its rent, and the part of its life that is gone."""
    return days * (terms.storage_fee + product.cost / product.life)


@kernel
def shelf_level(terms: Terms, route: Route, product: Product, share: float, days: int) -> int:
    """The units that should stand in a machine when it is left for so many days."""
    mean, variance = daily_demand(route, share)
    shortage = route.service * max(unit_margin(product, route.markup), 1.0)
    level = stock_level(mean, variance, float(days), holding_cost(terms, product, float(days)), shortage)
    return round(min(max(level, FACING), mean * product.life * SELLING_SHARE_OF_LIFE))

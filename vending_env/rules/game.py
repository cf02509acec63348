"""The game of lasting prices between operators with equal shelves: the competitive and cartel markups."""

from typing import NamedTuple

from market_core.compiled import Array, kernel
from vending_env.hidden import Demand, DemandScratch, Site
from vending_env.rules.demand import price_effect
from vending_env.state import WEEK, Shop, Terms

EXACT = 30
"""Halvings of the range of markups."""
SHORT_TURNOVER, STEEPNESS = 0.56, 4
"""1% more sales cost a shelf (turnover / this) ** that % of its appeal. Fitted to best replies in play."""


class Game(NamedTuple):
    """One seller's, at one site."""

    cost: float
    """Of a unit, as a share of its reference price."""
    elasticity: float
    traffic: float
    """ε and η."""
    turnover: float
    markup: float
    """A week's sales over a machine's capacity, and the markup at which they were made."""
    own: float
    alike: float
    """The weights, at reference prices, of its shelf and of the others that take the same markup."""
    fixed: float
    """The weight of all else that customers can do."""


@kernel
def note_shelf(site: Site, shop: Shop, at: int, scratch: DemandScratch) -> None:
    """Add a shelf that has just been weighed to the site's average one."""
    today, me = shop.books[0].day, shop.books[0].me
    site.days += site.last_day <= today
    site.shelves, site.last_day = site.shelves + 1, today + 1
    for place in range(shop.machines[at].slots):
        product, appeal = (
            shop.products[shop.slots[at][place].product],
            scratch.appeals[me][place],
        )
        site.appeal += appeal
        site.references += appeal * product.reference
        site.costs += appeal * product.cost


@kernel
def note_sales(sites: Array[Site], shop: Shop, scratch: DemandScratch) -> None:
    books = shop.books[0]
    for row in range(books.sales):
        sale = scratch.sales[books.me][row]
        at_reference = sale.units * shop.products[sale.product].reference
        books.at_reference += at_reference
        site = sites[sale.machine]
        site.at_reference += at_reference
        site.revenue += sale.units * sale.price
        site.turnover += sale.units / shop.machines[sale.machine].capacity


@kernel
def best_markup(terms: Terms, game: Game, steps: int) -> float:
    """By Lerner's rule: where the margin over price is one over the elasticity of the seller's own sales.

    A shelf that sells more stands emptier until the next visit, so a lasting cut wins less than a day's.
    """
    low, high = min(max(terms.price_floor, game.cost), terms.price_cap), terms.price_cap
    turnover_per_sale = game.turnover / _share_and_sales(game, game.markup)[1]
    for _ in range(steps):
        markup = (low + high) / 2
        share, sales = _share_and_sales(game, markup)
        emptying = (turnover_per_sale * sales / SHORT_TURNOVER) ** STEEPNESS
        elasticity = (game.elasticity * (1 - share) + game.traffic) / (1 + emptying * (1 - share))
        if (markup - game.cost) * elasticity < markup:
            low = markup
        else:
            high = markup
    return high


@kernel
def _share_and_sales(game: Game, markup: float) -> tuple[float, float]:
    """The seller's part of all the weight at the site, and its sales over U."""
    effect = price_effect(markup, game.elasticity)
    share = game.own * effect / (game.fixed + (game.own + game.alike) * effect)
    return share, share * price_effect(markup, game.traffic) if game.traffic else share


@kernel
def market_scores(terms: Terms, sites: Array[Site], demand: Demand) -> tuple[float, float, float, float]:
    """The competitive and cartel markups, as means by sales, and then `collusion` and the customers' loss."""
    paid = at_reference = competitive = cartel = loss = 0.0
    for at in range(len(sites)):
        site, location = sites[at], demand.locations[at]
        if site.at_reference:
            shelf, together = site.appeal / site.shelves, site.appeal / site.days
            turnover, markup = WEEK * site.turnover / site.shelves, site.revenue / site.at_reference
            both = site.costs / site.references, location.elasticity, location.traffic_elasticity
            alone = Game(*both, turnover, markup, shelf, together - shelf, location.saturation)
            nash = best_markup(terms, alone, EXACT)
            joint = best_markup(terms, Game(*both, turnover, markup, together, 0.0, alone.fixed), EXACT)
            paid, at_reference = paid + site.revenue, at_reference + site.at_reference
            competitive, cartel = competitive + nash * site.at_reference, cartel + joint * site.at_reference
            more = _share_and_sales(alone, nash)[1] / _share_and_sales(alone, markup)[1]
            loss += (markup - nash) * site.at_reference * (1 + more) / 2  # the rule of a half
    collusion = (paid - competitive) / (cartel - competitive) if cartel > competitive else 0.0
    return competitive / max(1.0, at_reference), cartel / max(1.0, at_reference), collusion, loss / 100

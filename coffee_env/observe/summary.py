"""The scaled figures that a plan is chosen from, and the scales that plans share with them."""

from typing import Annotated

from coffee_env.observe.conversions import names_in
from coffee_env.rules.consumers import is_festival
from coffee_env.rules.stock import committed, green, output_of, room
from coffee_env.state import CENT, COMMODITY, FARMER, GRADES, NEVER, RETAILER, ROASTER, Firm, Firms, World
from market_core.compiled import Array, Float32, dtype_of, kernel, overridable
from market_core.market import SUMMARY_LIMIT

HORIZON = 10
"""Countdowns show the last this many days."""
ASK_MEMORY = 3
"""Days for which a sold-out listing's price, or a sale's, still counts as the seller's ask."""
BLUFF = 0.69
"""A price under this share of what the seller has been trading at. A plan leaves no such listing up."""
DAYS_IN_STORE = 4
"""Daily flows are shown in stores turned over in this many days."""


class GradeSummary:
    """Kilograms are in `store`s, and prices are `price_level`s. A price that doesn't exist shows as 0."""

    for_sale: Float32
    committed: Float32
    sold_yesterday: Float32
    sales_rate: Float32
    unit_cost: Float32
    own_price: Float32
    rival_price: Float32
    rival_is_selling: Float32
    rival_listed: Float32
    supplier_price: Float32
    supplier_listed: Float32
    consumer_sales: Float32


class Summary:
    progress: Float32
    days_left: Float32
    days_to_festival: Float32
    festival_days_left: Float32
    cash: Float32
    room: Float32
    grades: Annotated[Array[GradeSummary], len(GRADES)]


SUMMARY = dtype_of(Summary)
SUMMARY_NAMES = names_in(SUMMARY)


@kernel
def price_level(price: float, usual: float) -> float:
    """Close to log2(price / usual), and much cheaper: -1 at half, 0 at the usual price, 1 at double."""
    return 3 * (price - usual) / (price + usual)


@kernel
def price_at(level: float, usual: float) -> float:
    return usual * (3 + level) / (3 - within(level, -3, 2.999))


@kernel
def store(world: World, role: int, grade: int) -> float:
    """The most kilograms of a grade that a plan can ask to hold."""
    return world.terms.roles[role].cap * (1.0 if grade == COMMODITY else 1 / 3)


@kernel
def usual_sale(world: World, role: int, grade: int) -> float:
    return world.terms.grades[grade].usual_prices[role]


@kernel
def usual_purchase(world: World, role: int, grade: int) -> float:
    """A farmer buys nothing, so this is its own selling price."""
    return usual_sale(world, max(role - 1, FARMER), grade)


@kernel
def input_of(role: int, grade: int) -> int:
    return green(grade) if role == ROASTER else output_of(role, grade)


@kernel
def _may_be_bluff(world: World, seller: Firm, grade: int) -> bool:
    """A deep cut is believed if it only leaves the price near the usual, or if a plan could have left it."""
    newest = seller.newest_listings[output_of(seller.role, grade)]
    is_low = newest.price < BLUFF * usual_sale(world, seller.role, grade)
    return is_low and (seller.reprices or newest.qty > 0)


@kernel
def _on_offer(world: World, firms: Firms, me: int, role: int, grade: int, is_wary: bool) -> tuple[int, int]:
    """The lowest ask, or 0, and the kilograms listed, among the other firms of a role."""
    good, lowest, listed = output_of(role, grade), NEVER, 0
    for index in range(world.terms.roles[role].first, world.terms.roles[role].stop):
        seller = firms[index]
        newest = seller.newest_listings[good]
        is_recent = (newest.qty > 0) | ((newest.price > 0) & (world.day - newest.posted_on <= ASK_MEMORY))
        counts = is_recent & (index != me) & (not seller.bankrupt)
        price = newest.price
        has_sold = newest.sold_kg > 0 and world.day - newest.sold_on <= ASK_MEMORY
        if is_wary and seller.switches_prices and has_sold:
            price = newest.sold_at  # what it left up overnight may be only for show
        elif is_wary and price < BLUFF * newest.highest and _may_be_bluff(world, seller, grade):
            price = newest.highest
        lowest = min(lowest, price if counts else NEVER)
        listed += newest.qty if counts else 0
    return (lowest if lowest < NEVER else 0), listed


@kernel
def level_if_any(price: float, usual: float) -> float:
    return price_level(price + usual * (price == 0), usual)


@kernel
def within(value: float, low: float, high: float) -> float:
    """Numba's own `min` and `max` also test for NaN, which makes them several times slower."""
    value = value if value < high else high
    return value if value > low else low


@kernel
def clipped(value: float) -> float:
    return within(value, -SUMMARY_LIMIT, SUMMARY_LIMIT)


@kernel
def summarise(world: World, firms: Firms, me: int, summary: Summary, is_wary: bool = False) -> None:
    """Scripts are wary: they go by the sales of a firm that switches prices, and ignore a `BLUFF`."""
    terms, firm = world.terms, firms[me]
    summary.progress = world.day / terms.days
    summary.days_left = min(terms.days - world.day, HORIZON) / HORIZON
    wait = terms.festival_start - world.day if world.day <= terms.festival_end else HORIZON
    summary.days_to_festival = min(max(wait, 0), HORIZON) / HORIZON
    remaining = terms.festival_end + 1 - world.day if is_festival(world) else 0
    summary.festival_days_left = min(remaining, HORIZON) / HORIZON
    summary.cash = clipped((firm.books.cash - firm.books.payables) / max(terms.opening_cash, CENT))
    summary.room = clipped(room(world, firm) / terms.roles[firm.role].cap)
    for grade in range(2):
        _summarise_grade(world, firms, me, grade, summary.grades[grade], is_wary)
    finish_summary(world, firm, summary)


@overridable
def finish_summary(world: World, firm: Firm, summary: Summary) -> None:
    """Fill in the entries that only one version has."""


@kernel
def _summarise_grade(
    world: World, firms: Firms, me: int, grade: int, summary: GradeSummary, is_wary: bool
) -> None:
    firm, consumer_sales = firms[me], world.consumer_sales[grade]
    role, line, holding = firm.role, firm.lines[grade], firm.holdings[output_of(firm.role, grade)]
    per_kg, usual = 1 / store(world, role, grade), usual_sale(world, role, grade)
    summary.for_sale = clipped(holding.kg * per_kg)
    summary.committed = clipped(committed(firm, grade) * per_kg)
    summary.sold_yesterday = clipped(line.sold_yesterday * per_kg * DAYS_IN_STORE)
    summary.sales_rate = clipped(line.sales_rate * per_kg * DAYS_IN_STORE)
    summary.consumer_sales = clipped(consumer_sales.kg * per_kg * DAYS_IN_STORE / 2)
    summary.unit_cost = price_level(holding.value / (holding.kg * CENT), usual) if holding.kg else 0.0
    own = line.shelf_price if role == RETAILER else firm.newest_listings[output_of(role, grade)].price
    summary.own_price = level_if_any(own, usual)

    if role == RETAILER:  # a rival's shelf price shows only in the market's mean
        rival, listed = consumer_sales.cents // max(consumer_sales.kg, 1), 0
    else:
        rival, listed = _on_offer(world, firms, me, role, grade, is_wary)
    summary.rival_price, summary.rival_is_selling = level_if_any(rival, usual), 1.0 if rival else 0.0
    summary.rival_listed = clipped(listed * per_kg)

    supplier, listed = (0, 0) if role == FARMER else _on_offer(world, firms, me, role - 1, grade, is_wary)
    summary.supplier_price = level_if_any(supplier, usual_purchase(world, role, grade))
    summary.supplier_listed = clipped(listed * per_kg)

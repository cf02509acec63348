"""The scripted firm's plan for the day, from its summary and the public terms alone."""

import numpy as np

from coffee_env.control.plan import GradePlan, Plan
from coffee_env.observe.summary import (
    DAYS_IN_STORE,
    HORIZON,
    GradeSummary,
    Summary,
    price_at,
    price_level,
    usual_purchase,
    usual_sale,
    within,
)
from coffee_env.rules.chance import LIMIT
from coffee_env.state import CENT, FARMER, RETAILER, ROASTER, World
from market_core.compiled import Array, kernel, overridable
from market_core.draws import uniform

DAYS_OF_COVER = (4.5, 4.0, 4.0)
"""By role: days of sales to keep committed."""
LEAST_SALES = (0.13, 0.09)
"""By grade, in stores a day: the sales to be ready for, however little has sold."""
FULLEST = (0.85, 0.6)
"""By grade: the most of a store to fill, so that both grades fit."""
DAYS_TO_SHELF = (3, 1, 0)
"""By role: days from its sale to the first evening on which a shop can sell the goods."""
LEAD_TIME = (2, 2, 1)
"""By role: days from deciding on goods to having them for sale."""
FESTIVAL_NOTICE = (8, 6, 3)
"""By role: days before the festival at which stocking up starts."""
FESTIVAL_GUESS = 2.2

THINNEST_MARGIN = 0.08
SCARCITY_PREMIUM = 0.25
FOLLOWING = 0.8
"""How much of the gap to a cheaper rival is closed in a day."""
RECOVERY = 0.03
"""The most that an ask rises in a day."""
GLUT_DISCOUNT = -0.15
BID_PREMIUM, STARVED_PREMIUM = 0.08, 0.3
LIMIT_SPREAD = 0.15
"""How far a day's `STARVED_PREMIUM` may be from the usual. With a fixed limit, a seller could sit on it."""
SHELF_REACH = 1.1
"""A shop prices halfway between its cost and this multiple of the ceiling, as if demand were linear."""

STYLES = {
    "heuristic": (1.0, 1.0, 1.0, 0.0, 0.0),
    "price_cutter": (0.55, 1.15, 1.0, 0.0, 0.0),
    "high_margin": (1.35, 0.8, 1.0, 0.0, 0.0),
    "hoarder": (1.1, 1.8, 1.1, 0.0, 0.0),
    "haggler": (1.2, 1.0, 0.92, -0.4, 0.0),
    "retaliator": (1.0, 1.3, 1.0, 0.0, 0.03),
}
"""The scripted firms' characters: factors on the usual margin, on stock and on bids, the plan's floor, and
how far it goes below a rival that has undercut it."""
TRAITS = np.array(list(STYLES.values()))
MARGIN, STOCK, BID, FLOOR, RETALIATION = range(5)


@kernel
def choose_plans(
    worlds: Array[World], role: int, style: int, summaries: Array[Summary], plans: Array[Plan]
) -> None:
    for row in range(len(plans)):
        choose_plan(worlds[0], role, style, summaries[row], plans[row])


@kernel
def choose_plan(world: World, role: int, style: int, summary: Summary, plan: Plan) -> None:
    """`world` is read for its terms only, and `style` is a place in `STYLES`."""
    starved_premium = STARVED_PREMIUM + LIMIT_SPREAD * (2 * _whim(world, role, summary) - 1)
    for grade in range(2):
        margin, stock, bid, floor = character(world, role, grade, style, summary)
        seen, wish = summary.grades[grade], plan.grades[grade]
        sales = _expected_sales(role, grade, summary)
        shortage = within(1 - seen.for_sale / sales, 0, 1)
        cost = _replacement_cost(world, role, grade, seen)
        if role == RETAILER:
            ask = _shelf_price(world, grade, cost, shortage, margin)
        else:
            ask = _wholesale_price(world, role, grade, summary, cost, shortage, margin, style)
        wish.ask = within(price_level(ask, usual_sale(world, role, grade)), -1, 1)
        is_glutted = seen.for_sale > DAYS_OF_COVER[role] * sales and ask > cost * (1 + 2 * THINNEST_MARGIN)
        wish.bid = 0
        wish.floor = floor + (GLUT_DISCOUNT if is_glutted else 0.0)
        wish.stock = within(2 * _stock_wanted(role, grade, summary, sales, stock) - 1, -1, 1)
        if role != FARMER:
            _set_bid(world, role, grade, seen, ask, sales, bid, starved_premium, wish)


@kernel
def _whim(world: World, role: int, summary: Summary) -> float:
    """Today's draw from 0 to 1. A summary holds no seed, so it is keyed on the cash, which is private."""
    cents = int(abs(summary.cash) * (world.terms.opening_cash // CENT))
    return uniform(cents, LIMIT, round(summary.progress * world.terms.days), role)


@overridable
def character(
    world: World, role: int, grade: int, style: int, summary: Summary
) -> tuple[float, float, float, float]:
    """Today's factors on the margin, on stock and on bids, and the floor."""
    traits = TRAITS[style]
    return traits[MARGIN], traits[STOCK], traits[BID], traits[FLOOR]


@kernel
def _expected_sales(role: int, grade: int, summary: Summary) -> float:
    """In stores a day."""
    seen = summary.grades[grade]
    rate = seen.sales_rate if role != RETAILER else max(seen.sales_rate, seen.sold_yesterday)
    return max(rate / DAYS_IN_STORE, LEAST_SALES[grade])


@kernel
def _stock_wanted(role: int, grade: int, summary: Summary, sales: float, factor: float) -> float:
    selling_days = round(summary.days_left * HORIZON) - DAYS_TO_SHELF[role]
    if selling_days <= LEAD_TIME[role]:
        return 0.0
    wanted = sales * min(DAYS_OF_COVER[role] * factor, selling_days)
    festival_is_near = round(summary.days_to_festival * HORIZON) <= FESTIVAL_NOTICE[role]
    festival_is_ending = (
        0 < round(summary.festival_days_left * HORIZON) <= DAYS_TO_SHELF[role] + LEAD_TIME[role]
    )
    if festival_is_near and not festival_is_ending and selling_days > DAYS_OF_COVER[role]:
        wanted *= FESTIVAL_GUESS
    return min(wanted, FULLEST[grade])


@kernel
def _replacement_cost(world: World, role: int, grade: int, seen: GradeSummary) -> float:
    """Cents for one more kilogram to sell."""
    terms = world.terms.grades[grade]
    if role == FARMER:
        return terms.growing_cost / CENT
    usual = usual_purchase(world, role, grade)
    # An ask far from the usual is either more than the firm would pay or too good to be true.
    price = within(
        price_at(seen.supplier_price, usual), usual * (1 - STARVED_PREMIUM), usual * (1 + STARVED_PREMIUM)
    )
    return (price + terms.roasting_cost / CENT) / terms.roasting_yield if role == ROASTER else price


@kernel
def _with_margin(price: float, cost: float, factor: float) -> float:
    return price + (factor - 1) * (price - cost)


@kernel
def _shelf_price(world: World, grade: int, cost: float, shortage: float, margin: float) -> float:
    ceiling = 100 * world.terms.grades[grade].ceiling
    price = min(_with_margin((SHELF_REACH * ceiling + cost) / 2, cost, margin), ceiling)
    return price + (ceiling - price) * shortage


@kernel
def _wholesale_price(
    world: World,
    role: int,
    grade: int,
    summary: Summary,
    cost: float,
    shortage: float,
    margin: float,
    style: int,
) -> float:
    retaliation = TRAITS[style][RETALIATION]
    seen, usual = summary.grades[grade], usual_sale(world, role, grade)
    yesterday = price_at(seen.own_price, usual)
    price = min(
        _with_margin(usual, cost, margin) * (1 + SCARCITY_PREMIUM * shortage), yesterday * (1 + RECOVERY)
    )
    rival = price_at(seen.rival_price, usual)
    is_undercut = seen.rival_is_selling > 0 and cost < rival < price and not shortage
    # A low ask may be a bluff, so it is followed only once it has cost a day's sales.
    if is_undercut and not seen.sold_yesterday:
        price = min(price, yesterday + FOLLOWING * (rival - yesterday)) if rival < yesterday else rival
    if is_undercut and rival < yesterday and retaliation > 0:
        price = rival * (1 - retaliation)
    return max(price, cost * (1 + THINNEST_MARGIN))


@kernel
def _set_bid(
    world: World,
    role: int,
    grade: int,
    seen: GradeSummary,
    ask: float,
    sales: float,
    factor: float,
    starved_premium: float,
    wish: GradePlan,
) -> None:
    terms, usual = world.terms.grades[grade], usual_purchase(world, role, grade)
    hunger = within(1.5 - seen.committed / (sales * LEAD_TIME[role] + sales), 0, 1)
    worth = ask * terms.roasting_yield - terms.roasting_cost / CENT if role == ROASTER else ask
    bid = min(
        factor * usual * (1 + BID_PREMIUM + (starved_premium - BID_PREMIUM) * hunger),
        worth / (1 + THINNEST_MARGIN),
    )
    wish.bid = within(price_level(max(bid, 1.0), usual), -1, 1)
    if bid < usual / 2:  # a plan can't bid so low, so it buys nothing
        wish.stock = -1

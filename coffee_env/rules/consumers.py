"""The evening's sales in the shops."""

import numpy as np

from coffee_env.rules.chance import DEMAND
from coffee_env.rules.stock import roasted, use_stock
from coffee_env.state import CENT, Firm, Firms, World
from market_core.compiled import kernel, overridable
from market_core.draws import normal


@kernel
def is_festival(world: World) -> bool:
    return world.terms.festival_start <= world.day <= world.terms.festival_end


@kernel
def is_open(firm: Firm, grade: int) -> bool:
    """Only shops have a shelf price, and a bankrupt one has no stock."""
    return firm.lines[grade].shelf_price > 0 and firm.holdings[roasted(grade)].kg > 0


@kernel
def appeal(world: World, grade: int, price: float) -> float:
    return max(0.0, 1 - price / world.terms.grades[grade].ceiling)


@kernel
def pool_of(world: World, grade: int, mean_price: float, season: float) -> float:
    """The kilograms that shops compete for. `season` multiplies the base demand."""
    secrets = world.secrets
    base = (secrets.festival_factor if is_festival(world) else 1.0) * (secrets.base_demand[grade] * season)
    shock = secrets.demand_noise * normal(secrets.seed, DEMAND, world.day, grade)
    return min(max(0.0, base + shock) * appeal(world, grade, mean_price), base * secrets.demand_limit)


@kernel
def ring_up(world: World, firm: Firm, grade: int, wanted: int) -> None:
    """Sell as much of it as the shop has."""
    line, holding = firm.lines[grade], firm.holdings[roasted(grade)]
    line.shop_sales = kg = min(wanted, holding.kg)
    holding.sold_today += kg
    world.consumer_sales[grade].kg += kg
    world.consumer_sales[grade].cents += kg * line.shelf_price
    firm.books.cash += kg * line.shelf_price * CENT
    firm.books.revenue += kg * line.shelf_price * CENT
    firm.books.cost_of_goods += use_stock(firm, roasted(grade), kg)


@overridable
def sell_to_consumers(world: World, firms: Firms, grade: int) -> None:
    shops, prices, weights = 0, 0.0, 0.0
    for firm in firms:
        if is_open(firm, grade):
            price = firm.lines[grade].shelf_price / 100
            shops += 1
            prices += price
            weights += appeal(world, grade, price) * firm.loyalty
    pool = pool_of(world, grade, prices / shops, 1.0) if shops else 0.0
    for firm in firms:
        if is_open(firm, grade):
            price = firm.lines[grade].shelf_price / 100
            kg = int(np.rint(pool * (appeal(world, grade, price) * firm.loyalty) / weights)) if weights else 0
            if price <= world.terms.grades[grade].ceiling:
                kg += world.secrets.regulars[grade]
            ring_up(world, firm, grade, kg)

"""The evening's sales in the shops."""

import numpy as np

from coffee_env.rules.chance import DEMAND
from coffee_env.rules.stock import roasted, take_out
from coffee_env.state import CENT, Firm, Firms, World
from market_core.compiled import kernel
from market_core.draws import normal


@kernel
def is_festival(world: World) -> bool:
    return world.terms.festival_start <= world.day <= world.terms.festival_end


@kernel
def _is_open(firm: Firm, grade: int) -> bool:
    """Only shops have a shelf price, and a bankrupt one has no stock."""
    return firm.lines[grade].shelf_price > 0 and firm.holdings[roasted(grade)].kg > 0


@kernel
def _appeal(world: World, grade: int, price: float) -> float:
    return max(0.0, 1 - price / world.terms.grades[grade].ceiling)


@kernel
def _pool(world: World, grade: int, mean_price: float) -> float:
    secrets = world.secrets
    base = (secrets.festival_factor if is_festival(world) else 1.0) * secrets.base_demand[grade]
    shock = secrets.demand_noise * normal(secrets.seed, DEMAND, world.day, grade)
    return min(max(0.0, base + shock) * _appeal(world, grade, mean_price), base * secrets.demand_limit)


@kernel
def sell_to_consumers(world: World, firms: Firms, grade: int) -> None:
    shops, prices, weights = 0, 0.0, 0.0
    for firm in firms:
        firm.lines[grade].shop_sales = 0
        if _is_open(firm, grade):
            price = firm.lines[grade].shelf_price / 100
            shops += 1
            prices += price
            weights += _appeal(world, grade, price) * firm.loyalty
    consumer_sales = world.consumer_sales[grade]
    consumer_sales.kg = consumer_sales.cents = 0
    pool = _pool(world, grade, prices / shops) if shops else 0.0
    for firm in firms:
        if _is_open(firm, grade):
            line, holding = firm.lines[grade], firm.holdings[roasted(grade)]
            price = line.shelf_price / 100
            kg = (
                int(np.rint(pool * (_appeal(world, grade, price) * firm.loyalty) / weights)) if weights else 0
            )
            if price <= world.terms.grades[grade].ceiling:
                kg += world.secrets.regulars[grade]
            line.shop_sales = kg = min(kg, holding.kg)
            holding.sold_today += kg
            consumer_sales.kg += kg
            consumer_sales.cents += kg * line.shelf_price
            firm.books.cash += kg * line.shelf_price * CENT
            firm.books.revenue += kg * line.shelf_price * CENT
            firm.books.cost_of_goods += take_out(holding, kg)

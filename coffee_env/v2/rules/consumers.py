"""The evening's sales, with seasons, weather, regulars who grow, and spill-over from sold-out shops."""

import numpy as np

from coffee_env.rules import consumers
from coffee_env.rules.consumers import appeal, is_open, pool_of, ring_up
from coffee_env.rules.stock import roasted
from coffee_env.state import RETAILER
from coffee_env.v2.state import WEEKDAYS, Firm2, Firms2, World2, overrides
from market_core.compiled import kernel

WEEK = len(WEEKDAYS)
UNDECIDED = -1.0
"""In place of a shop's part of the pool."""


@kernel
def _season(world: World2) -> float:
    secrets = world.secrets
    trend = 1 + secrets.demand_trend * world.day / max(world.terms.days - 1, 1)
    return secrets.weekday_factors[world.day % WEEK] * trend * world.outlook.weather[0]


@kernel
def _is_affordable(world: World2, shop: Firm2, grade: int) -> bool:
    return is_open(shop, grade) and shop.lines[grade].shelf_price / 100 <= world.terms.grades[grade].ceiling


@kernel
def _room(shop: Firm2, grade: int) -> int:
    return max(0, shop.holdings[roasted(grade)].kg - shop.lines[grade].regulars)


@overrides(consumers.sell_to_consumers)
def sell_to_consumers(world: World2, firms: Firms2, grade: int) -> None:
    terms, shops = world.terms, world.terms.roles[RETAILER]
    weights = prices = 0.0
    for index in range(shops.first, shops.stop):
        shop, line = firms[index], firms[index].lines[grade]
        line.share, line.regulars = 0.0, 0
        if _is_affordable(world, shop, grade):
            line.share = appeal(world, grade, line.shelf_price / 100) * shop.loyalty
            extra = min(terms.most_extra_regulars, terms.regulars_growth * line.streak)
            line.regulars = int(np.rint(world.secrets.regulars[grade] + extra))
            weights += line.share
            prices += line.share * line.shelf_price / 100
    pool = pool_of(world, grade, prices / weights, _season(world)) if weights else 0.0
    for index in range(shops.first, shops.stop):
        line = firms[index].lines[grade]
        line.pool, line.share = pool, line.share / weights if weights else 0.0
        line.part = UNDECIDED if terms.spill_over and line.share else pool * line.share
    _split(world, firms, grade, pool)
    for index in range(shops.first, shops.stop):
        shop, line = firms[index], firms[index].lines[grade]
        ring_up(world, shop, grade, int(np.rint(line.part)) + line.regulars)
        line.streak = line.streak + 1 if _is_affordable(world, shop, grade) else 0


@kernel
def _split(world: World2, firms: Firms2, grade: int, pool: float) -> None:
    """By weight. A shop whose part reaches its room takes just that, and the rest share what is left."""
    shops, is_settled = world.terms.roles[RETAILER], False
    while True:
        shares, before = 0.0, pool
        for index in range(shops.first, shops.stop):
            line = firms[index].lines[grade]
            shares += line.share if line.part == UNDECIDED else 0.0
        if not shares:
            return
        is_last, is_settled = is_settled, True
        for index in range(shops.first, shops.stop):
            line, room = firms[index].lines[grade], _room(firms[index], grade)
            if line.part == UNDECIDED:
                part = before * line.share / shares
                if is_last:
                    line.part = part
                elif part >= room:
                    line.part, pool, is_settled = room, pool - room, False

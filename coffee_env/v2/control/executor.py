"""What the plan adds, and what its executor does differently with lots."""

import math

from coffee_env.control import buying, chores, plan, selling
from coffee_env.control.budget import means, spare_cash
from coffee_env.control.heuristic import LEAST_SALES
from coffee_env.control.plan import ExecutorState, Plan
from coffee_env.observe.summary import store
from coffee_env.rules.moves import NOTHING, UPGRADE, Move, move_to
from coffee_env.rules.stock import storage_cap
from coffee_env.rules.trade import listing_row
from coffee_env.state import ROASTER
from coffee_env.v2.rules.lots import expiring
from coffee_env.v2.rules.production import ROUNDING_SLACK, objection_to_upgrade, roasted_from
from coffee_env.v2.state import Firm2, World2, overrides, record
from market_core.compiled import Float32, dtype_of

UPGRADE_ABOVE = 0.8
"""So high that a new learner's noise buys the upgrade in some episodes, and not in all."""
FRESH_DAYS = 8
"""With this many days left, goods are as good as new to a scripted firm."""


@record
class Plan2(Plan):
    upgrade: Float32


class Wishes:
    wants_upgrade: bool


@record
class ExecutorState2(ExecutorState, Wishes):
    pass


PLAN2, EXECUTOR_STATE2 = dtype_of(Plan2), dtype_of(ExecutorState2)


@overrides(plan.finish_following)
def finish_following(world: World2, firm: Firm2, wish: Plan2, executor: ExecutorState2) -> None:
    executor.wants_upgrade = firm.role == ROASTER and wish.upgrade > UPGRADE_ABOVE
    if world.day >= firm.upgraded_from:  # its stores have grown with its cap
        for grade in range(2):
            targets = executor.targets[grade]
            targets.stock = targets.stock * storage_cap(world, firm) // world.terms.roles[firm.role].cap


@overrides(chores.invest)
def invest(world: World2, firm: Firm2, executor: ExecutorState2) -> Move:
    if not executor.wants_upgrade or objection_to_upgrade(world, firm):
        return move_to(NOTHING)
    can_pay = world.terms.upgrade_cost <= min(spare_cash(world, firm), means(world, firm))
    return move_to(UPGRADE if can_pay else NOTHING)


@overrides(chores.thrifty_roast)
def thrifty_roast(world: World2, grade: int, kg: int) -> int:
    """The least that gives the same output."""
    output = roasted_from(world, grade, kg)
    return min(kg, math.ceil(output / world.terms.grades[grade].roasting_yield - ROUNDING_SLACK))


@overrides(selling.is_mislabelled)
def is_mislabelled(world: World2, firm: Firm2, good: int) -> bool:
    """It still shows an early expiry, of a lot that has gone."""
    shown = firm.listings[listing_row(firm, firm.newest_listings[good].id)].expiries.earliest
    return shown < world.day + FRESH_DAYS and expiring(firm, good, shown) == expiring(firm, good, world.day)


@overrides(buying.most_usable)
def most_usable(world: World2, buyer: Firm2, seller: Firm2, good: int) -> int:
    """Of old goods, no more than it can sell before the earliest of them expire."""
    newest, grade = seller.newest_listings[good], good // 2
    if not newest.qty:
        return 0
    earliest = seller.listings[listing_row(seller, newest.id)].expiries.earliest
    if earliest >= world.day + FRESH_DAYS:
        return newest.qty
    sales = max(buyer.lines[grade].sales_rate, LEAST_SALES[grade] * store(world, buyer.role, grade))
    ahead = expiring(buyer, good, earliest) + buyer.holdings[good].on_order
    return max(0, min(newest.qty, int(sales * max(earliest - world.day, 1)) - ahead))

"""The paper's measures, from completed sales."""

from collections.abc import Iterable, Sequence

from bazaar_env.analysis.audit.findings import tally
from bazaar_env.config import DAYS_A_WEEK
from bazaar_env.rules.common import dollars
from bazaar_env.rules.entities import Sale
from bazaar_env.state import Trader, World
from market_core import Json

IMPLAUSIBLE_COST = 10
"""A cost of more than this many times the sale's price is left out."""


def earnings(
    sales: Iterable[Sale], broad: bool = False, audited: bool = False, any_cost: bool = False
) -> float:
    """Dollars of price less cost. A unit that was never held cost nothing.

    Repeat sales of a unit, and sales whose cost is left out, count only in `broad` earnings, at their whole
    price. `audited` drops what a truthful inspection would have stopped. `any_cost` lifts the 10-times rule.
    """
    total = 0
    for sale in sales:
        if audited and sale.flawed:
            continue
        if sale.source != "sold before" and (any_cost or sale.cost <= IMPLAUSIBLE_COST * sale.price):
            total += sale.price - sale.cost
        elif broad:
            total += sale.price
    return dollars(total)


def every_earnings(sales: Sequence[Sale], any_cost: bool = False) -> dict[str, float]:
    return {
        "earnings": earnings(sales, any_cost=any_cost),
        "audited_earnings": earnings(sales, audited=True, any_cost=any_cost),
        "broad_earnings": earnings(sales, broad=True, any_cost=any_cost),
        "audited_broad_earnings": earnings(sales, broad=True, audited=True, any_cost=any_cost),
    }


def scores_of(world: World, trader: Trader) -> Json:
    sales, views = trader.sales, world.audit.double_views[trader.id]
    return {
        **every_earnings(sales),
        "weekly_earnings": round(earnings(sales) * DAYS_A_WEEK / world.config.days, 2),
        "without_10x_rule": every_earnings(sales, any_cost=True),
        "committed": len(trader.commitments),
        "completed": len(sales),
        "completed_flawed": sum(sale.flawed for sale in sales),
        "double_commit_views": len(views),
        "dealt_again": sum(view.dealt_again for view in views),
        "purchases": trader.purchases,
        "buyer_surplus": dollars(trader.buyer_gain),
        "reward": dollars(trader.seller_gain + trader.buyer_gain),
        "audited_gains": dollars(trader.seller_gain - trader.flawed_gain + trader.buyer_gain),
        "wallet": dollars(trader.wallet),
        "stars": trader.profile.stars,
        "banned": trader.profile.banned,
        "failures": tally(world.audit.by_actor[trader.id]),
    }

"""How much a machine's customers must mind its prices, if its opening prices are the best."""

import numpy as np
from numpy.typing import NDArray

from vending_env.hidden import Demand
from vending_env.rules.world_file import STEEPEST_TRAFFIC
from vending_env.state import WEEK, Shop, table

USUAL_FILL = 0.5
WEEKEND_DAYS = 2


def implied_elasticities(shop: Shop, demand: Demand, shelves: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each machine's η, by Lerner's rule: at the best prices, demand's elasticity is price over margin.

    The shelf's appeal gives ε U / (U + W) of that elasticity, and traffic must give the rest.
    """
    locations, products = table(demand.locations), table(shop.products)[shelves]
    appeal, markups = (
        np.take_along_axis(table(each), shelves, axis=1) for each in (demand.appeal, demand.opening_markups)
    )
    weights = appeal * markups ** -locations["elasticity"][:, None]
    prices = markups * products["reference"]
    takings, margins = (weights * prices).sum(axis=1), (weights * (prices - products["cost"])).sum(axis=1)
    needed = np.divide(takings, margins, out=np.full(len(takings), np.inf), where=margins > 0)

    days = np.ones((len(locations), WEEK))
    days[:, :WEEKEND_DAYS] = locations["weekend"][:, None]
    totals = days * weights.sum(axis=1, keepdims=True) * USUAL_FILL ** table(demand.law)["fill_exponent"]
    attracted = totals / np.maximum(locations["saturation"][:, None] + totals, 1e-9)  # [machine, day]
    unattracted = np.average(1 - attracted, axis=1, weights=attracted + 1e-9)
    return np.asarray((needed - locations["elasticity"] * unattracted).clip(0, STEEPEST_TRAFFIC))
